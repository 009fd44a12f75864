/** What the flame graph and the timeline share: tracks of bars to zoom, pan, point at and pick. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { at, type ChartData, type Question, type Range } from "../data/answers";
import { formatBytes, formatDuration } from "../format";
import { Prose, Unanswered } from "../parts/Explanation";
import { Icon, IconButton } from "../parts/Icon";
import { useSize } from "../parts/size";
import { useAnswer } from "../profile/context";
import { runKey, useShortcuts } from "../state/keys";
import { adjust, route } from "../state/route";
import { isDark } from "../state/theme";
import { followDrag } from "./drag";
import {
  BAR_HEIGHT,
  type Bar,
  barNear,
  layOut,
  neighbour,
  RULER_HEIGHT,
  rangeOf,
  rowOf,
  rowsInView,
  widestBar,
} from "./layout";
import { Minimap } from "./Minimap";
import { type BarStyle, paintChart } from "./paint";
import { type Description, Tooltip } from "./Tooltip";
import { around, scaled, shifted, within } from "./zoom";

const MINIMAP_PIXELS = 600;
// A little is fetched beyond each edge, so that panning shows no gap.
const FETCH_MARGIN = 0.2;
const POINTER_REACH = 3;
const ZOOM_STEP = 1.6;

export interface ChartProps {
  name: "flame" | "timeline";
  label: string;
  question: Question;
  zoomField: "zoom" | "flameZoom";
  style: BarStyle;
  describe(bar: Bar): Description;
  findSelected(data: ChartData): Bar | undefined;
  /** The track and row to scroll to, whenever `key` changes. */
  landmark?: { key: string; track: string; row: number };
  onPick(bar: Bar | undefined): void;
  /** The selected time, if this chart can select one. */
  range?: Range;
  onRange?(range: Range): void;
  /** Stands in for a chart with no bars. */
  empty: ComponentChildren;
  legend?: ComponentChildren;
}

export function Chart(props: ChartProps) {
  const asked = useAnswer(props.name, {
    ...props.question,
    window: { start: 0, end: 0, pixels: MINIMAP_PIXELS },
  });
  const whole = asked.data;
  if (!whole || asked.stale) return <Unanswered failure={asked.failure} />;
  const isEmpty = !whole.extent || (!whole.counters.length && whole.tracks.every(({ rows }) => !rows));
  return isEmpty ? props.empty : <LoadedChart {...props} whole={whole} />;
}

