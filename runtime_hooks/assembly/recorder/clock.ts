// Reads the real clock while probes are rare, and the ticker's stored time while they are dense.
import { performanceNow, wakeTicker } from "./host";
import { ASLEEP, HEARTBEAT, TICKED_TIME } from "./layout";

const WINDOW_PROBES = 256;
// Slower than one probe in 4 µs, the real clock costs under 3%.
const DENSE_WINDOW: f64 = 4 * 256;
// After so long with no probe, calls may be rare again.
const SPARSE_GAP: f64 = 2000;
const LATE_TICK: f64 = 1000;
const LOST_TICKER: f64 = 20000;

let ticking: bool = false;
let seenTick: f64 = ASLEEP;
let probesLeft: i32 = WINDOW_PROBES;
let windowStart: f64 = 0;

export function isTicking(): bool {
  return ticking;
}

export function tickHasMoved(): bool {
  return load<f64>(TICKED_TIME) !== seenTick;
}

export function realTime(): f64 {
  return nearest<f64>(performanceNow() * 1000);
}

/** The ticker's time, or ASLEEP if the real clock must be read. */
export function takeTick(): f64 {
  if (!ticking) return ASLEEP;
  const tick = load<f64>(TICKED_TIME);
  if (tick === ASLEEP || tick - seenTick > SPARSE_GAP) {
    stopTicking();
    return ASLEEP;
  }
  seenTick = tick;
  return tick;
}

/** Pass over the ticks that fell while the app was not running. */
export function skipTicks(): void {
  const tick = load<f64>(TICKED_TIME);
  if (tick === ASLEEP && ticking) stopTicking();
  seenTick = tick;
}

export function stopTicking(): void {
  ticking = false;
  probesLeft = WINDOW_PROBES;
  windowStart = seenTick;
}

/** The real time, for a probe. A dense run of them goes over to the ticker. */
export function readForProbe(): f64 {
  const real = realTime();
  if (--probesLeft) return real;
  const dense = real - windowStart < DENSE_WINDOW;
  probesLeft = WINDOW_PROBES;
  windowStart = real;
  if (dense) {
    beat();
    seenTick = load<f64>(TICKED_TIME);
    if (seenTick === ASLEEP) wakeTicker();
    else ticking = abs<f64>(real - seenTick) < LATE_TICK;
  }
  return real;
}

/** Keeps the ticker awake. True if it is waiting for a core, so that `real` must stand in for a tick. */
export function tickerIsLate(real: f64): bool {
  if (!ticking) return false;
  beat();
  const lag = real - load<f64>(TICKED_TIME);
  if (lag > LOST_TICKER) stopTicking();
  return lag > LATE_TICK;
}

function beat(): void {
  store<i32>(HEARTBEAT, load<i32>(HEARTBEAT) + 1);
}
