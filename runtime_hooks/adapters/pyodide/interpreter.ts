// Hooks one running interpreter up to the recorder.
import callbackBytes from "wasm:pyodide/callbacks";
import appApiSource from "../../app_api/wasmscope.py";
import { EXCLUDED, LINE_CACHE_BYTES } from "../../assembly/pyodide/verdicts";
import { instantiateOwn } from "../../platform";
import { newKeySalt } from "../../recorder/key_salt";
import type { Session } from "../../session";
import { appHandlers, type HostHandlers } from "../python_api";
import { withoutProbes } from "../silence";
import type { CApi } from "./c_api";
import { Delegators } from "./frames";
import { Lines } from "./lines";
import monitorSource from "./monitor.py";
import { Naming } from "./naming";
import { followCells, READS_A_CELL } from "./notebook";
import { addRehearsals } from "./rehearsals";

export interface Interpreter {
  python: CApi;
  /** The globals of `_wasmscope`. */
  monitor: number;
  handlers: HostHandlers;
  keySalt: number;
  /** The imports of assembly/pyodide/line_cache.ts. */
  lineCache: object;
  /** Those that are not monitor.py's. */
  hooks: { remove(): void; restore(): void }[];
  /** Runs `action` while nothing in the interpreter leads to the profiler. */
  unhooked(action: () => unknown): unknown;
}

const EVENTS = {
  onStart: "PY_START",
  onResume: "PY_RESUME",
  onThrow: "PY_THROW",
  onLeave: "PY_RETURN PY_YIELD",
  onUnwind: "PY_UNWIND",
};
// These are turned on for one code object at a time.
const LOCAL_EVENTS = { onLine: "LINE", onJump: "JUMP" };
const BUILTIN_EVENTS = { onCallEnd: "C_RETURN C_RAISE", onCall: "CALL" };

export function attachInterpreter(session: Session, python: CApi, booting: boolean): Interpreter {
  const { recorder } = session;
  const monitor = python.loadModule("_wasmscope", monitorSource);
  const keySalt = newKeySalt();
  let rehearseLines: ((everyHit: boolean) => void) | undefined;
  const listen = (code: number, everyHit: boolean) => {
    python.tryCall(monitor, "listen_in", code, everyHit ? "LINE JUMP" : "LINE");
    rehearseLines?.(everyHit);
  };
  const lines = new Lines(session, keySalt, listen, (code) =>
    python.tryCall(monitor, "stop_listening_in", code),
  );
  const naming = new Naming(session, python, lines, booting, (name) => {
    if (name === READS_A_CELL) session.guard("Following cells", () => followCells(session, python, handlers));
  });
  const handlers: HostHandlers = {
    ...appHandlers(session),
    source: (text = "") => naming.sources.add(text),
    hookLines: (...addresses) =>
      (callbacks.hookLines as (...addresses: number[]) => void)(...addresses.map(Number)),
    noTool() {
      session.warn("python-no-tool");
      recorder.unwindTo(0);
    },
  };
  const opcodes = python.call(monitor, "delegation_opcodes").split(" ").map(Number);
  const delegators = new Delegators(python, recorder, keySalt, opcodes);

  const remembering = (identify: (object: number) => number) => (object: number, key: number) => {
    const functionId =
      session.ownWork(() =>
        session.guard("Naming a Python function", () => withoutProbes(() => identify(object))),
      ) ?? EXCLUDED;
    recorder.bind(key, functionId);
    return functionId;
  };
  const object = (expression: string) => python.evaluate(expression, monitor);
  const lineCache = {
    lineAtOffset: python.c.PyCode_Addr2Line,
    address: python.allocate(new Uint8Array(LINE_CACHE_BYTES + 4)),
  };
  const callbacks = instantiateOwn<WebAssembly.Exports>(callbackBytes, {
    env: { memory: python.memory },
    recorder,
    line_cache: lineCache,
    python: {
      identifyCode: remembering((code) => naming.identifyCode(code)),
      identifyBuiltin: remembering((callable) => naming.identifyBuiltin(callable)),
      enterDelegators: (code: number) =>
        session.guard("Following a throw", () => delegators.enter(code)) ?? 0,
      leaveDelegators: () => delegators.leave(),
      reviewLines: () => session.ownWork(() => session.guard("Timing lines", () => lines.review())) ?? 0,
      silenceLines: (code: number) =>
        session.ownWork(() => session.guard("Timing lines", () => withoutProbes(() => lines.silence(code)))),
      integerOf: python.c.PyLong_AsLong,
      callHost: (args: number, count: number) =>
        session.ownWork(() => withoutProbes(() => callHost(session, python, handlers, args, count))),
      callHook: (hook: number, args: number, count: number) =>
        session.ownWork(() =>
          session.guard("Observing Python", () => python.tryCallObject(hook, args, count)),
        ),
      none: object("None"),
      disable: object("monitoring.DISABLE"),
      builtinFunctionType: object("type(len)"),
      builtinMethodType: object(
        "next(t for t in type(len).__subclasses__() if t.__name__ == 'builtin_method')",
      ),
      methodDescriptorType: object("type(str.join)"),
      boundMethodType: object("type(install.__get__(0))"),
      keySalt,
    },
  });

  const onCodeEvent = python.pointerTo(callbacks.onCodeEvent);
  let watcher = addWatcher(python, onCodeEvent);
  const hooks: Interpreter["hooks"] = [
    {
      remove: () => python.c.PyCode_ClearWatcher(watcher),
      restore: () => (watcher = addWatcher(python, onCodeEvent)),
    },
  ];
  const newFunction = (name: string) => python.newFunction(name, callbacks[name]);
  python.call(monitor, "install", newFunction("host"), newFunction("ownWork"), appApiSource);
  naming.load();
  rehearseLines = addRehearsals(session, python);
  for (const [name, event] of Object.entries(LOCAL_EVENTS))
    python.call(monitor, "register", event, newFunction(name));
  for (const [name, events] of Object.entries({
    ...EVENTS,
    ...(session.config.builtins && BUILTIN_EVENTS),
  })) {
    python.call(monitor, "listen", events, newFunction(name));
  }
  session.on("filter", () => {
    recorder.unbindAll();
    session.ownWork(() => python.call(monitor, "restart"));
  });
  session.on("idle", () => delegators.forget());
  session.on("stop", () => python.call(monitor, "stop"));

  function unhooked(action: () => unknown): unknown {
    session.ownWork(() => python.call(monitor, "hide"));
    for (const hook of hooks) withoutProbes(hook.remove);
    try {
      return action();
    } finally {
      for (const hook of hooks) withoutProbes(hook.restore);
      session.ownWork(() => python.call(monitor, "come_back"));
      if (session.stopped) python.call(monitor, "stop");
    }
  }
  return { python, monitor, handlers, keySalt, lineCache, hooks, unhooked };
}

function addWatcher(python: CApi, callback: number): number {
  const watcher = python.c.PyCode_AddWatcher(callback);
  if (watcher >= 0) return watcher;
  python.c.PyErr_Clear();
  throw new Error("CPython has no free code watcher");
}

function callHost(
  session: Session,
  python: CApi,
  handlers: HostHandlers,
  args: number,
  count: number,
): number {
  const result = session.guard("A call from Python to the profiler", () => {
    const [name = "", ...texts] = Array.from({ length: count }, (_, at) =>
      python.text(python.word(args + 4 * at)),
    );
    return handlers[name]?.(...texts);
  });
  return python.c.PyFloat_FromDouble(typeof result === "number" ? result : 0);
}
