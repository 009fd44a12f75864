// Instantiates the profiler's callbacks, and supplies what they need from JavaScript.
import callbackBytes from "wasm:dotnet/callbacks";
import plainTallyBytes from "wasm:dotnet/tally";
import sharedTallyBytes from "wasm-shared:dotnet/tally";
import { hasSharedMemory, instantiateOwn, nowUs } from "../../platform";
import type { Session } from "../../session";
import type { Hook } from "../hook";
import type { Inliner } from "./inliner";
import type { MethodSelection } from "./method_selection";
import type { MonoRuntime } from "./mono_runtime";
import type { Records } from "./records";
import type { Target } from "./target";

const Probe = { enter: 2, enterContext: 4, leave: 8, tailCall: 32, exceptionLeave: 64 } as const;
const GcPhase = { start: 0, end: 5 } as const;

export interface Callbacks extends Record<`on${string}` | "filter", unknown> {
  initialize(noRecord: number): void;
  dropAll(): void;
  settleAll(): void;
  settleAtNextCall(): void;
}

interface Parts {
  selection: MethodSelection;
  records: Records;
  inliner: Inliner | undefined;
  raise: Hook | undefined;
}

export function instantiateCallbacks(session: Session, target: Target, parts: Parts): Callbacks {
  const { mono, layout, hooks, exports } = target;
  const { selection, records, inliner, raise } = parts;
  const { recorder } = session;
  const tracksFrames = layout.handler_frame !== null;
  const stackPointer = exports.stackSave ?? exports.emscripten_stack_get_current;
  if (tracksFrames && !stackPointer) throw new Error("it does not export its stack pointer");
  const probes = Probe.enter | Probe.leave | Probe.tailCall | Probe.exceptionLeave;
  const tally = instantiateOwn<object>(hasSharedMemory ? sharedTallyBytes : plainTallyBytes, {
    env: { memory: recorder.wasmMemory },
    recorder,
  });
  const unused = () => 0;
  const callbacks = instantiateOwn<Callbacks>(callbackBytes, {
    env: { memory: mono.memory },
    recorder: { ...recorder, ...tally },
    inliner: inliner ?? { onInline: unused, onTranslate: unused, onPrepare: unused },
    mono: {
      hasProbes: (method: number) => selection.hasProbes(method >>> 0),
      findRecord: (method: number) => records.find(method >>> 0),
      identify: (record: number) => session.ownWork(() => records.identify(record >>> 0)),
      enlarge: (block: number, used: number, size: number) => enlarge(mono, block >>> 0, used, size),
      unwound:
        session.config.native || selection.hasCompiledCode
          ? (id: number) => leaveBeneathWasm(session, id)
          : recorder.leave,
      thrown: (exception: number) => noteException(session, mono, exception >>> 0),
      collecting: collectionListener(session),
      stackPointer: stackPointer ?? unused,
      hasCompiledCode: Number(selection.hasCompiledCode),
      keySalt: records.keySalt,
      cache: records.cache,
      callingSite: records.callingSite,
      enterRaiser: hooks.raisers?.enter ?? 0,
      probedFlags: probes | (tracksFrames && !raise ? Probe.enterContext : 0),
      // The frame that handles an exception may be an excluded one.
      unprobedFlags: tracksFrames ? Probe.exceptionLeave : 0,
      handlerFrameSlot: layout.handler_frame ?? 0,
    },
  });
  callbacks.initialize(records.none);
  session.on("idle", callbacks.dropAll);
  return callbacks;
}

function enlarge(mono: MonoRuntime, block: number, used: number, size: number): number {
  const larger = mono.allocate(size);
  mono.bytes().copyWithin(larger, block, block + used);
  mono.free(block);
  return larger;
}

/** The runtime's functions that do the unwinding, and compiled methods, are above the method's frame, and have yet to return. */
function leaveBeneathWasm({ recorder }: Session, functionId: number): void {
  const above = [];
  let level = recorder.depth();
  while (level > 0 && recorder.functionAt(level) !== functionId) above.push(recorder.functionAt(level--));
  if (level) recorder.unwindTo(level);
  recorder.leave(functionId);
  if (level) for (const running of above.reverse()) recorder.restore(running, true);
}

function noteException(session: Session, mono: MonoRuntime, exception: number): void {
  if (session.paused || session.stopped || !session.config.events.includes("exceptions")) return;
  session.guard("Recording a .NET exception", () => {
    const detail = { message: mono.messageOf(exception) };
    session.timeline.add("exception", mono.typeNameOf(exception), nowUs(), 0, detail);
  });
}

function collectionListener(session: Session): (phase: number, generation: number) => void {
  const starts = new Map<number, number>();
  return (phase, generation) => {
    if (phase === GcPhase.start) starts.set(generation, nowUs());
    const start = starts.get(generation);
    if (phase !== GcPhase.end || start === undefined || session.paused) return;
    const name = generation ? "major collection" : "nursery collection";
    session.guard("Recording a collection", () =>
      session.timeline.add("gc", name, start, nowUs() - start, { generation }),
    );
  };
}
