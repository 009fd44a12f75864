// Recognises Pyodide, and attaches as soon as Python can run.
import triggerBytes from "wasm:pyodide/trigger";
import { instantiateOwn, messageOf } from "../../platform";
import type { Session } from "../../session";
import { type Adapter, findShared, replaceExports } from "../adapter";
import { withoutProbes } from "../silence";
import { CApi, type CExports, POLLS_INTERRUPTS, REQUIRED_EXPORTS } from "./c_api";
import { observeInterpreter } from "./events";
import { Heap } from "./heap";
import { timeCallsToJs } from "./interop";
import { attachInterpreter } from "./interpreter";
import { aroundSnapshots, findApi } from "./javascript_api";

// Pyodide's loader calls this first once Python is up, whether from `main` or from a snapshot.
const TRIGGER = "PyRun_SimpleString";
const TABLE = "__indirect_function_table";
const OLDEST_PYTHON_MINOR = 12;
const NEWEST_PYTHON_MINOR = 14;

const attachedMemories = new WeakSet<WebAssembly.Memory>();

export function pyodideAdapter(session: Session): Adapter {
  return {
    runtime: "python",
    memoryName: "Python",
    inspect({ exportNames }) {
      if (!exportNames.has(TRIGGER) || !exportNames.has("PyCFunction_NewEx")) return undefined;
      session.announce("python");
      const timesCalls = session.config.events.includes("interop");
      return {
        imports: (imports) => (timesCalls ? timeCallsToJs(session, imports) : imports),
        instantiated: (instance, imports) => attachOnStart(session, instance, imports),
      };
    },
    attachLoaded: (pyodide) => attachLoaded(session, pyodide),
  };
}

function attachOnStart(session: Session, instance: WebAssembly.Instance, imports: WebAssembly.Imports): void {
  const { exports } = instance;
  const memory = findShared(WebAssembly.Memory, "memory", instance, imports);
  const table = findShared(WebAssembly.Table, TABLE, instance, imports);
  // A variable is exported as its offset in the module's data.
  const dataStart = Number(imports.env?.__memory_base ?? 0);
  const find = (name: string) =>
    exports[name] instanceof WebAssembly.Global ? dataStart + exports[name].value : exports[name];
  const heap = session.config.memory ? new Heap(session) : undefined;
  heap?.followExtensions(instance);
  let started = false;
  const before = () => {
    if (!started)
      session.ownWork(() => withoutProbes(() => attach(session, find, memory, table, heap, true)));
    started = true;
  };
  const { wrapper } = instantiateOwn<{ wrapper: () => number }>(triggerBytes, {
    env: { memory: new WebAssembly.Memory({ initial: 0 }) },
    trigger: { before, original: exports[TRIGGER] },
  });
  replaceExports(instance, { [TRIGGER]: wrapper });
}

/** For a Pyodide that was loaded before the shim. Doing it twice is harmless. */
function attachLoaded(session: Session, pyodide: unknown): boolean {
  const module = (pyodide as { _module?: Record<string, unknown> } | undefined)?._module;
  if (!module) return false;
  const exports = (module.wasmExports ?? {}) as Record<string, unknown>;
  const memory = (module.wasmMemory ?? module.memory ?? exports.memory) as WebAssembly.Memory | undefined;
  const table = (module.wasmTable ?? exports[TABLE]) as WebAssembly.Table | undefined;
  session.announce("python");
  const heap = session.config.memory ? new Heap(session) : undefined;
  session.ownWork(() => attach(session, (name) => module[`_${name}`], memory, table, heap, false));
  return true;
}

function attach(
  session: Session,
  findExport: (name: string) => unknown,
  memory: WebAssembly.Memory | undefined,
  table: WebAssembly.Table | undefined,
  heap: Heap | undefined,
  booting: boolean,
): void {
  if (session.stopped || (memory && attachedMemories.has(memory))) return;
  try {
    if (!memory || !table) throw new Error("its memory or function table was not found");
    attachedMemories.add(memory);
    const c = Object.fromEntries(REQUIRED_EXPORTS.map((name) => [name, findExport(name)])) as CExports;
    const pollsInterrupts = Number(findExport(POLLS_INTERRUPTS));
    const python = new CApi(c, memory, table, pollsInterrupts);
    const version = python.version();
    const minor = Number(version.split(".")[1]);
    if (!(minor >= OLDEST_PYTHON_MINOR)) throw new Error(`its Python ${version} has no sys.monitoring`);
    const missing: string[] = REQUIRED_EXPORTS.filter((name) => typeof c[name] !== "function");
    if (!pollsInterrupts) missing.push(POLLS_INTERRUPTS);
    if (missing.length) throw new Error(`it does not export ${missing.join(", ")}`);
    const interpreter = attachInterpreter(session, python, booting);
    observeInterpreter(session, interpreter);
    const threadState = findExport("PyThreadState_GetUnchecked") ?? findExport("_PyThreadState_UncheckedGet");
    session.guard("Following Python's allocators", () => heap?.followAllocators(interpreter, threadState));
    const followApi = () => {
      const api = withoutProbes(() => findApi(findExport("_hiwire_get")));
      if (api) aroundSnapshots(api, interpreter.unhooked);
      if (api) heap?.followProxies(api);
    };
    queueMicrotask(() => session.guard("Following snapshots and proxies", followApi));
    if (minor > NEWEST_PYTHON_MINOR) {
      session.warn("python-untested", { version });
    }
  } catch (error) {
    session.warn("python-unsupported", { reason: messageOf(error) });
  }
}
