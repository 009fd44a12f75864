/** Where a chart's ruler has its ticks, and what they say. */

import type { Range } from "../data/answers";
import { formatMoment } from "../format";

const TICK_SPACING = 90;

interface Ruler {
  ticks: number[];
  labelOf(tick: number): string;
}

export function rulerOf({ view, width, shareOf }: { view: Range; width: number; shareOf?: number }): Ruler {
  const unit = shareOf ? shareOf / 100 : 1;
  const [start, end] = [view[0] / unit, view[1] / unit];
  const least = Math.max(1 / unit, ((end - start) / width) * TICK_SPACING);
  const magnitude = 10 ** Math.floor(Math.log10(least));
  const step = magnitude * ([1, 2, 5].find((factor) => factor * magnitude >= least) ?? 10);
  const ticks = [];
  for (let count = Math.ceil(start / step); count * step <= end; count++) ticks.push(count * step * unit);
  const digits = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  return {
    ticks,
    labelOf: (tick) => (shareOf ? `${(tick / unit).toFixed(digits)}%` : formatMoment(tick, step)),
  };
}
