// Mono profiler callbacks. This module's memory is the .NET runtime's.
import { begin, end, endSlowly, unwindBelow } from "./calls";
import { METHOD_BITS, WRAPPER_MASK } from "./layout";
import {
  callingSite,
  collecting,
  enterRaiser,
  handlerFrameSlot,
  hasProbes,
  probedFlags,
  stackPointer,
  thrown,
  unprobedFlags,
} from "./mono";

export { dropAll, initialize, settleAll, settleAtNextCall } from "./calls";
export { onInline, onPrepare, onTranslate } from "./inliner";

const CONTEXT_FRAME = 20;
const FRAME_METHOD = 4;
const NO_FRAME = -1;

export function filter(_profiler: i32, method: i32): i32 {
  // A wrapper gets no record: it can be freed, and its address given to another method.
  return !(load<i32>(method, METHOD_BITS) & WRAPPER_MASK) && hasProbes(method) ? probedFlags : unprobedFlags;
}

export function onEnter(_profiler: i32, method: i32, context: i32): void {
  inline.always(begin(method, context ? load<i32>(context, CONTEXT_FRAME) : NO_FRAME));
}

export function onLeave(_profiler: i32, method: i32, _context: i32): void {
  inline.always(end(method));
}

/** Stands in for the function by which .NET 10 raises both events. */
export function onRaise(frame: i32, raiser: i32): void {
  const method = load<i32>(load<i32>(frame, FRAME_METHOD));
  if (raiser === enterRaiser) inline.always(begin(method, frame));
  else inline.always(end(method));
}

export function onThrow(_profiler: i32, exception: i32): void {
  store<i32>(callingSite, 0);
  thrown(exception);
}

/** For a runtime that reports each frame that an exception unwinds. */
export function onUnwind(_profiler: i32, method: i32, _exception: i32): void {
  endSlowly(method, true);
}

/** For a runtime that reports only the frame that handles it. */
export function onHandler(_profiler: i32, _method: i32, _exception: i32): void {
  unwindBelow(load<u32>(stackPointer() + handlerFrameSlot));
}

export function onCollection(_profiler: i32, phase: i32, generation: i32, _isSerial: i32): void {
  collecting(phase, generation);
}
