// The shadow stack. A fast probe only moves CURRENT along the tree; the calls that are running get their
// frames, with a start time, when a slow path needs them, as when the clock is about to move.
import { isTicking, tickHasMoved } from "./clock";
import {
  ALERT,
  CHECK_EVERY,
  COUNT_MASK,
  CURRENT,
  FRAME_COUNT,
  FRAME_FUNCTION,
  FRAME_NODE,
  FRAME_SIZE,
  FRAME_START,
  LIMIT,
  MAX_DEPTH,
  NODE_FUNCTION,
  NODE_PARENT,
  NOW,
  REHEARSAL,
  ROOT,
  STACK,
} from "./layout";
import { depthOf, isLine } from "./tree";

export const NO_FUNCTION = -1;
const NONE = MAX_DEPTH + 1;

let timesEveryCall: bool = false;
// The lowest frame that the tree cannot stand for, as when it is folded. Above it, every call has a frame.
let irregularFrom: i32 = NONE;

let lineFrames: i32 = 0;

export function initializeFrames(everyCall: bool): void {
  timesEveryCall = everyCall;
  store<i32>(STACK, NO_FUNCTION, FRAME_FUNCTION);
  setRoot(ROOT);
  store<i32>(LIMIT, ALERT);
}

/** While there are no frames. */
export function setRoot(node: i32): void {
  store<i32>(STACK, node, FRAME_NODE);
  store<i32>(CURRENT, node);
}

function frameAt(level: i32): i32 {
  return STACK + level * FRAME_SIZE;
}

export function frameCount(): i32 {
  return load<i32>(FRAME_COUNT);
}

function topNode(): i32 {
  return load<i32>(frameAt(frameCount()), FRAME_NODE);
}

export function runningCalls(): i32 {
  return min<i32>(frameCount() + max<i32>(depthOf(load<i32>(CURRENT)) - depthOf(topNode()), 0), MAX_DEPTH);
}

export function frameFunction(level: i32): i32 {
  return load<i32>(frameAt(level), FRAME_FUNCTION);
}

/** Of the top frame, counting only calls. */
export function callDepth(): i32 {
  return frameCount() - lineFrames - 1;
}

/** The function or line that is running. */
export function topFunction(): i32 {
  return irregularFrom === NONE || load<i32>(CURRENT) > REHEARSAL
    ? load<i32>(load<i32>(CURRENT), NODE_FUNCTION)
    : frameFunction(frameCount());
}

export function isRegular(): bool {
  return irregularFrom === NONE || load<i32>(CURRENT) >= REHEARSAL;
}

/** From the top frame up, no probe may be fast. */
export function markIrregular(): void {
  irregularFrom = min<i32>(irregularFrom, frameCount());
}

export function frameRunningCalls(): void {
  const count = runningCalls();
  let node = load<i32>(CURRENT);
  for (let level = count; level > frameCount(); level--) {
    storeFrame(level, node, load<i32>(node, NODE_FUNCTION));
    node = load<i32>(node, NODE_PARENT);
  }
  store<i32>(FRAME_COUNT, count);
}

export function pushFrame(node: i32, functionId: i32): void {
  frameRunningCalls();
  storeFrame(frameCount() + 1, node, functionId);
  store<i32>(FRAME_COUNT, frameCount() + 1);
  store<i32>(CURRENT, node);
}

function storeFrame(level: i32, node: i32, functionId: i32): void {
  const frame = frameAt(level);
  lineFrames += i32(isLine(functionId));
  store<i32>(frame, node, FRAME_NODE);
  store<i32>(frame, functionId, FRAME_FUNCTION);
  store<f64>(frame, load<f64>(NOW), FRAME_START);
}

export function topDuration(): f64 {
  return load<f64>(NOW) - load<f64>(frameAt(frameCount()), FRAME_START);
}

export function dropFrame(): void {
  lineFrames -= i32(isLine(frameFunction(frameCount())));
  if (irregularFrom === frameCount()) irregularFrom = NONE;
  store<i32>(FRAME_COUNT, frameCount() - 1);
  store<i32>(CURRENT, topNode());
}

/** Ends every slow path: says how far the next probes may go without one. */
export function setLimit(): void {
  store<i32>(COUNT_MASK, CHECK_EVERY - 1);
  store<i32>(LIMIT, isTicking() && !timesEveryCall && isRegular() ? topNode() - 1 : ALERT);
  // That may have overwritten the ticker's alert.
  if (tickHasMoved()) store<i32>(LIMIT, ALERT);
}
