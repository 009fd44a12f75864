/** Where a chart's tracks and bars are, and which bar is where. */

import { at, type ChartData, type Counter, type Range, type Track } from "../data/answers";

export const RULER_HEIGHT = 24;
export const BAR_HEIGHT = 20;
export const TITLE_HEIGHT = 24;
export const COUNTER_HEIGHT = 28;
const TRACK_GAP = 2;
// The rows of an event track close up to fit this, as for the many parallel downloads of a start-up.
const EVENTS_HEIGHT = 80;
// Rows are fetched in blocks, so that scrolling a little needs no request.
const ROW_BLOCK = 16;

/** `top` is that of the title, and `contentTop` that of the first row. Both are below the ruler. */
export interface Band {
  id: string;
  label: string;
  top: number;
  contentTop: number;
  bottom: number;
  rows: number;
  rowHeight: number;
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

/** Tracks keep the collector's order. Counters go above the calls, which can be very deep. */
export function layOut({ tracks, counters }: ChartData, closedIds: readonly string[]): Band[] {
  const ofTrack = (track: Track) => {
    const rowHeight = track.events
      ? Math.max(2, Math.min(BAR_HEIGHT, Math.floor(EVENTS_HEIGHT / track.rows)))
      : BAR_HEIGHT;
    return { id: track.id, label: track.label, rows: track.rows, rowHeight, track };
  };
  const ofCounter = (counter: Counter) => ({
    id: counter.label,
    label: counter.label,
    rows: 1,
    rowHeight: COUNTER_HEIGHT,
    counter,
  });
  const firstOfCalls = tracks.findIndex((track) => !track.events);
  const above = firstOfCalls < 0 ? tracks : tracks.slice(0, firstOfCalls);
  const parts = [
    ...above.map(ofTrack),
    ...counters.map(ofCounter),
    ...tracks.slice(above.length).map(ofTrack),
  ];
  let top = 0;
  return parts.map((part) => {
    const closed = closedIds.includes(part.id);
    const contentTop = top + (part.label ? TITLE_HEIGHT : 2);
    const bottom = contentTop + (closed ? 0 : part.rows * part.rowHeight + TRACK_GAP);
    const band = { ...part, closed, top, contentTop, bottom };
    top = bottom;
    return band;
  });
}

export const heightOf = (bands: Band[]): number => RULER_HEIGHT + (bands.at(-1)?.bottom ?? 0);

export function rowsInView(bands: Band[], scrollTop: number, height: number): Record<string, Range> {
  const entries = bands.map(({ id, contentTop, closed, rows, rowHeight }) => {
    const block = (y: number) => Math.floor((y - contentTop) / rowHeight / ROW_BLOCK);
    const blocks = closed ? 0 : Math.ceil(rows / ROW_BLOCK);
    const firstRowOf = (number: number) => ROW_BLOCK * Math.max(0, Math.min(number, blocks));
    const margin = 2 * BAR_HEIGHT;
    return [id, [firstRowOf(block(scrollTop - margin)), firstRowOf(block(scrollTop + height + margin) + 1)]];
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
