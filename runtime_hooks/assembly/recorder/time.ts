// Time is charged to whichever node is on top when the clock is seen to have moved, so a node holds only
// its own time and the collector adds up the totals.
import { isTicking, readForProbe, realTime, skipTicks, takeTick, tickHasMoved } from "./clock";
import { callDepth, dropFrame, frameRunningCalls, runningCalls, setLimit, topDuration } from "./frames";
import { sendSlice, sliceBegan } from "./host";
import {
  ABSENCES,
  ALERT,
  ASLEEP,
  CURRENT,
  DIRTY_COUNT,
  FRAME_NODE,
  IN_PROBES,
  LIMIT,
  MAX_SPANS,
  NODE_CLOCK_READS,
  NODE_COUNT,
  NODE_FUNCTION,
  NODE_SELF,
  NODES,
  NODES_BEFORE,
  NOW,
  NOWHERE,
  OWN_TIME,
  PARKED,
  REHEARSAL,
  SLICE_START,
  SPAN_COUNT,
  SPAN_SIZE,
  SPANS,
  SPANS_BEFORE,
  STACK,
  WAS_IN_PROBE,
} from "./layout";
import { emptyRecent } from "./recent";
import { addTo, clearDirty, isLine, numberOf } from "./tree";

const SLICE_LENGTH: f64 = 100000;
// After this long with nothing running, new work gets a slice of its own.
const IDLE_GAP: f64 = 30000;

let minDuration: f64 = 0;
let sliceOpen: bool = false;
// The real time, and NOW, as the outermost absence began.
let absentSince: f64 = 0;
let chargedBeforeAbsence: f64 = 0;

export function initializeTime(minDurationUs: f64): void {
  minDuration = minDurationUs;
}

export function isPaused(): bool {
  return load<i32>(STACK, FRAME_NODE) === NOWHERE;
}

export function isAbsent(): bool {
  return load<i32>(ABSENCES) !== 0;
}

/** Begins every slow path. */
export function catchUp(): void {
  const wasInProbe = load<i32>(WAS_IN_PROBE) !== 0;
  store<i32>(WAS_IN_PROBE, 0);
  // The wait has ended in a trap.
  if (load<bool>(PARKED)) setParked(false);
  if (isTicking() && !tickHasMoved()) return;
  const tick = takeTick();
  if (tick !== ASLEEP) {
    if (wasInProbe) noteInProbe(tick - load<f64>(NOW));
    advance(tick);
    return;
  }
  addTo(load<i32>(CURRENT), NODE_CLOCK_READS, 1);
  advance(readForProbe());
}

function noteInProbe(elapsed: f64): void {
  const node = load<i32>(CURRENT);
  if (elapsed <= 0 || node < NODES || !isCharged(node)) return;
  const counter = IN_PROBES + numberOf(node) * 8;
  store<i64>(counter, load<i64>(counter) + i64(elapsed));
}

function isCharged(node: i32): bool {
  return node >= REHEARSAL || !isAbsent();
}

/** If the clock has ticked since `catchUp`, it caught the recorder at work, and not the app. */
export function claimTick(): void {
  if (!isTicking() || !tickHasMoved() || isAbsent()) return;
  addOwnTime(moveTo(takeTick()));
}

export function advance(time: f64): void {
  if (runningCalls() || isAbsent()) {
    chargeUntil(time);
    if (time - load<f64>(SLICE_START) >= SLICE_LENGTH && !isAbsent()) flush();
    return;
  }
  const endsSlice = time - load<f64>(NOW) >= IDLE_GAP || time - load<f64>(SLICE_START) >= SLICE_LENGTH;
  if (endsSlice) flush();
  const opensSlice = !sliceOpen;
  if (opensSlice) {
    sliceOpen = true;
    stopCharging();
    sliceBegan();
    resumeCharging(true);
  }
  // The call that is about to begin is not charged for either.
  chargeUntil(endsSlice || opensSlice ? realTime() : time);
  if (sliceIsEmpty()) store<f64>(SLICE_START, load<f64>(NOW));
}

/** Before a counter changes with no probe to open a slice for it. */
export function openSlice(): void {
  if (!runningCalls() && !isAbsent() && (!sliceOpen || sliceIsEmpty())) advance(realTime());
}

