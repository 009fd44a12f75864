/** The stretch of a chart that is on screen. */

import type { Range } from "../data/answers";
import { adjust, route } from "../state/route";

// Times are whole microseconds, so there is nothing to see below this.
const NARROWEST = 10;

/** Undefined if it is the whole chart, which then keeps up with a growing profile. */
function within(extent: number, [start, end]: Range): Range | undefined {
  const length = Math.max(end - start, NARROWEST);
  if (length >= extent) return undefined;
  const first = Math.max(0, Math.min(start, extent - length));
  return [first, first + length];
}

/** `anchor`, from 0 to 1 across the screen, stays where it is. */
export function scaled([start, end]: Range, factor: number, anchor = 0.5): Range {
  const length = Math.max((end - start) * factor, NARROWEST);
  const first = start + (end - start - length) * anchor;
  return [first, first + length];
}

export function shifted([start, end]: Range, screens: number): Range {
  const distance = (end - start) * screens;
  return [start + distance, end + distance];
}

export function around([start, end]: Range, margin: number): Range {
  const extra = Math.max((end - start) * margin, 1);
  return [Math.floor(start - extra), Math.ceil(end + extra)];
}

/** Reads the URL's state each time, since a gesture can change it several times between two frames. */
export class Viewport {
  constructor(
    private readonly field: "zoom" | "flameZoom",
    readonly extent: number,
  ) {}

  get zoom(): Range | undefined {
    const chosen = route.value[this.field];
    return chosen && within(this.extent, chosen);
  }

  get view(): Range {
    return this.zoom ?? [0, this.extent];
  }

  /** With no range, the whole chart. */
  show(range?: Range): void {
    adjust({ [this.field]: range && within(this.extent, range) });
  }

  fill(bar: Range): void {
    this.show(around(bar, 0.02));
  }
}