function LoadedChart({
  whole,
  zoomField,
  style,
  describe,
  onPick,
  onRange,
  ...props
}: ChartProps & { whole: ChartData }) {
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  const [pointer, setPointer] = useState<PointerEvent>();
  const [draftRange, setDraftRange] = useState<Range>();

  const { closedTracks = [] } = route.value;
  const zoomNow = () => {
    const chosen = route.value[zoomField];
    return chosen && within(whole.extent, chosen);
  };
  const viewNow = (): Range => zoomNow() ?? [0, whole.extent];
  const view = viewNow();
  const zoomTo = (range: Range) => adjust({ [zoomField]: within(whole.extent, range) });

  const [start, end] = around(view, FETCH_MARGIN);
  const rows = rowsInView(layOut(whole, closedTracks), scrollTop, size.height);
  const pixels = Math.round(size.width * (1 + 2 * FETCH_MARGIN));
  const detail = useAnswer(
    props.name,
    pixels ? { ...props.question, window: { start, end, pixels, rows } } : undefined,
  );
  const data = detail.data ?? whole;
  const bands = useMemo(() => layOut(data, closedTracks), [data, closedTracks.join("\n")]);
  const selected = props.findSelected(data);

  const timePerPixel = (view[1] - view[0]) / (size.width || 1);
  const pointAt = ({ offsetX, offsetY }: MouseEvent) => {
    const time = view[0] + offsetX * timePerPixel;
    const y = offsetY - RULER_HEIGHT + scrollTop;
    const band =
      offsetY > RULER_HEIGHT
        ? bands.find(({ contentTop, bottom }) => y >= contentTop && y < bottom)
        : undefined;
    const row = Math.floor((y - (band?.contentTop ?? 0)) / BAR_HEIGHT);
    return {
      time,
      counter: band?.counter,
      bar: band?.track && barNear(band.track, row, time, POINTER_REACH * timePerPixel),
    };
  };
  const pointed = pointer && pointAt(pointer);
  const reading = pointed?.counter?.time_us.findLastIndex((time) => time <= pointed.time) ?? -1;
  const tip: Description | undefined = pointed?.bar
    ? describe(pointed.bar)
    : pointed?.counter && reading >= 0
      ? { title: pointed.counter.label, figures: [["Size", formatBytes(at(pointed.counter.bytes, reading))]] }
      : undefined;

  const range = draftRange ?? props.range;
  useLayoutEffect(() => {
    if (!canvas.current || !size.width) return;
    paintChart(canvas.current, {
      ...size,
      bands,
      view,
      scrollTop,
      style,
      range,
      selected,
      hovered: pointed?.bar,
    });
  }, [
    size,
    bands,
    ...view,
    scrollTop,
    style,
    range,
    selected?.track,
    selected?.place,
    pointed?.bar?.track,
    pointed?.bar?.place,
    isDark.value,
  ]);

  const revealRow = (track: string, row: number) => {
    const band = bands.find(({ id }) => id === track);
    const element = scroller.current;
    if (!band || !element) return;
    const y = band.contentTop + row * BAR_HEIGHT;
    const room = element.clientHeight - RULER_HEIGHT;
    if (y < element.scrollTop || y + BAR_HEIGHT > element.scrollTop + room) element.scrollTop = y - room / 2;
  };
  useLayoutEffect(
    () => props.landmark && revealRow(props.landmark.track, props.landmark.row),
    [props.landmark?.key],
  );
  useLayoutEffect(() => {
    if (!document.activeElement?.matches("input, select")) scroller.current?.focus({ preventScroll: true });
  }, []);

  const press = (event: PointerEvent) => {
    const { time, bar } = pointAt(event);
    const upTo = (dx: number) =>
      [time, time + dx * timePerPixel]
        .map((t) => Math.round(Math.max(0, Math.min(t, whole.extent))))
        .sort((a, b) => a - b) as [number, number];
    const selecting = onRange && (event.shiftKey || event.offsetY <= RULER_HEIGHT);
    followDrag(event, {
      move(dx, dy) {
        if (selecting) return setDraftRange(upTo(dx));
        zoomTo(shifted(view, -dx / size.width));
        scroller.current?.scrollTo({ top: scrollTop - dy });
      },
      drop(dx) {
        setDraftRange(undefined);
        if (selecting) onRange(upTo(dx));
      },
      // Opening the panel moves the bars, so a double click zooms to what the first click picked.
      click: () => {
        const last = lastClick.current;
        const isDouble =
          last &&
          event.timeStamp - last.time < DOUBLE_CLICK_MS &&
          Math.abs(event.clientX - last.x) + Math.abs(event.clientY - last.y) < 6;
        lastClick.current = {
          time: event.timeStamp,
          x: event.clientX,
          y: event.clientY,
          range: bar && rangeOf(bar),
        };
        if (isDouble) zoomTo(last.range ? around(last.range, 0.02) : [0, whole.extent]);
        else onPick(bar);
      },
    });
  };
  const lastClick = useRef<{ time: number; x: number; y: number; range?: Range } | undefined>(undefined);

  const contentHeight = RULER_HEIGHT + (bands.at(-1)?.bottom ?? 0);
  const wheel = (event: WheelEvent) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : BAR_HEIGHT;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      zoomTo(shifted(viewNow(), ((event.deltaX || event.deltaY) * unit) / size.width));
    } else if (event.ctrlKey || event.metaKey || contentHeight <= size.height) {
      // A pinch sends many small steps, and a wheel a few large ones.
      const amount = Math.max(-40, Math.min(event.deltaY * unit, 40));
      zoomTo(scaled(viewNow(), Math.exp(amount / 100), event.offsetX / size.width));
    } else {
      return;
    }
    event.preventDefault();
  };

  const step = ({ key }: KeyboardEvent) => {
    const entries = bands.map(({ track, closed }) =>
      track && !closed && !track.events ? widestBar(track, 0, view) : undefined,
    );
    const next = selected ? neighbour(bands, selected, key) : entries.find(Boolean);
    if (!next) return;
    onPick(next);
    revealRow(next.track.id, rowOf(next));
    const [from, to] = rangeOf(next);
    if (to < view[0] || from > view[1]) zoomTo(shifted(view, (from - view[0]) / (view[1] - view[0]) - 0.5));
  };
  const zoomBy = (factor: number) => {
    const [from, to] = viewNow();
    const middle = selected ? (rangeOf(selected)[0] + rangeOf(selected)[1]) / 2 : Number.NaN;
    zoomTo(scaled([from, to], factor, middle > from && middle < to ? (middle - from) / (to - from) : 0.5));
  };
  const zoomIn = () => zoomBy(1 / ZOOM_STEP);
  const zoomOut = () => zoomBy(ZOOM_STEP);
  const fit = () => zoomTo([0, whole.extent]);
  useShortcuts({
    w: zoomIn,
    "+": zoomIn,
    "=": zoomIn,
    s: zoomOut,
    "-": zoomOut,
    a: () => zoomTo(shifted(viewNow(), -0.2)),
    d: () => zoomTo(shifted(viewNow(), 0.2)),
    0: fit,
    m: onRange && (() => onRange([Math.round(view[0]), Math.round(view[1])])),
  });
  const keys = {
    ArrowUp: step,
    ArrowDown: step,
    ArrowLeft: step,
    ArrowRight: step,
    Enter: () => selected && zoomTo(around(rangeOf(selected), 0.02)),
  };
  const spoken = selected && describe(selected);

  return (
    <>
      <Minimap data={whole} zoom={zoomNow()} style={style} onZoom={zoomTo} />
      <div
        ref={scroller}
        class="chart"
        role="application"
        aria-label={`${props.label}. Arrow keys select a bar, w and s zoom, a and d pan.`}
        aria-busy={detail.stale}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes the arrow keys
        tabIndex={0}
        data-main-view
        onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
        onKeyDown={(event) => event.target === scroller.current && runKey(keys, event)}
      >
        <div class="chart-content" style={{ height: `${Math.max(contentHeight, size.height)}px` }}>
          <canvas
            ref={canvas}
            style={{
              width: `${size.width}px`,
              height: `${size.height}px`,
              cursor:
                onRange && pointer && pointer.offsetY <= RULER_HEIGHT
                  ? "col-resize"
                  : pointed?.bar
                    ? "pointer"
                    : "grab",
            }}
            onPointerDown={press}
            onPointerMove={(event) => setPointer(event.buttons ? undefined : event)}
            onPointerLeave={() => setPointer(undefined)}
            onWheel={wheel}
          />
          {bands.map(
            ({ id, label, top, closed }) =>
              label &&
              top >= scrollTop - 4 && (
                <button
                  key={id}
                  type="button"
                  class="track-title"
                  aria-expanded={!closed}
                  style={{ top: `${RULER_HEIGHT + top}px` }}
                  onClick={() =>
                    adjust({
                      closedTracks: closed
                        ? closedTracks.filter((other) => other !== id)
                        : [...closedTracks, id],
                    })
                  }
                >
                  <Icon name="chevron" />
                  {label}
                </button>
              ),
          )}
        </div>
      </div>
      {pointer && tip && <Tooltip x={pointer.clientX} y={pointer.clientY} {...tip} />}
      <p class="for-readers" role="status">
        {spoken && `${spoken.title}. ${spoken.figures.map((figure) => figure.join(" ")).join(", ")}`}
      </p>
      <div class="status-line">
        <span class={data.note ? "note" : "clipped"}>
          <Prose
            text={
              data.note || "Drag to pan · Ctrl+scroll or w/s to zoom · Double-click a bar to fill the view"
            }
          />
        </span>
        {props.legend}
        <span class="zoom-controls">
          <output aria-label="Time on screen">{formatDuration(view[1] - view[0])}</output>
          <IconButton icon="minus" label="Zoom out" onClick={zoomOut} />
          <IconButton icon="plus" label="Zoom in" onClick={zoomIn} />
          <button type="button" class="link" onClick={fit}>
            Fit
          </button>
        </span>
      </div>
    </>
  );
}

const DOUBLE_CLICK_MS = 400;
