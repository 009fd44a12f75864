import { nowUs } from "../platform";

/** The smallest step of `performance.now()`, in microseconds. Gives up on a clock that stands still. */
export function measureClockStep(): number {
  let step = Number.POSITIVE_INFINITY;
  for (let last = nowUs(), steps = 0, reads = 0; steps < 3 && reads < 200_000; reads++) {
    const time = nowUs();
    if (time === last) continue;
    step = Math.min(step, time - last);
    last = time;
    steps++;
  }
  return Number.isFinite(step) ? step : 0;
}
