/** Draws a chart and its minimap. */

import { at, type Counter, type Range, type Track } from "../data/answers";
import { formatBytes } from "../format";
import type { Size } from "../parts/size";
import { type Band, type Bar, COUNTER_HEIGHT, placeOf, RULER_HEIGHT, rangeOf, rowOf } from "./layout";
import { rulerOf } from "./ruler";
import { DIMMED, Slivers } from "./slivers";

export interface BarStyle {
  colour(bar: Bar): string;
  /** The longest that fits is used. */
  labels(bar: Bar): string[];
  isDimmed(bar: Bar): boolean;
}

export interface Scene extends Size {
  bands: Band[];
  view: Range;
  scrollTop: number;
  style: BarStyle;
  /** Given if the ruler is to show shares of this, and not times. */
  shareOf?: number;
  range?: Range;
  selected?: Bar;
  hovered?: Bar;
}

type Context = CanvasRenderingContext2D;
type Ink = (name: string) => string;

const LABEL_PADDING = 5;
const LABEL_HEIGHT = 13;

function prepare(canvas: HTMLCanvasElement, { width, height }: Size): [Context, Ink] {
  const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== across || canvas.height !== down)
    Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d") as Context;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.textBaseline = "middle";
  const styles = getComputedStyle(canvas);
  return [context, (name) => styles.getPropertyValue(`--${name}`)];
}

export function paintChart(canvas: HTMLCanvasElement, scene: Scene): void {
  const [context, ink] = prepare(canvas, scene);
  const { width, height, view, bands } = scene;
  const xOf = (time: number) => ((time - view[0]) / (view[1] - view[0])) * width;
  const offset = RULER_HEIGHT - scene.scrollTop;
  const { ticks, labelOf } = rulerOf(scene);

  context.fillStyle = ink("line-soft");
  for (const tick of ticks) context.fillRect(Math.round(xOf(tick)), 0, 1, height);
  for (const band of bands) {
    const top = band.contentTop + offset;
    if (band.closed || top > height || band.bottom + offset < 0) continue;
    paintBars(context, ink, scene, band, top, xOf);
    if (band.counter) paintCounter(context, ink, band.counter, top, width, xOf);
  }
  for (const [bar, thickness] of [
    [scene.hovered, 1],
    [scene.selected, 2],
  ] as const) {
    const band = bar && bands.find(({ track, closed }) => track === bar.track && !closed);
    if (!bar || !band) continue;
    const [left, right] = rangeOf(bar).map((time) => Math.max(-4, Math.min(xOf(time), width + 4))) as [
      number,
      number,
    ];
    context.strokeStyle = ink("text");
    context.lineWidth = thickness;
    const y = band.contentTop + offset + rowOf(bar) * band.rowHeight;
    context.strokeRect(left + 0.5, y + 0.5, Math.max(right - left - 1.5, 2), band.rowHeight - 2);
  }

  context.fillStyle = ink("surface");
  context.fillRect(0, 0, width, RULER_HEIGHT);
  context.font = `11px ${ink("sans")}`;
  for (const tick of ticks) {
    context.fillStyle = ink("line");
    context.fillRect(Math.round(xOf(tick)), 6, 1, RULER_HEIGHT - 6);
    context.fillStyle = ink("muted");
    const [label, left] = [labelOf(tick), xOf(tick) + 5];
    // A label that is cut off would read as another time.
    if (left + context.measureText(label).width <= width) context.fillText(label, left, RULER_HEIGHT / 2 + 1);
  }
  context.fillStyle = ink("line");
  context.fillRect(0, RULER_HEIGHT - 1, width, 1);
  if (scene.range) paintWindow(context, ink, scene, xOf(scene.range[0]), xOf(scene.range[1]));
}