/** Advances to the real time. In an absence, the app first gets what it ran between the last tick and that. */
export function advanceExactly(): void {
  if (isAbsent() && runningCalls() && absentSince > chargedBeforeAbsence) {
    addTo(load<i32>(CURRENT), NODE_SELF, i64(absentSince - chargedBeforeAbsence));
    chargedBeforeAbsence = absentSince;
  }
  advance(realTime());
}

export function chargeUntil(time: f64): void {
  const elapsed = moveTo(time);
  const node = load<i32>(CURRENT);
  if (elapsed > 0 && isCharged(node)) addTo(node, NODE_SELF, i64(elapsed));
}

function moveTo(time: f64): f64 {
  const elapsed = time - load<f64>(NOW);
  // The ticker's time can be a little behind a real reading.
  if (elapsed <= 0) return 0;
  frameRunningCalls();
  store<f64>(NOW, time);
  return elapsed;
}

function addOwnTime(elapsed: f64): void {
  if (!isPaused()) store<f64>(OWN_TIME, load<f64>(OWN_TIME) + elapsed);
}

/** Until `endAbsence` the profiler is at work, and not the app, whatever is on the stack. Absences nest. */
export function beginAbsence(): void {
  if (load<bool>(PARKED)) setParked(false);
  if (runningCalls() && !isAbsent()) catchUp();
  stopCharging();
}

export function endAbsence(): void {
  resumeCharging(true);
  setLimit();
}

/** Around a wait, which is an absence that is nobody's work. */
export function setParked(parked: bool): void {
  if (parked) {
    beginAbsence();
    store<i32>(LIMIT, ALERT);
  } else if (load<bool>(PARKED)) {
    resumeCharging(false);
    setLimit();
  }
  store<bool>(PARKED, parked);
}

function stopCharging(): void {
  if (!isAbsent()) {
    absentSince = realTime();
    chargedBeforeAbsence = load<f64>(NOW);
  }
  store<i32>(ABSENCES, load<i32>(ABSENCES) + 1);
}

// What the app ran since the last tick is left for the next, so that a function is not charged for being
// the one that the profiler interrupts.
function resumeCharging(isOwnWork: bool): void {
  if (load<i32>(ABSENCES) === 1) {
    const elapsed = realTime() - absentSince;
    if (isOwnWork) addOwnTime(elapsed);
    if (runningCalls()) {
      moveTo(chargedBeforeAbsence + elapsed);
      skipTicks();
    }
  }
  store<i32>(ABSENCES, load<i32>(ABSENCES) - 1);
}

/** After `frameRunningCalls`. */
export function popFrame(): void {
  const node = load<i32>(CURRENT);
  const isCall = node >= NODES && node < REHEARSAL && !isLine(load<i32>(node, NODE_FUNCTION));
  if (isCall && topDuration() >= minDuration) addSpan(node);
  dropFrame();
}

function addSpan(node: i32): void {
  if (load<i32>(SPAN_COUNT) === MAX_SPANS) flush();
  const spanCount = load<i32>(SPAN_COUNT);
  const span = SPANS + spanCount * SPAN_SIZE;
  store<i32>(span, numberOf(node));
  store<u32>(span, u32(load<f64>(NOW) - load<f64>(SLICE_START)), 4);
  store<i64>(span, (i64(topDuration()) << 16) | i64(callDepth()), 8);
  store<i32>(SPAN_COUNT, spanCount + 1);
}

function sliceIsEmpty(): bool {
  return !load<i32>(DIRTY_COUNT) && !load<i32>(SPAN_COUNT);
}

export function flush(): void {
  stopCharging();
  emptyRecent();
  sendSlice();
  clearDirty();
  store<f64>(SPANS_BEFORE, load<f64>(SPANS_BEFORE) + f64(load<i32>(SPAN_COUNT)));
  store<i32>(SPAN_COUNT, 0);
  store<i32>(NODES_BEFORE, load<i32>(NODE_COUNT));
  resumeCharging(true);
  store<f64>(SLICE_START, load<f64>(NOW));
}

export function closeSlice(): void {
  flush();
  sliceOpen = false;
}
