// Registers a Mono profiler by writing the structures that the collector has located.
import type { Session } from "../../session";
import { Hook } from "../hook";
import { type Callbacks, instantiateCallbacks } from "./callbacks";
import { Inliner, inlinerHooks } from "./inliner";
import type { MethodSelection } from "./method_selection";
import { followObjects } from "./objects";
import { Records } from "./records";
import type { Target } from "./target";

// Larger than Mono's own structure, whose other callbacks must read as null.
const PROFILER_SIZE = 1024;
// Only a profiler that the app was built with can have registered before.
const MAX_OTHER_PROFILERS = 4;

/** Throws, having written nothing, if the memory does not hold what the layout says. */
export function installProfiler(session: Session, target: Target, selection: MethodSelection): Records {
  const { mono, table, layout, exports } = target;
  const isAlone = !checkedProfilers(target).length;
  const records = new Records(session, mono, selection);
  const hooks = mayInline(session, target) ? inlinerHooks(exports) : undefined;
  const raise = isAlone ? Hook.of(exports, "raise") : undefined;
  const inliner = hooks && new Inliner(session, mono, hooks, selection, records);
  const callbacks = instantiateCallbacks(session, target, { selection, records, inliner, raise });
  const profiler = mono.allocate(PROFILER_SIZE);
  // In WebKit, an entry that `grow` has filled cannot be called.
  const addToTable = (callback: unknown) => {
    const index = table.grow(1);
    table.set(index, callback);
    return index;
  };
  const { events } = session.config;

  mono.setWord(profiler + layout.filter, addToTable(callbacks.filter));
  const onAllocation = session.config.memory
    ? followObjects(session, target, selection.hasCompiledCode)
    : undefined;
  const listeners = {
    enter: callbacks.onEnter,
    leave: callbacks.onLeave,
    tail_call: callbacks.onLeave,
    exception_leave: layout.handler_frame === null ? callbacks.onUnwind : callbacks.onHandler,
    ...((inliner || events.includes("exceptions")) && { throw: callbacks.onThrow }),
    ...(events.includes("gc") && { gc: callbacks.onCollection }),
    ...(onAllocation !== undefined && { allocation: onAllocation }),
  };
  for (const [event, callback] of Object.entries(listeners)) {
    const slot = layout.events[event];
    if (!slot) {
      session.warn("dotnet-event", { event });
      continue;
    }
    mono.setWord(profiler + slot.callback, addToTable(callback));
    mono.setWord(slot.counter, mono.word(slot.counter) + 1);
  }
  mono.setWord(profiler, mono.word(layout.head));
  mono.setWord(layout.head, profiler);

  raise?.connect(addToTable(callbacks.onRaise));
  raise?.setActive(true);
  if (hooks) {
    hooks.inline.connect(addToTable(callbacks.onInline));
    hooks.translate.connect(addToTable(callbacks.onTranslate));
    hooks.prepare.connect(addToTable(callbacks.onPrepare));
    hooks.inline.setActive(true);
    selection.preventsInlining = false;
    keepTreeCurrent(session, callbacks);
  }
  return records;
}

/** Each counter must be the number of registered profilers that have its callback. */
function checkedProfilers({ mono, layout }: Target): number[] {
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
  return profilers;
}

/** Whether to count inlined methods where they are. */
function mayInline({ config }: Session, { layout }: Target): boolean {
  // Inlined calls have no spans; and an exception must be seen to leave inlined code.
  return config.minDurationUs > 0 && layout.events.throw !== undefined;
}

function keepTreeCurrent(session: Session, callbacks: Callbacks): void {
  session.on("boundary", callbacks.settleAll);
  session.on("slice", callbacks.settleAtNextCall);
}
