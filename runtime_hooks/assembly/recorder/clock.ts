// Reads the real clock while probes are rare, and the ticker's stored time while they are dense.
import { performanceNow, wakeTicker } from "./host";
import { ASLEEP, HEARTBEAT, TICKED_TIME } from "./layout";

const WINDOW_PROBES = 1024;
// Slower than one probe in 4 µs, the real clock costs under 3%.
const DENSE_WINDOW: f64 = 4 * 1024;
// Longer than DENSE_WINDOW, so that a steady load does not flip between the clocks.
const SPARSE_WINDOW: f64 = 12 * 1024;
const MAX_TICKER_LAG: f64 = 1000;
// Never equal to the ticker's time, so that every probe reads the real clock.
const NO_TICK: f64 = -1;

let probesLeft: i32 = WINDOW_PROBES;
let windowStart: f64 = 0;
let seenTick: f64 = NO_TICK;

export function tickHasMoved(): bool {
  return load<f64>(TICKED_TIME) !== seenTick;
}

/** True if this probe need not read a clock, which is all that most pay for the time. */
export function takeFreeProbe(): bool {
  if (probesLeft === 1 || tickHasMoved()) return false;
  probesLeft--;
  return true;
}

export function clockMayHaveMoved(): bool {
  return --probesLeft === 0 || tickHasMoved();
}

export function realTime(): f64 {
  return nearest<f64>(performanceNow() * 1000);
}

export function readClock(): f64 {
  const tick = load<f64>(TICKED_TIME);
  if (probesLeft === 0) return chooseClock(tick);
  if (seenTick !== NO_TICK && tick !== ASLEEP && tick - windowStart < SPARSE_WINDOW) {
    seenTick = tick;
    return tick;
  }
  seenTick = NO_TICK;
  return realTime();
}

function chooseClock(tick: f64): f64 {
  const real = realTime();
  const dense = real - windowStart < DENSE_WINDOW;
  probesLeft = WINDOW_PROBES;
  windowStart = real;
  if (dense) {
    store<i32>(HEARTBEAT, load<i32>(HEARTBEAT) + 1);
    if (tick === ASLEEP) wakeTicker();
  }
  // A ticker that has fallen behind is not trusted until it catches up.
  const useTicker = dense && tick !== ASLEEP && abs<f64>(real - tick) < MAX_TICKER_LAG;
  seenTick = useTicker ? tick : NO_TICK;
  return useTicker ? tick : real;
}
