/** A bar for each frame, or for the slowest of each stretch, against the budget. */

import { useState } from "preact/hooks";
import { at } from "../data/answers";
import type { Frames } from "../data/table_rows";
import { formatCount, formatDuration } from "../format";

// One very slow frame must not flatten the rest.
const TALLEST_IN_BUDGETS = 5;
// A click this near a slow frame's bar means that one.
const REACH_PX = 4;
const KEY_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

interface StripProps {
  frames: Frames;
  picked: number;
  onPick(occurrence: number): void;
}

export function FrameStrip({ frames: { strip, budget_us, worst_us, count }, picked, onPick }: StripProps) {
  const [hovered, setHovered] = useState<number>();
  const bars = Array.from(strip.occurrence, (occurrence, place) => ({
    occurrence,
    us: at(strip.duration_us, place),
  }));
  const top = Math.min(Math.max(worst_us, budget_us * 1.2), budget_us * TALLEST_IN_BUDGETS);
  const pickedPlace = Math.max(
    bars.findLastIndex(({ occurrence }) => occurrence <= picked),
    0,
  );
  const placeOf = (event: MouseEvent) => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    const [first = 0, middle = 0, last = 0] = [-REACH_PX, 0, REACH_PX].map((shift) =>
      Math.min(
        Math.max(Math.floor(((event.clientX + shift - left) / width) * bars.length), 0),
        bars.length - 1,
      ),
    );
    const near = bars.slice(first, last + 1).map(({ us }) => us);
    const slowest = Math.max(...near);
    return slowest > budget_us ? first + near.indexOf(slowest) : middle;
  };
  const pick = (place: number) => bars[place] && onPick(bars[place].occurrence);
  const shown = bars[hovered ?? -1];
  return (
    <>
      <div
        class="frame-strip"
        role="slider"
        tabIndex={0}
        aria-label="Frame"
        aria-valuemin={1}
        aria-valuemax={count}
        aria-valuenow={picked}
        onClick={(event) => pick(placeOf(event))}
        onMouseMove={(event) => setHovered(placeOf(event))}
        onMouseLeave={() => setHovered(undefined)}
        onKeyDown={({ key }) => key in KEY_STEPS && pick(pickedPlace + (KEY_STEPS[key] ?? 0))}
      >
        <svg viewBox={`0 0 ${bars.length} 100`} preserveAspectRatio="none" aria-hidden="true">
          <rect class="picked" x={pickedPlace - 0.5} width={2} y={0} height={100} />
          {bars.map(({ occurrence, us }, place) => {
            const height = Math.min(Math.max((us / top) * 100, 1), 100);
            const kind = us > budget_us ? "over" : "";
            return (
              <rect key={occurrence} class={kind} x={place} width={0.85} y={100 - height} height={height} />
            );
          })}
        </svg>
        <span class="frame-budget" style={{ bottom: `${(budget_us / top) * 100}%` }}>
          {formatDuration(budget_us)}
        </span>
      </div>
      <p class="card-note muted">
        {shown
          ? `Frame ${formatCount(shown.occurrence)}: ${formatDuration(shown.us)}`
          : [
              bars.length < count ? "Each bar is the slowest frame of its stretch." : "Each bar is a frame.",
              worst_us > top ? `Bars end at ${formatDuration(top)}.` : "",
            ].join(" ")}
      </p>
    </>
  );
}
