// Connects each instance of a probed module to this thread's recorder.

import type { Session } from "../../session";
import type { Attachment } from "../adapter";
import { addInterpreter } from "../silence";
import type { Heaps } from "./heaps";
import { mapImports, withFrame } from "./imports";
import { interpreterProbes } from "./interpreter_probes";
import {
  type AddedExports,
  CONNECT,
  DISCONNECT,
  isAddedExport,
  type Manifest,
  REWINDING,
  START,
  TWIN_IMPORTS,
  type Twin,
} from "./manifest";
import type { Role } from "./roles";
import type { TrapGuards } from "./trap_guards";
import { twinImports } from "./twin";

/** How the module that the instances come from differs from the app's. */
export interface Changes {
  inLine?: Twin | undefined;
  /** It has no start section. */
  startIsDeferred?: boolean;
}

/** What is known of one instance. */
interface Linking {
  added?: AddedExports;
  /** The first that it imports. */
  memory?: WebAssembly.Memory;
}

export function attachProbed(
  session: Session,
  guards: TrapGuards,
  heaps: Heaps,
  manifest: Manifest,
  role: Role,
  { inLine, startIsDeferred }: Changes,
): Attachment {
  session.announce("wasm");
  const { recorder } = session;
  const firstId = session.functions.defineModule(manifest.hash, manifest.functions, manifest.firstId);
  const importIds = new Map<string, number>();
  for (const [index, ...path] of manifest.imports.toReversed())
    importIds.set(path.join("\0"), firstId + index);
  // A trap is the end of an interpreter, so there is nothing to guard.
  const guarded = manifest.guardable && role === "app";
  const byImports = new WeakMap<object, Linking>();
  const byInstance = new WeakMap<object, AddedExports>();

  return {
    imports(imports) {
      const state: Linking = {};
      const isRewinding = () => state.added?.[REWINDING]?.();
      const mapped = mapImports(
        imports,
        (value, module, name) => {
          if (guarded && value instanceof WebAssembly.Table) guards.guard(value);
          if (value instanceof WebAssembly.Memory) state.memory ??= value;
          const id = importIds.get(`${module}\0${name}`);
          const original = guards.original(value);
          return id === undefined ? original : withFrame(original, id, recorder, isRewinding);
        },
        inLine && { name: TWIN_IMPORTS, make: () => twinImports(inLine, recorder.wasmMemory)[TWIN_IMPORTS] },
      );
      byImports.set(mapped, state);
      return mapped;
    },

    instantiated(instance, imports) {
      const added = instance.exports as unknown as AddedExports;
      byInstance.set(instance, added);
      Object.assign(byImports.get(imports) ?? {}, { added });
      const { enter, leave } =
        role === "interpreter" ? interpreterProbes(session, instance, firstId) : recorder;
      const connect = () => added[CONNECT](enter, recorder.resume, leave, recorder.setParked, firstId);
      connect();
      heaps.connect(manifest, added, byImports.get(imports)?.memory);
      if (role === "interpreter") addInterpreter(instance, { connect, disconnect: added[DISCONNECT] });
      showExports(instance, (value) => (guarded ? guards.guard(value) : guards.leaveBare(value)));
      if (added[START] && !startIsDeferred) session.warn("wasm-start", { module: manifest.name });
    },

    start(instance) {
      if (!startIsDeferred) return;
      const added = byInstance.get(instance) ?? (instance.exports as unknown as AddedExports);
      const level = recorder.depth();
      try {
        added[START]?.();
      } finally {
        recorder.unwindTo(level);
      }
    },
  };
}

/** A module without probes may still be linked with one that has guards. */
export function attachUnprobed(guards: TrapGuards): Attachment {
  return {
    imports: (imports) => mapImports(imports, (value) => guards.original(value)),
    instantiated(instance) {
      const changed = Object.values(instance.exports).filter((value) => guards.leaveBare(value) !== value);
      if (changed.length) showExports(instance, (value) => guards.leaveBare(value));
    },
  };
}

function showExports(instance: WebAssembly.Instance, show: (value: unknown) => unknown): void {
  const shown = Object.create(null);
  for (const [name, value] of Object.entries(instance.exports)) {
    if (!isAddedExport(name)) shown[name] = show(value);
  }
  Object.defineProperty(instance, "exports", { value: Object.freeze(shown), configurable: true });
}
