// The probes. `count` and `leave` handle the usual case without a call, and the collector writes the same
// steps into a module, in collector/capture/instrument/inline_probes.py.
import { realTime, stopTicking, tickerIsLate } from "./clock";
import {
  frameCount,
  frameFunction,
  frameRunningCalls,
  initializeFrames,
  isRegular,
  markIrregular,
  NO_FUNCTION,
  pushFrame,
  runningCalls,
  setLimit,
  setRoot,
  topFunction,
} from "./frames";
import { rehearse } from "./host";
import {
  CHECK_EVERY,
  COUNT_MASK,
  CURRENT,
  LIMIT,
  MAX_DEPTH,
  NODE_CALLS,
  NODE_FUNCTION,
  NODE_PARENT,
  NODE_RESUMES,
  NOW,
  NOWHERE,
  RECENT,
  RECENT_CALLS,
  REPAIRED,
  ROOT,
  SLICE_START,
  TOO_DEEP,
  WAS_IN_PROBE,
} from "./layout";
import { isRecent, isRecentOrRevived, moveCallsToNode, recentEntry, recentNode, remember } from "./recent";
import {
  advance,
  advanceExactly,
  catchUp,
  chargeUntil,
  claimTick,
  closeSlice,
  flush,
  initializeTime,
  isAbsent,
  isPaused,
  popFrame,
  setParked,
} from "./time";
import { addTo, childOf, foldedNode, initializeTree, isChild, isLine, recycleUncounted } from "./tree";

// A longer time between two checks is taken for a rest, which brings the next rehearsal no nearer.
const LONGEST_BUSY_GAP: f64 = 3000;
const SLOW_CALLS_PER_CHECK: u32 = 1024;

// Calls in progress beyond MAX_DEPTH, which have no frame.
let excessDepth: i32 = 0;
let untilRehearsal: f64 = 0;
let slowCalls: u32 = 0;
let lastCheck: f64 = 0;

export function initialize(minDurationUs: f64): void {
  initializeTime(minDurationUs);
  initializeTree();
  initializeFrames(minDurationUs === 0);
}

export function enter(functionId: i32): void {
  inline.always(count(functionId, NODE_CALLS, false));
}

/** Like `enter`, for a generator or coroutine that continues. */
export function resume(functionId: i32): void {
  inline.always(count(functionId, NODE_RESUMES, false));
}

/** `isLate`: the probe has looked for a tick already, so one that it finds now came during its own work. */
export function count(functionId: i32, counter: i32, isLate: bool): void {
  const parent = load<i32>(CURRENT);
  const entry = inline.always(recentEntry(parent, functionId));
  if (parent > load<i32>(LIMIT) && inline.always(isRecent(entry, parent, functionId))) {
    const node = recentNode(entry);
    // Of a node's resumes only the low half, since a carry would be a multiple of CHECK_EVERY.
    const address = counter === NODE_CALLS ? entry + RECENT + RECENT_CALLS : node + counter;
    const counted = load<i32>(address) + 1;
    // A node's lowest bit is 0. In the address, it holds this load back until the entry has arrived.
    if (counted & load<i32>(isLate ? node & 1 : 0, COUNT_MASK)) {
      store<i32>(address, counted);
      store<i32>(CURRENT, node);
      return;
    }
  }
  if (isLate) store<i32>(WAS_IN_PROBE, 1);
  countSlowly(functionId, counter);
}

function countSlowly(functionId: i32, counter: i32): void {
  const node = push(functionId);
  const before = load<u32>(node + counter);
  moveCallsToNode(recentEntry(load<i32>(node, NODE_PARENT), functionId));
  addTo(node, counter, 1);
  const hasFilled = load<u32>(node + counter) / CHECK_EVERY !== before / CHECK_EVERY;
  // Calls that are spread over many paths fill no counter.
  if (hasFilled || ++slowCalls % SLOW_CALLS_PER_CHECK === 0) check(functionId);
  setLimit();
}

// What only a thread that makes many calls needs.
function check(functionId: i32): void {
  const real = realTime();
  if (tickerIsLate(real)) advance(real);
  if (isAbsent() || isPaused()) return;
  untilRehearsal -= min<f64>(real - lastCheck, LONGEST_BUSY_GAP);
  lastCheck = real;
  if (untilRehearsal <= 0) untilRehearsal = rehearse(functionId);
}

/**
 * Put back a frame of a suspended stack, counting nothing. Probes written in line remember their caller's
 * node, so they must not be fast if the frame `hasMoved` to another path, as any may have in a pause.
 */
export function restore(functionId: i32, hasMoved: bool): void {
  // Listed, as every node in the table of recent calls must be.
  addTo(push(functionId), NODE_CALLS, 0);
  frameRunningCalls();
  if (hasMoved || isPaused()) markIrregular();
  setLimit();
}

