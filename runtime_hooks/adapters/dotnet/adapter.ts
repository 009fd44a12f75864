// Recognises a .NET runtime, and registers a profiler with it just before it starts.

import { messageOf, nativeFetch, nativeWasm } from "../../platform";
import { ROUTES } from "../../protocol";
import type { Session } from "../../session";
import { type Adapter, type Attachment, findShared, type LoadedModule, replaceExports } from "../adapter";
import { edited } from "../edits";
import type { LocatedHooks } from "./hooks";
import { Interop } from "./interop";
import { RUNTIME } from "./method_catalog";
import { MethodSelection } from "./method_selection";
import { type MonoExports, MonoRuntime, REQUIRED_EXPORTS } from "./mono_runtime";
import { installProfiler } from "./profiler";
import { prepareRehearsals } from "./rehearsals";
import type { ProfilerLayout } from "./target";

const ENTRY = "mono_wasm_load_runtime";
const ADD_FILE = "mono_wasm_add_assembly";
// Claims the module, so that it is not profiled as plain wasm instead, and changes nothing.
const LEFT_ALONE = (): Attachment => ({});

type Exported = (...args: number[]) => unknown;
type Compiled = { assemblies: string[] } | { unrecognised: string };
type Located = { layout: ProfilerLayout; hooks: LocatedHooks; compiled: Compiled | null };
type Analysis = Located | { unrecognised: string };

export function dotnetAdapter(session: Session): Adapter {
  return {
    runtime: RUNTIME,
    memoryName: ".NET",
    inspect(module) {
      if (!module.exportNames.has(ENTRY)) return undefined;
      session.announce(RUNTIME);
      const { bytes } = module;
      if (isThreaded(module)) {
        session.warn("dotnet-unsupported", { cause: "threads" });
      } else if (!bytes || module.synchronous) {
        session.warn("dotnet-unsupported", { cause: "not-awaited" });
      } else {
        return prepare(session, bytes);
      }
      return LEFT_ALONE();
    },
  };
}

function isThreaded({ original }: LoadedModule): boolean {
  return nativeWasm.Module.imports(original).some(({ name }) => name.includes("pthread_create_js"));
}

async function prepare(session: Session, bytes: Uint8Array<ArrayBuffer>): Promise<Attachment> {
  let analysis: Analysis;
  try {
    // A debugger or Playwright copies any other body into its own messages, slowly.
    const request = { method: "POST", body: new Blob([bytes]) };
    const url = new URL(ROUTES.dotnetLayout, session.config.endpoint);
    const response = await session.patience.during(() => nativeFetch(url, request));
    if (!response.ok) throw new Error(`status ${response.status}`);
    analysis = await response.json();
  } catch (error) {
    session.warn("dotnet-unsupported", { cause: "no-analysis", detail: String(error) });
    return LEFT_ALONE();
  }
  if ("unrecognised" in analysis) {
    session.warn("dotnet-unsupported", { cause: "unrecognised", detail: analysis.unrecognised });
    return LEFT_ALONE();
  }
  const { compiled } = analysis;
  if (compiled && "assemblies" in compiled) {
    return {
      ...attachment(session, analysis),
      appCode: compiled,
    };
  }
  // The time of the compiled methods would pass for that of their interpreted callers.
  if (compiled && !session.config.native) {
    session.warn("dotnet-unsupported", { cause: "compiled", detail: compiled.unrecognised });
    return LEFT_ALONE();
  }
  // With --native, the runtime is rewritten as a whole instead.
  if (session.config.native) return attachment(session, analysis);
  const { hooks } = analysis;
  if (hooks.inliner_unrecognised) session.warn("dotnet-inlining", { detail: hooks.inliner_unrecognised });
  return {
    ...attachment(session, analysis),
    twinBytes: hooks.edits.length ? edited(bytes, hooks.edits) : undefined,
  };
}

function attachment(session: Session, located: Located): Attachment {
  // The one whose imports were handed out last: it belongs to the instance that is being made.
  let interop: Interop | undefined;
  return {
    imports(imports) {
      if (!session.config.events.includes("interop")) return imports;
      interop = new Interop(session);
      const env = imports.env ?? {};
      return { ...imports, env: { ...env, ...interop.imports(env) } as WebAssembly.ModuleImports };
    },
    instantiated(instance, imports) {
      if (usesMemorySnapshot()) {
        session.warn("dotnet-unsupported", { cause: "snapshot" });
      } else {
        unlessUnrecognised(session, () => attach(session, located, instance, imports, interop));
      }
    },
  };
}

function attach(
  session: Session,
  { layout, hooks, compiled }: Located,
  instance: WebAssembly.Instance,
  imports: WebAssembly.Imports,
  interop: Interop | undefined,
): void {
  const { exports } = instance;
  const memory = findShared(WebAssembly.Memory, "memory", instance, imports);
  const table = findShared(WebAssembly.Table, "__indirect_function_table", instance, imports);
  if (!memory || !table) throw new Error("its memory or function table was not found");
  const missing = [...REQUIRED_EXPORTS, ADD_FILE].filter((name) => typeof exports[name] !== "function");
  if (missing.length) throw new Error(`it does not export ${missing.join(", ")}`);
  const mono = new MonoRuntime(memory, exports as MonoExports);
  const selection = new MethodSelection(session, mono, compiled !== null);
  replaceExports(instance, {
    ...(interop?.exports(exports) as WebAssembly.Exports),
    [ADD_FILE]: (name: number, address: number, ...rest: number[]) => {
      selection.catalog.noteFile(mono.cString(name), address);
      return (exports[ADD_FILE] as Exported)(name, address, ...rest);
    },
    [ENTRY]: (...args: number[]) => {
      const records = unlessUnrecognised(session, () =>
        session.ownWork(() => installProfiler(session, { mono, table, layout, hooks, exports }, selection)),
      );
      if (!records) return (exports[ENTRY] as Exported)(...args);
      interop?.start(mono);
      const addRehearsals = prepareRehearsals(session, { mono, exports, selection, records });
      const result = (exports[ENTRY] as Exported)(...args);
      addRehearsals();
      return result;
    },
  });
}

function unlessUnrecognised<Result>(session: Session, action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    const detail = messageOf(error);
    session.warn("dotnet-unsupported", { cause: "unrecognised", detail });
    return undefined;
  }
}

/** A snapshot would keep the profiler's callbacks, and crash a later run that has none. */
function usesMemorySnapshot(): boolean {
  type Lookup = (id: number) => { getConfig?(): { startupMemoryCache?: boolean } } | undefined;
  const lookup = (globalThis as { getDotnetRuntime?: Lookup }).getDotnetRuntime;
  for (let id = 0, runtime = lookup?.(0); runtime; runtime = lookup?.(++id)) {
    if (runtime.getConfig?.().startupMemoryCache) return true;
  }
  return false;
}
