// The shadow stack. Time is charged to whichever node is on top when the clock is seen to have
// moved, so a node holds only its own time and the collector adds up the totals.
import { clockMayHaveMoved, readClock, realTime, takeFreeProbe, tickHasMoved } from "./clock";
import { sendSlice, sliceBegan } from "./host";
import {
  DEPTH,
  DIRTY_COUNT,
  FRAME_FUNCTION,
  FRAME_NODE,
  FRAME_SIZE,
  FRAME_START,
  MAX_DEPTH,
  MAX_SPANS,
  NODE_CALLS,
  NODE_COUNT,
  NODE_ID,
  NODE_RESUMES,
  NODE_SELF,
  NODES_BEFORE,
  NOW,
  NOWHERE,
  REPAIRED,
  ROOT,
  SLICE_START,
  SPAN_COUNT,
  SPAN_SIZE,
  SPANS,
  SPANS_BEFORE,
  STACK,
  TOO_DEEP,
} from "./layout";
import { forgetRecent, isRecent, recentEntry, recentNode, remember } from "./recent";
import { addTo, childOf, clearDirty, foldedNode, initializeTree } from "./tree";

const SLICE_LENGTH: f64 = 100000;
// After this long with nothing running, new work gets a slice of its own.
const IDLE_GAP: f64 = 30000;

let minDuration: f64 = 0;
// Calls in progress beyond MAX_DEPTH, which have no frame.
let excessDepth: i32 = 0;
let sliceOpen: bool = false;

export function initialize(minDurationUs: f64): void {
  minDuration = minDurationUs;
  initializeTree();
  store<i32>(STACK, ROOT, FRAME_NODE);
  store<i32>(STACK, -1, FRAME_FUNCTION);
}

// `enter` and `leave` handle the usual case in line, without a call.
export function enter(functionId: i32): void {
  inline.always(count(functionId, NODE_CALLS));
}

/** Like `enter`, for a generator or coroutine that continues. */
export function resume(functionId: i32): void {
  inline.always(count(functionId, NODE_RESUMES));
}

function count(functionId: i32, counter: i32): void {
  const level = load<i32>(DEPTH);
  const parent = load<i32>(frameAt(level), FRAME_NODE);
  const entry = inline.always(recentEntry(parent, functionId));
  if (inline.always(isRecent(entry, parent, functionId))) {
    if (level < MAX_DEPTH && inline.always(takeFreeProbe())) {
      const node = recentNode(entry);
      store<f64>(node + counter, load<f64>(node + counter) + 1);
      inline.always(storeFrame(level, node, functionId));
      return;
    }
  }
  countSlowly(parent, functionId, counter);
}

function countSlowly(parent: i32, functionId: i32, counter: i32): void {
  const node = push(functionId);
  addTo(node, counter, 1);
  if (!excessDepth) remember(parent, functionId, node);
}

/** Put back a frame of a suspended stack, counting nothing. */
export function restore(functionId: i32): void {
  push(functionId);
}

export function leave(functionId: i32): void {
  const level = load<i32>(DEPTH);
  const frame = frameAt(level);
  const isShort = load<f64>(NOW) - load<f64>(frame, FRAME_START) < minDuration;
  if (
    isShort &&
    load<i32>(frame, FRAME_FUNCTION) === functionId &&
    !excessDepth &&
    !inline.always(tickHasMoved())
  ) {
    store<i32>(DEPTH, level - 1);
  } else {
    leaveSlowly(functionId);
  }
}

function leaveSlowly(functionId: i32): void {
  if (clockMayHaveMoved()) advance(readClock());
  if (excessDepth) excessDepth--;
  else if (functionAt(load<i32>(DEPTH)) === functionId) pop();
  else repair(functionId);
}

export function depth(): i32 {
  return load<i32>(DEPTH) + excessDepth;
}

/** The function at a depth from 1 to `depth()`. */
export function functionAt(level: i32): i32 {
  return load<i32>(frameAt(level), FRAME_FUNCTION);
}

/** Leave every frame above `level`. This is no repair: the caller knows that they have ended. */
export function unwindTo(level: i32): void {
  if (clockMayHaveMoved()) advance(readClock());
  excessDepth = max<i32>(0, min<i32>(excessDepth, level - MAX_DEPTH));
  while (load<i32>(DEPTH) > max<i32>(level, 0)) pop();
}

/** Flush from the event loop, where nothing can be running: any frame left was abandoned. */
export function flushIdle(): void {
  store<f64>(REPAIRED, load<f64>(REPAIRED) + f64(depth()));
  excessDepth = 0;
  while (load<i32>(DEPTH)) pop();
  flush();
  sliceOpen = false;
}

/** Flush, and return a time that lies after all that was recorded and before all that follows. */
export function boundary(): f64 {
  if (load<i32>(DEPTH)) advance(realTime());
  flush();
  const time = max<f64>(realTime(), load<f64>(NOW) + 1);
  chargeUntil(time + 1);
  store<f64>(SLICE_START, time + 1);
  return time;
}