function paintBars(
  context: Context,
  ink: Ink,
  scene: Scene,
  { track, rowHeight }: Band,
  top: number,
  xOf: (time: number) => number,
) {
  if (!track) return;
  const { width, height, view, style } = scene;
  const textColour = ink("bar-text");
  const narrowest = track.events ? 2 : 1;
  context.font = `11px ${ink("mono")}`;
  const letterWidth = context.measureText("m").width;
  const slivers = new Slivers(width);
  const lastRow = Math.min(track.rows - 1, Math.floor((height - top) / rowHeight));
  for (let row = Math.max(0, Math.floor(-top / rowHeight)); row <= lastRow; row++) {
    const y = top + row * rowHeight;
    let paintedTo = -1;
    for (let place = placeOf(track, row, view[0]); track.row[place] === row; place++) {
      const left = Math.max(0, xOf(at(track.start, place)));
      if (left > width) break;
      const length = Math.min(width, xOf(at(track.end, place))) - left;
      if (length < 1 && left < paintedTo) continue;
      paintedTo = Math.floor(left + Math.max(length, 1));
      const bar = { track, place };
      if (length < 4) {
        const shown = Math.max(Math.round(length), narrowest);
        slivers.add(style.colour(bar), style.isDimmed(bar), Math.floor(left), y, shown);
        continue;
      }
      context.globalAlpha = style.isDimmed(bar) ? DIMMED : 1;
      context.fillStyle = style.colour(bar);
      context.beginPath();
      context.roundRect(left, y, length - 1, rowHeight - 1, 2);
      context.fill();
      const letters = Math.floor((length - 2 * LABEL_PADDING) / letterWidth);
      if (letters < 3 || rowHeight < LABEL_HEIGHT) continue;
      const labels = style.labels(bar);
      const label =
        labels.find((text) => text.length <= letters) ?? `${labels.at(-1)?.slice(0, letters - 1)}…`;
      context.globalAlpha = Math.min(1, context.globalAlpha * 2);
      context.fillStyle = textColour;
      context.fillText(label, left + LABEL_PADDING, y + rowHeight / 2, length - 2 * LABEL_PADDING);
    }
  }
  slivers.paint(context, rowHeight - 1);
}

function paintCounter(
  context: Context,
  ink: Ink,
  counter: Counter,
  top: number,
  width: number,
  xOf: (time: number) => number,
) {
  const floor = top + COUNTER_HEIGHT;
  const clamped = (time: number) => Math.max(-2, Math.min(xOf(time), width + 2));
  let y = floor;
  context.beginPath();
  counter.time_us.forEach((time, place) => {
    context.lineTo(clamped(time), y);
    y = floor - (at(counter.bytes, place) / (counter.peak || 1)) * (COUNTER_HEIGHT - 2);
    context.lineTo(clamped(time), y);
  });
  context.lineTo(width + 2, y);
  context.strokeStyle = ink("accent");
  context.lineWidth = 1.5;
  context.stroke();
  context.lineTo(width + 2, floor);
  context.fillStyle = ink("bar");
  context.fill();
  context.font = `11px ${ink("sans")}`;
  context.fillStyle = ink("muted");
  context.textAlign = "right";
  context.fillText(`peak ${formatBytes(counter.peak)}`, width - 8, floor - 10);
  context.textAlign = "left";
}

/** Veils all but the part from `left` to `right`. */
function paintWindow(context: Context, ink: Ink, { width, height }: Size, left: number, right: number) {
  const [from, to] = [left, right].map((x) => Math.max(-2, Math.min(x, width + 2))) as [number, number];
  context.fillStyle = ink("veil");
  context.fillRect(0, 0, Math.max(from, 0), height);
  context.fillRect(to, 0, width, height);
  context.fillStyle = ink("accent");
  for (const x of [from, to]) context.fillRect(x - 0.75, 0, 1.5, height);
  context.fillRect(from, 0, to - from, 3);
}

export interface MinimapScene extends Size {
  tracks: Track[];
  extent: number;
  style: BarStyle;
}

export const MINIMAP_ROWS = 24;

/** The bars, which stay as they are while the window over them moves. */
export function paintMinimapBars(scene: MinimapScene): HTMLCanvasElement {
  const canvas = document.createElement("canvas");
  const [context] = prepare(canvas, scene);
  const { width, height, extent, style } = scene;
  const slivers = new Slivers(width);
  const tracks = scene.tracks.filter((track) => !track.events);
  const rows = tracks.reduce((sum, track) => sum + Math.min(track.rows, MINIMAP_ROWS), 0);
  const rowHeight = Math.min(6, (height - 6) / rows);
  const scale = width / extent;
  let top = 3;
  for (const track of tracks) {
    for (let place = 0; (track.row[place] ?? MINIMAP_ROWS) < MINIMAP_ROWS; place++) {
      const left = Math.floor(at(track.start, place) * scale);
      const length = Math.max(1, Math.floor(at(track.end, place) * scale) - left);
      const bar = { track, place };
      slivers.add(
        style.colour(bar),
        style.isDimmed(bar),
        left,
        top + at(track.row, place) * rowHeight,
        length,
      );
    }
    top += Math.min(track.rows, MINIMAP_ROWS) * rowHeight;
  }
  slivers.paint(context, rowHeight);
  return canvas;
}

/** `shown` is the zoomed part, in pixels. */
export function paintMinimap(canvas: HTMLCanvasElement, size: Size, bars: HTMLCanvasElement, shown?: Range) {
  const [context, ink] = prepare(canvas, size);
  context.drawImage(bars, 0, 0, size.width, size.height);
  if (shown) paintWindow(context, ink, size, ...shown);
}
