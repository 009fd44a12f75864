// Hooks one MicroPython up to the recorder.
import executeBytes from "wasm:micropython/execute";
import appApiSource from "../../app_api/wasmscope.py";
import * as layout from "../../assembly/micropython/layout";
import { instantiateOwn } from "../../platform";
import { newKeySalt } from "../../recorder/key_salt";
import type { Session } from "../../session";
import type { Hook } from "../hook";
import { appHandlers } from "../python_api";
import { EXCLUDED, Naming, RUNTIME, TOP_LEVEL } from "./naming";
import type { Objects } from "./objects";
import setupSource from "./setup.py";
import type { Texts } from "./texts";

// For as long as the set-up runs, this global leads from Python to the shim.
const BRIDGE = "_wasmscope_bridge";
const SET_UP =
  `(lambda shim, own: (exec(shim.setup, own), own["install"](shim)))` +
  `(__import__("js").${BRIDGE}, {"__name__": "_wasmscope"})`;

export interface Parts {
  objects: Objects;
  table: WebAssembly.Table;
  hook: Hook;
  texts: Texts;
}

interface StandIn {
  execute: unknown;
  learn(emptyStackOffset: number, topLevelNameId: number): void;
}

/** Before the app's first code. If this throws, the interpreter is as it was. */
export function attachInterpreter(session: Session, { objects, table, hook, texts }: Parts): void {
  const { recorder } = session;
  const keySalt = newKeySalt();
  const keyOf = (bytecode: number) => (bytecode << layout.KEY_SHIFT) ^ keySalt;
  const naming = new Naming(session, objects, texts, (bytecode) => recorder.unbind(keyOf(bytecode)));
  let nameKey: number | undefined;
  let isFirst = true;

  // The first code to run is our own, and shows whether the layout is the expected one.
  function learn(frame: number, callable: number, bytecode: number): void {
    isFirst = false;
    const { nameIndex } = objects.bytecodeAt(bytecode);
    if (objects.name(callable, nameIndex) !== TOP_LEVEL) return;
    nameKey = objects.keyId(callable, "__name__");
    standIn.learn(objects.word(frame + layout.FRAME_STACK_TOP) - frame, objects.nameId(callable, nameIndex));
  }

  function identify(frame: number): number {
    const callable = objects.word(frame + layout.FRAME_FUNCTION);
    const bytecode = objects.word(callable + layout.FUNCTION_BYTECODE);
    const name = () => {
      if (isFirst) learn(frame, callable, bytecode);
      return nameKey && !isSettingUp ? naming.identify(callable, nameKey) : EXCLUDED;
    };
    const functionId =
      session.ownWork(() => session.guard("Naming a MicroPython function", name)) ?? EXCLUDED;
    if (!isSettingUp) recorder.bind(keyOf(bytecode), functionId);
    return functionId;
  }

  const standIn = instantiateOwn<StandIn>(executeBytes, {
    env: { memory: objects.memory },
    recorder,
    interpreter: { hook: hook.state, hooked: hook.hooked, identify, keySalt },
  });
  hook.connect(table.grow(1, standIn.execute));
  let isSettingUp = true;
  hook.setActive(true);
  try {
    const loop = setUp(session, objects);
    if (!nameKey) throw new Error("its functions are not laid out as expected");
    isSettingUp = false;
    addRehearsal(session, hook, loop);
  } catch (error) {
    hook.setActive(false);
    throw error;
  }
  session.on("filter", () => recorder.unbindAll());
  session.on("stop", () => hook.setActive(false));
}

interface Loop {
  run(calls: number): unknown;
  /** This build has `sys.settrace`, and cannot say whether a tracer is set. */
  mayBeTraced: boolean;
}

function setUp(session: Session, objects: Objects): Loop {
  const handlers = appHandlers(session);
  let loop: Loop = { run: () => false, mayBeTraced: false };
  const bridge = {
    setup: setupSource,
    api: appApiSource,
    ready(run: Loop["run"], mayBeTraced: boolean) {
      loop = { run, mayBeTraced };
    },
    host(name: string, ...texts: string[]) {
      const call = () =>
        session.guard("A call from Python to the profiler", () => handlers[name]?.(...texts));
      return Number(session.ownWork(call)) || 0;
    },
  };
  Object.assign(globalThis, { [BRIDGE]: bridge });
  try {
    objects.run(SET_UP);
  } finally {
    Reflect.deleteProperty(globalThis, BRIDGE);
  }
  return loop;
}

function addRehearsal(session: Session, hook: Hook, loop: Loop): void {
  let mayRun = true;
  const play = (calls: number) => {
    try {
      return mayRun && loop.run(calls);
    } catch {
      // The app's stack is nearly full.
      return false;
    }
  };
  const bare = (calls: number) => {
    hook.setActive(false);
    const hasRun = play(calls);
    hook.setActive(!session.stopped);
    return hasRun;
  };
  session.calibration.add({ kind: RUNTIME, runtime: RUNTIME, probed: play, bare });
  if (!loop.mayBeTraced) return;
  // All its rounds come before the app can set a tracer, which would see them.
  session.calibration.whenIdle();
  mayRun = false;
}