/** While paused the stack is still followed, so that counting can start in the middle of a call. */
export function setPaused(paused: bool): void {
  if (paused === (load<i32>(STACK, FRAME_NODE) === NOWHERE)) return;
  const frames = load<i32>(DEPTH);
  advance(realTime());
  while (load<i32>(DEPTH)) pop();
  store<i32>(STACK, paused ? NOWHERE : ROOT, FRAME_NODE);
  for (let level = 1; level <= frames; level++) pushFrame(functionAt(level));
  boundary();
}

function frameAt(level: i32): i32 {
  return STACK + level * FRAME_SIZE;
}

function push(functionId: i32): i32 {
  if (clockMayHaveMoved()) advance(readClock());
  return load<i32>(DEPTH) < MAX_DEPTH ? pushFrame(functionId) : pushTooDeep(functionId);
}

function pushFrame(functionId: i32): i32 {
  const level = load<i32>(DEPTH);
  const node = childOf(load<i32>(frameAt(level), FRAME_NODE), functionId);
  storeFrame(level, node, functionId);
  return node;
}

function storeFrame(callerLevel: i32, node: i32, functionId: i32): void {
  const caller = frameAt(callerLevel);
  store<i32>(caller, node, FRAME_SIZE + FRAME_NODE);
  store<i32>(caller, functionId, FRAME_SIZE + FRAME_FUNCTION);
  store<f64>(caller, load<f64>(NOW), FRAME_SIZE + FRAME_START);
  store<i32>(DEPTH, callerLevel + 1);
}

function pushTooDeep(functionId: i32): i32 {
  excessDepth++;
  if (load<i32>(STACK, FRAME_NODE) === NOWHERE) return NOWHERE;
  store<f64>(TOO_DEEP, load<f64>(TOO_DEEP) + 1);
  return foldedNode(functionId);
}

function pop(): void {
  const level = load<i32>(DEPTH);
  const duration = load<f64>(NOW) - load<f64>(frameAt(level), FRAME_START);
  store<i32>(DEPTH, level - 1);
  if (duration >= minDuration) addSpan(level, duration);
}

function addSpan(level: i32, duration: f64): void {
  const node = load<i32>(frameAt(level), FRAME_NODE);
  if (node === NOWHERE) return;
  if (load<i32>(SPAN_COUNT) === MAX_SPANS) flush();
  const spanCount = load<i32>(SPAN_COUNT);
  const span = SPANS + spanCount * SPAN_SIZE;
  store<i32>(span, load<i32>(node, NODE_ID));
  store<u32>(span, u32(load<f64>(NOW) - load<f64>(SLICE_START)), 4);
  store<i64>(span, (i64(duration) << 16) | i64(level - 1), 8);
  store<i32>(SPAN_COUNT, spanCount + 1);
}

// Either frames above this one never reported leaving, or this one never reported entering.
function repair(functionId: i32): void {
  const top = load<i32>(DEPTH);
  let level = top;
  while (level > 0 && functionAt(level) !== functionId) level--;
  store<f64>(REPAIRED, load<f64>(REPAIRED) + f64(level ? top - level : 1));
  while (level && load<i32>(DEPTH) >= level) pop();
}

function advance(time: f64): void {
  if (load<i32>(DEPTH)) {
    chargeUntil(time);
    if (time - load<f64>(SLICE_START) >= SLICE_LENGTH) flush();
    return;
  }
  if (time - load<f64>(NOW) >= IDLE_GAP || time - load<f64>(SLICE_START) >= SLICE_LENGTH) flush();
  chargeUntil(time);
  if (sliceIsEmpty()) store<f64>(SLICE_START, load<f64>(NOW));
  if (!sliceOpen) {
    sliceOpen = true;
    sliceBegan();
  }
}

function chargeUntil(time: f64): void {
  const elapsed = time - load<f64>(NOW);
  // The ticker's time can be a little behind a real reading.
  if (elapsed <= 0) return;
  store<f64>(NOW, time);
  addTo(load<i32>(frameAt(load<i32>(DEPTH)), FRAME_NODE), NODE_SELF, elapsed);
}

function sliceIsEmpty(): bool {
  return !load<i32>(DIRTY_COUNT) && !load<i32>(SPAN_COUNT);
}

function flush(): void {
  sendSlice();
  clearDirty();
  forgetRecent();
  store<f64>(SPANS_BEFORE, load<f64>(SPANS_BEFORE) + f64(load<i32>(SPAN_COUNT)));
  store<i32>(SPAN_COUNT, 0);
  store<i32>(NODES_BEFORE, load<i32>(NODE_COUNT));
  store<f64>(SLICE_START, load<f64>(NOW));
}