export function leave(functionId: i32): void {
  inline.always(exit(functionId, false));
}

export function exit(functionId: i32, isLate: bool): void {
  const node = load<i32>(CURRENT);
  const parent = load<i32>(node, NODE_PARENT);
  if (parent > load<i32>(LIMIT) && load<i32>(node, NODE_FUNCTION) === functionId) {
    store<i32>(CURRENT, parent);
    return;
  }
  if (isLate) store<i32>(WAS_IN_PROBE, 1);
  leaveLineOrSlowly(functionId);
}

// A function leaves from one of its lines, if those are recorded.
function leaveLineOrSlowly(functionId: i32): void {
  const top = topFunction();
  if (isLine(top) && !isLine(functionId) && !excessDepth) {
    leave(top);
    leave(functionId);
  } else leaveSlowly(functionId);
}

function leaveSlowly(functionId: i32): void {
  catchUp();
  frameRunningCalls();
  if (excessDepth) excessDepth--;
  else if (frameFunction(frameCount()) === functionId) popFrame();
  else repair(functionId);
  if (!isRegular()) claimTick();
  setLimit();
}

export function depth(): i32 {
  return runningCalls() + excessDepth;
}

/** The function at a depth from 1 to `depth()`. */
export function functionAt(level: i32): i32 {
  frameRunningCalls();
  setLimit();
  return frameFunction(level);
}

/** Leave every frame above `level`. This is no repair: the caller knows that they have ended. */
export function unwindTo(level: i32): void {
  catchUp();
  excessDepth = max<i32>(0, min<i32>(excessDepth, level - MAX_DEPTH));
  popTo(level);
  setLimit();
}

function popTo(level: i32): void {
  frameRunningCalls();
  while (frameCount() > max<i32>(level, 0)) popFrame();
}

/** Flush from the event loop, where nothing can be running: any frame left was abandoned. */
export function flushIdle(): void {
  setParked(false);
  store<f64>(REPAIRED, load<f64>(REPAIRED) + f64(depth()));
  excessDepth = 0;
  popTo(0);
  recycleUncounted();
  closeSlice();
  stopTicking();
  setLimit();
}

/** Flush, and return a time that lies after all that was recorded and before all that follows. */
export function boundary(): f64 {
  if (runningCalls()) advanceExactly();
  flush();
  const time = max<f64>(realTime(), load<f64>(NOW) + 1);
  chargeUntil(time + 1);
  store<f64>(SLICE_START, time + 1);
  setLimit();
  return time;
}

/** While paused the stack is still followed, so that counting can start in the middle of a call. */
export function setPaused(paused: bool): void {
  if (paused === isPaused()) return;
  const frames = runningCalls();
  advanceExactly();
  popTo(0);
  setRoot(paused ? NOWHERE : ROOT);
  for (let level = 1; level <= frames; level++) pushFramed(frameFunction(level));
  boundary();
}

function push(functionId: i32): i32 {
  catchUp();
  const parent = load<i32>(CURRENT);
  const entry = recentEntry(parent, functionId);
  if (isRegular() && isRecentOrRevived(entry, parent, functionId)) {
    store<i32>(CURRENT, recentNode(entry));
    return recentNode(entry);
  }
  const node = runningCalls() < MAX_DEPTH ? childOf(parent, functionId) : pushTooDeep(functionId);
  claimTick();
  if (excessDepth) return node;
  if (isRegular() && isChild(node, parent, functionId) && runningCalls() < MAX_DEPTH - 1) {
    remember(entry, parent, functionId, node);
    store<i32>(CURRENT, node);
  } else {
    pushFrame(node, functionId);
    markIrregular();
  }
  return node;
}

function pushFramed(functionId: i32): void {
  const parent = load<i32>(CURRENT);
  const node = childOf(parent, functionId);
  pushFrame(node, functionId);
  // In a pause, since probes in line remember a node of the tree.
  if (isPaused() || !isChild(node, parent, functionId) || frameCount() === MAX_DEPTH) markIrregular();
}

function pushTooDeep(functionId: i32): i32 {
  excessDepth++;
  if (isPaused()) return NOWHERE;
  store<f64>(TOO_DEEP, load<f64>(TOO_DEEP) + 1);
  return foldedNode(functionId);
}

// Either frames above this one never reported leaving, or this one never reported entering.
function repair(functionId: i32): void {
  const top = frameCount();
  let level = top;
  // Never below a rehearsal, whose later calls would then be taken for the app's.
  while (frameFunction(level) !== NO_FUNCTION && frameFunction(level) !== functionId) level--;
  if (frameFunction(level) === NO_FUNCTION) level = 0;
  store<f64>(REPAIRED, load<f64>(REPAIRED) + f64(level ? top - level : 1));
  if (level) popTo(level - 1);
}
