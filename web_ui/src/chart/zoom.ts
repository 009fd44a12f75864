/** The stretch of a chart that is on screen. */

import { type Anchor, at, type Range, type Track } from "../data/answers";
import type { Route } from "../state/link";
import { adjust, route } from "../state/route";
import { type Bar, barNear, rangeOf, widestBar } from "./layout";

// Times are whole microseconds, so there is nothing to see below this.
const NARROWEST = 10;
export const ALL_OF_IT: Range = [0, Number.MAX_SAFE_INTEGER];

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

/** Where a chart keeps its zoom. It reads the route each time, since a gesture can outrun the frames. */
export interface ZoomKeeper {
  read(): Range | undefined;
  write(zoom: Range | undefined): Route;
}

/** Until the user zooms, it shows the time that is `picked`. */
export function timeZoom(picked?: Range): ZoomKeeper {
  return {
    read: () => route.value.zoom ?? (picked && around(picked, 0.1)),
    write: (zoom) => ({ zoom: zoom ?? (picked && ALL_OF_IT) }),
  };
}

/**
 * The bars of a flame graph move as a recording grows, so its zoom is tied to one of them.
 * `track` is what is on screen, and `moved` is where the route's anchor is in it.
 */
export function anchoredZoom(track?: Track, moved?: Anchor | null): ZoomKeeper {
  return {
    read() {
      const { flameZoom: zoom, flameAnchor: anchor } = route.value;
      if (!zoom || !anchor || moved?.[0] !== anchor[0]) return zoom;
      const follow = (time: number) =>
        moved[1] + ((time - anchor[1]) * (moved[2] - moved[1])) / (anchor[2] - anchor[1]);
      return [follow(zoom[0]), follow(zoom[1])];
    },
    write(flameZoom) {
      const bar = flameZoom && track && anchorOf(track, flameZoom);
      return { flameZoom, flameAnchor: bar && [at(bar.track.key, bar.place), ...rangeOf(bar)] };
    },
  };
}

/** The deepest bar that fills half of the view, or else the widest root in it. */
function anchorOf(track: Track, [start, end]: Range): Bar | undefined {
  for (let row = track.row.at(-1) ?? 0; row > 0; row--) {
    const bar = barNear(track, row, (start + end) / 2, 0);
    const [from, to] = bar ? rangeOf(bar) : [0, 0];
    if (Math.min(to, end) - Math.max(from, start) >= (end - start) / 2) return bar;
  }
  return widestBar(track, 0, [start, end]);
}

export class Viewport {
  constructor(
    private readonly keeper: ZoomKeeper,
    readonly extent: number,
  ) {}

  get zoom(): Range | undefined {
    const chosen = this.keeper.read();
    return chosen && within(this.extent, chosen);
  }

  get view(): Range {
    return this.zoom ?? [0, this.extent];
  }

  /** With no range, the whole chart. */
  show(range?: Range): void {
    adjust(this.keeper.write(range && within(this.extent, range)));
  }

  fill(bar: Bar): void {
    this.show(around(rangeOf(bar), 0.02));
  }
}
