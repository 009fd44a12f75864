// Recognises a .NET runtime, and registers a profiler with it just before it starts.

import { nativeFetch, nativeWasm } from "../../platform";
import { ROUTES } from "../../protocol";
import type { Session } from "../../session";
import { type Adapter, type Attachment, findShared, type LoadedModule, replaceExports } from "../adapter";
import { Interop } from "./interop";
import { RUNTIME } from "./method_catalog";
import { MethodSelection } from "./method_selection";
import { type MonoExports, MonoRuntime, REQUIRED_EXPORTS } from "./mono_runtime";
import { installProfiler, type ProfilerLayout } from "./profiler";

const ENTRY = "mono_wasm_load_runtime";
const ADD_FILE = "mono_wasm_add_assembly";
// Claims the module, so that it is not profiled as plain wasm instead, and changes nothing.
const LEFT_ALONE = (): Attachment => ({});

type Exported = (...args: number[]) => unknown;
type Analysis = { layout: ProfilerLayout; is_aot: boolean } | { unrecognised: string };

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
    const response = await nativeFetch(new URL(ROUTES.dotnetLayout, session.config.endpoint), {
      method: "POST",
      // A debugger or Playwright copies any other body into its own messages, slowly.
      body: new Blob([bytes]),
    });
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
  if (analysis.is_aot && !session.config.native) {
    session.warn("dotnet-aot");
  }
  return attachment(session, analysis.layout);
}

function attachment(session: Session, layout: ProfilerLayout): Attachment {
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
        unlessUnrecognised(session, () => attach(session, layout, instance, imports, interop));
      }
    },
  };
}

function attach(
  session: Session,
  layout: ProfilerLayout,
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
  const selection = new MethodSelection(session, mono);
  const stackPointer = exports.stackSave ?? exports.emscripten_stack_get_current;
  const before = (name: string, action: Exported) => ({
    [name]: (...args: number[]) => {
      action(...args);
      return (exports[name] as Exported)(...args);
    },
  });
  replaceExports(instance, {
    ...(interop?.exports(exports) as WebAssembly.Exports),
    ...before(ADD_FILE, (name = 0, address = 0) => selection.catalog.noteFile(mono.cString(name), address)),
    ...before(ENTRY, () =>
      unlessUnrecognised(session, () => {
        installProfiler(session, { mono, table, layout, stackPointer }, selection);
        interop?.start(mono);
      }),
    ),
  });
}

function unlessUnrecognised(session: Session, action: () => void): void {
  try {
    action();
  } catch (error) {
    const detail = error instanceof Error ? error.message : String(error);
    session.warn("dotnet-unsupported", { cause: "unrecognised", detail });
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
