import type { Session } from "../session";

export type CompileOptions = [];

/** A module that the app has compiled, and that the engine has accepted. */
export interface LoadedModule {
  original: WebAssembly.Module;
  /** Missing if it was compiled on another thread and posted here. */
  bytes: Uint8Array<ArrayBuffer> | undefined;
  /** Known only for the streaming forms. */
  url: string | undefined;
  exportNames: ReadonlySet<string>;
  /** What the app passed after the bytes: compile options, where the engine has them. */
  options: CompileOptions;
  /** The app is waiting in a constructor, so `inspect` may not return a promise. */
  synchronous: boolean;
  /** An earlier adapter that took this module as its own. */
  claimedBy: Adapter | undefined;
  /** What that adapter has said of it. */
  appCode?: AppCode | undefined;
}

/** A runtime's module also holds code of the app, which is to get probes. */
export interface AppCode {
  /** The names of the .NET assemblies whose metadata names it. */
  assemblies: string[];
}

/** What an adapter does to a module and to each of its instances. */
export interface Attachment {
  /** Compiled in place of the original. If the engine refuses it, this attachment is dropped. */
  bytes?: Uint8Array<ArrayBuffer> | undefined;
  /** Compiled too, and instantiated in place of the module that the app holds. */
  twinBytes?: Uint8Array<ArrayBuffer> | undefined;
  appCode?: AppCode | undefined;
  /** Return the imports to use instead. The app's own object must not be changed. */
  imports?(imports: WebAssembly.Imports): WebAssembly.Imports;
  /** Runs before the app sees the instance; for the last adapter first. */
  instantiated?(instance: WebAssembly.Instance, imports: WebAssembly.Imports): void;
  /** Runs after every `instantiated`, unguarded: what it throws is the app's error, as from a start function. */
  start?(instance: WebAssembly.Instance): void;
}

export interface Adapter {
  runtime: string;
  /** What the timeline calls the memory of a module that it claims. By default, the module's file name. */
  memoryName?: string;
  /** Return nothing to leave the module alone. An error becomes a warning, and the app runs on. */
  inspect(module: LoadedModule): Attachment | undefined | Promise<Attachment | undefined>;
  /** For `wasmscope.attach()`: a runtime that was loaded before the shim. False if it is not this adapter's. */
  attachLoaded?(loaded: unknown): boolean;
}

export type AdapterFactory = (session: Session) => Adapter;

/** Swap some of an instance's exports. A dynamic linker needs each replacement to be a real wasm function. */
export function replaceExports(instance: WebAssembly.Instance, replacements: WebAssembly.Exports): void {
  const value = Object.freeze(Object.assign(Object.create(null), instance.exports, replacements));
  Object.defineProperty(instance, "exports", { value, configurable: true });
}

/** A memory or table by name, whether the module exports it or imports it from `env`. */
export function findShared<Kind>(
  kind: abstract new (...args: never[]) => Kind,
  name: string,
  instance: WebAssembly.Instance,
  imports: WebAssembly.Imports,
): Kind | undefined {
  const candidates: unknown[] = [instance.exports[name], imports.env?.[name]];
  return candidates.find((candidate) => candidate instanceof kind) as Kind | undefined;
}
