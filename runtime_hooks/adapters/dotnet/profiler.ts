// Registers a Mono profiler by writing the structures that the collector has located.
import callbackBytes from "wasm:dotnet/callbacks";
import { instantiateOwn, nowUs } from "../../platform";
import type { Session } from "../../session";
import type { MethodSelection } from "./method_selection";
import type { MonoRuntime } from "./mono_runtime";

/** ProfilerLayout in collector/runtimes/dotnet/locator.py. */
export interface ProfilerLayout {
  head: number;
  filter: number;
  events: Record<string, { counter: number; callback: number } | undefined>;
  handler_frame: number | null;
}

export interface Target {
  mono: MonoRuntime;
  table: WebAssembly.Table;
  layout: ProfilerLayout;
  stackPointer: unknown;
}

const Probe = { enter: 2, enterContext: 4, leave: 8, tailCall: 32, exceptionLeave: 64 } as const;
const GcPhase = { start: 0, end: 5 } as const;
// Larger than Mono's own structure, whose other callbacks must read as null.
const PROFILER_SIZE = 1024;
// Eight bytes for each frame. The interpreter's stack overflows before this does.
const FRAME_LIST_SIZE = 8 << 16;
// Only a profiler that the app was built with can have registered before.
const MAX_OTHER_PROFILERS = 4;

/** Throws, having written nothing, if the memory does not hold what the layout says. */
export function installProfiler(session: Session, target: Target, selection: MethodSelection): void {
  const { mono, table, layout } = target;
  checkListeners(target);
  const tracksFrames = layout.handler_frame !== null;
  if (tracksFrames && !target.stackPointer) throw new Error("it does not export its stack pointer");
  const profiler = mono.allocate(PROFILER_SIZE + (tracksFrames ? FRAME_LIST_SIZE : 0));
  mono.bytes().fill(0, profiler, profiler + PROFILER_SIZE);

  const callbacks = instantiateCallbacks(session, target, selection, profiler + PROFILER_SIZE);
  const onLeave = tracksFrames ? callbacks.onLeaveTracked : callbacks.onLeave;
  const listeners = Object.entries({
    enter: tracksFrames ? callbacks.onEnterTracked : callbacks.onEnter,
    leave: onLeave,
    tail_call: onLeave,
    exception_leave: tracksFrames ? callbacks.onHandler : callbacks.onUnwind,
    ...(session.config.events.includes("exceptions") && { throw: callbacks.onThrow }),
    ...(session.config.events.includes("gc") && { gc: callbacks.onCollection }),
  });
  let index = table.grow(listeners.length + 1);
  const setCallback = (offset: number, callback: unknown) => {
    table.set(index, callback);
    mono.setWord(profiler + offset, index++);
  };
  setCallback(layout.filter, callbacks.filter);
  for (const [event, callback] of listeners) {
    const slot = layout.events[event];
    if (!slot) {
      session.warn("dotnet-event", { event });
      continue;
    }
    setCallback(slot.callback, callback);
    mono.setWord(slot.counter, mono.word(slot.counter) + 1);
  }
  mono.setWord(profiler, mono.word(layout.head));
  mono.setWord(layout.head, profiler);
}

/** Each counter must be the number of registered profilers that have its callback. */
function checkListeners({ mono, layout }: Target): void {
  const profilers = [];
  for (let next = mono.word(layout.head); next; next = mono.word(next)) {
    const isPointer = next % 4 === 0 && next > layout.head && next < mono.bytes().length;
    if (!isPointer || profilers.push(next) > MAX_OTHER_PROFILERS) {
      throw new Error("its list of profilers is not where its code says");
    }
  }
  for (const [event, slot] of Object.entries(layout.events)) {
    if (
      slot &&
      mono.word(slot.counter) !== profilers.filter((each) => mono.word(each + slot.callback)).length
    ) {
      throw new Error(`its count of listeners for the ${event} event is not where its code says`);
    }
  }
}

function instantiateCallbacks(
  session: Session,
  { mono, layout, stackPointer }: Target,
  selection: MethodSelection,
  framesStart: number,
): WebAssembly.Exports {
  const tracksFrames = layout.handler_frame !== null;
  const probes = Probe.enter | Probe.leave | Probe.tailCall | Probe.exceptionLeave;
  return instantiateOwn<WebAssembly.Exports>(callbackBytes, {
    env: { memory: mono.memory },
    recorder: session.recorder,
    mono: {
      select: (method: number) => selection.select(method >>> 0),
      identify: (method: number) => selection.identify(method >>> 0),
      unwound: session.config.native ? (id: number) => leaveBeneathWasm(session, id) : session.recorder.leave,
      thrown: (exception: number) => noteException(session, mono, exception >>> 0),
      collecting: collectionListener(session),
      stackPointer: stackPointer ?? (() => 0),
      keySalt: selection.keySalt,
      probedFlags: probes | (tracksFrames ? Probe.enterContext : 0),
      // The frame that handles an exception may be an excluded one.
      unprobedFlags: tracksFrames ? Probe.exceptionLeave : 0,
      handlerFrameSlot: layout.handler_frame ?? 0,
      framesStart,
      framesEnd: framesStart + FRAME_LIST_SIZE,
    },
  });
}

/** The runtime's functions that do the unwinding are above the method's frame, and have yet to return. */
function leaveBeneathWasm({ recorder }: Session, functionId: number): void {
  const above = [];
  let level = recorder.depth();
  while (level > 0 && recorder.functionAt(level) !== functionId) above.push(recorder.functionAt(level--));
  if (level) recorder.unwindTo(level);
  recorder.leave(functionId);
  if (level) for (const running of above.reverse()) recorder.restore(running);
}

function noteException(session: Session, mono: MonoRuntime, exception: number): void {
  if (session.paused || session.stopped) return;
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
