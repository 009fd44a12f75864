/** Where a chart's tracks and bars are, and which bar is where. */

import { at, type ChartData, type Counter, type Range, type Track } from "../data/answers";

export const RULER_HEIGHT = 24;
export const BAR_HEIGHT = 20;
export const TITLE_HEIGHT = 24;
export const COUNTER_HEIGHT = 40;
const TRACK_GAP = 6;
// Rows are fetched in blocks, so that scrolling a little needs no request.
const ROW_BLOCK = 16;

/** `top` is that of the title, and `contentTop` that of the first row. Both are below the ruler. */
export interface Band {
  id: string;
  label: string;
  top: number;
  contentTop: number;
  bottom: number;
  closed: boolean;
  track?: Track;
  counter?: Counter;
}

export interface Bar {
  track: Track;
  place: number;
}

export const rowOf = ({ track, place }: Bar): number => at(track.row, place);
export const rangeOf = ({ track, place }: Bar): Range => [at(track.start, place), at(track.end, place)];

/** Events and counters come first: they are short, and the calls below them can be very deep. */
export function layOut({ tracks, counters }: ChartData, closedIds: readonly string[]): Band[] {
  const ofTrack = (track: Track) => ({
    id: track.id,
    label: track.label,
    height: track.rows * BAR_HEIGHT,
    track,
  });
  const parts = [
    ...tracks.filter((track) => track.events).map(ofTrack),
    ...counters.map((counter) => ({
      id: counter.label,
      label: counter.label,
      height: COUNTER_HEIGHT,
      counter,
    })),
    ...tracks.filter((track) => !track.events).map(ofTrack),
  ];
  let top = 0;
  return parts.map(({ height, ...part }) => {
    const closed = closedIds.includes(part.id);
    const contentTop = top + (part.label ? TITLE_HEIGHT : 2);
    const band = { ...part, closed, top, contentTop, bottom: contentTop + (closed ? 0 : height + TRACK_GAP) };
    top = band.bottom;
    return band;
  });
}

export function rowsInView(bands: Band[], scrollTop: number, height: number): Record<string, Range> {
  const block = (y: number) => Math.floor(y / BAR_HEIGHT / ROW_BLOCK);
  const entries = bands.map(({ id, contentTop, closed, track }) => {
    const clamp = (row: number) =>
      Math.max(0, Math.min(row, closed ? 0 : ROW_BLOCK * Math.ceil((track?.rows ?? 0) / ROW_BLOCK)));
    const first = block(scrollTop - contentTop - 2 * BAR_HEIGHT) * ROW_BLOCK;
    const last = (block(scrollTop + height - contentTop + 2 * BAR_HEIGHT) + 1) * ROW_BLOCK;
    return [id, [clamp(first), clamp(last)]];
  });
  return Object.fromEntries(entries);
}

/** The first place whose bar is in a later row, or in this row and ends at `time` or later. */
export function placeOf(track: Track, row: number, time: number): number {
  let [low, high] = [0, track.row.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const other = at(track.row, middle);
    if (other < row || (other === row && at(track.end, middle) < time)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The bar of this row that is nearest to `time`, if it is within `reach`. */
export function barNear(track: Track, row: number, time: number, reach: number): Bar | undefined {
  const next = placeOf(track, row, time);
  const distance = (place: number) =>
    track.row[place] === row
      ? Math.max(0, at(track.start, place) - time, time - at(track.end, place))
      : Number.POSITIVE_INFINITY;
  const place = distance(next - 1) < distance(next) ? next - 1 : next;
  return Number.isFinite(distance(place)) && distance(place) <= reach ? { track, place } : undefined;
}

/** The bar that an arrow key leads to. Up and down cross from one track into the next. */
export function neighbour(bands: Band[], bar: Bar, key: string): Bar | undefined {
  const { track, place } = bar;
  const row = rowOf(bar);
  if (key === "ArrowLeft" || key === "ArrowRight") {
    const next = place + (key === "ArrowLeft" ? -1 : 1);
    return track.row[next] === row ? { track, place: next } : undefined;
  }
  const [start, end] = rangeOf(bar);
  const middle = (start + end) / 2;
  const down = key === "ArrowDown";
  const within = down
    ? widestBar(track, row + 1, [start, end])
    : barNear(track, row - 1, middle, Number.POSITIVE_INFINITY);
  if (within) return within;
  const tracks = bands.flatMap((band) => (band.track && !band.closed ? [band.track] : []));
  const other = tracks[tracks.indexOf(track) + (down ? 1 : -1)];
  return other && barNear(other, 0, middle, Number.POSITIVE_INFINITY);
}

export function widestBar(track: Track, row: number, [start, end]: Range): Bar | undefined {
  let widest: Bar | undefined;
  let most = 0;
  for (
    let place = placeOf(track, row, start);
    track.row[place] === row && at(track.start, place) < end;
    place++
  ) {
    const width = Math.min(end, at(track.end, place)) - Math.max(start, at(track.start, place));
    if (width > most) [widest, most] = [{ track, place }, width];
  }
  return widest;
}
