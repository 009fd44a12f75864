/** What the flame graph and the timeline share: tracks of bars to zoom, pan, point at and pick. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Anchor, at, type ChartData, type Question, type Range } from "../data/answers";
import { formatBytes, formatDuration, formatShare } from "../format";
import { Prose, Unanswered } from "../parts/Explanation";
import { useFirstFocus } from "../parts/focus";
import { Icon, IconButton } from "../parts/Icon";
import { useSize } from "../parts/size";
import { runKey } from "../state/keys";
import { useAnswer } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { useChartKeys } from "./keyboard";
import { type Band, type Bar, heightOf, layOut, RULER_HEIGHT, rowsInView, TITLE_HEIGHT } from "./layout";
import { Minimap } from "./Minimap";
import { type BarStyle, paintChart } from "./paint";
import { type Pointed, usePointer } from "./pointer";
import type { Surface } from "./surface";
import { type Description, Tooltip } from "./Tooltip";
import { around, Viewport, type ZoomKeeper } from "./zoom";

const MINIMAP_PIXELS = 600;
// A little is fetched beyond each edge, so that panning shows no gap.
const FETCH_MARGIN = 0.2;
const HINT = "Drag to pan · Ctrl+scroll or w/s to zoom · Double-click a bar to fill the view";

export interface ChartProps {
  name: "flame" | "timeline";
  label: string;
  question: Question;
  /** For a chart that has drawn this. */
  zoomKeeper(drawn?: ChartData): ZoomKeeper;
  /** The bar that the zoom is tied to. */
  anchor?: Anchor;
  /** Takes out what the chart is not to show. */
  narrow?(data: ChartData): ChartData;
  style: BarStyle;
  describe(bar: Bar, within: ChartData): Description;
  /** Its widths are not times, so its ruler shows shares. */
  showsShares?: boolean;
  findSelected(data: ChartData): Bar | undefined;
  /** The track and row to scroll to, whenever `key` changes. */
  landmark?: { key: string; track: string; row: number };
  onPick(bar: Bar | undefined): void;
  /** The selected time, if this chart can select one. */
  range?: Range;
  onRange?(range: Range): void;
  /** What the search found. */
  found?: ComponentChildren;
  /** Stands in for a chart with no bars. */
  empty: ComponentChildren;
}

export function Chart(props: ChartProps) {
  const asked = useAnswer(props.name, {
    ...props.question,
    window: { start: 0, end: 0, pixels: MINIMAP_PIXELS },
  });
  const whole = useNarrowed(asked.data, props);
  if (!whole || asked.stale) return <Unanswered failure={asked.failure} />;
  const isEmpty = !whole.extent || (!whole.counters.length && whole.tracks.every(({ rows }) => !rows));
  return isEmpty ? props.empty : <LoadedChart {...props} whole={whole} />;
}

function useNarrowed(data: ChartData | undefined, { narrow }: Pick<ChartProps, "narrow">) {
  return useMemo(() => (data && narrow ? narrow(data) : data), [data, narrow]);
}

function LoadedChart({ whole, style, describe, landmark, ...props }: ChartProps & { whole: ChartData }) {
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  const { closedTracks = [] } = route.value;

  // As the route has it. The collector moves this window along with its anchor.
  const [start, end] = around(new Viewport(props.zoomKeeper(), whole.extent).view, FETCH_MARGIN);
  const rows = rowsInView(layOut(whole, closedTracks), scrollTop, size.height);
  const pixels = Math.round(size.width * (1 + 2 * FETCH_MARGIN));
  const detail = useAnswer(
    props.name,
    pixels ? { ...props.question, window: { start, end, pixels, rows, anchor: props.anchor } } : undefined,
  );
  const data = useNarrowed(detail.data, props) ?? whole;
  const viewport = new Viewport(props.zoomKeeper(data), data.extent);
  const { view } = viewport;
  const bands = useMemo(() => layOut(data, closedTracks), [data, closedTracks.join("\n")]);
  const selected = props.findSelected(data);

  const scrollTo = (top: number) => scroller.current?.scrollTo({ top });
  const revealRow = (track: string, row: number) => {
    const band = bands.find(({ id }) => id === track);
    if (!band || !scroller.current) return;
    const y = band.contentTop + row * band.rowHeight;
    const { scrollTop: top, clientHeight } = scroller.current;
    const room = clientHeight - RULER_HEIGHT;
    if (y < top || y + band.rowHeight > top + room) scrollTo(y - room / 2);
  };
  const { onPick, onRange } = props;
  const surface: Surface = {
    ...size,
    viewport,
    bands,
    scrollTop,
    scrollTo,
    revealRow,
    selected,
    onPick,
    onRange,
  };
  const { pointed, draftRange, cursor, handlers } = usePointer(surface);
  const { zoomIn, zoomOut, whileFocused } = useChartKeys(surface);
  useFirstFocus(scroller);
  useLayoutEffect(() => landmark && revealRow(landmark.track, landmark.row), [landmark?.key]);

  const range = draftRange ?? props.range;
  const hovered = pointed?.bar;
  const shareOf = props.showsShares ? data.extent : undefined;
  useLayoutEffect(() => {
    const scene = { ...size, bands, view, scrollTop, style, shareOf, range, selected, hovered };
    if (canvas.current && size.width) paintChart(canvas.current, scene);
  }, [size, bands, ...view, scrollTop, style, range, ...identify(selected), ...identify(hovered)]);

  const tip = hovered ? describe(hovered, data) : pointed && describeReading(pointed);
  const spoken = selected && describe(selected, data);
  return (
    <>
      <Minimap data={whole} zoom={viewport.zoom} style={style} onZoom={(to) => viewport.show(to)} />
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
        onKeyDown={(event) => event.target === scroller.current && runKey(whileFocused, event)}
      >
        <div class="chart-content" style={{ height: `${Math.max(heightOf(bands), size.height)}px` }}>
          <canvas
            ref={canvas}
            style={{ width: `${size.width}px`, height: `${size.height}px`, cursor }}
            {...handlers}
          />
          {bands.map((band) => band.label && <TrackTitle key={band.id} band={band} scrollTop={scrollTop} />)}
        </div>
      </div>
      {pointed && tip && <Tooltip x={pointed.event.clientX} y={pointed.event.clientY} {...tip} />}
      <p class="for-readers" role="status">
        {spoken && `${spoken.title}. ${spoken.figures.map((figure) => figure.join(" ")).join(", ")}`}
      </p>
      <div class="status-line">
        <span class={data.note ? "note" : "clipped"}>
          <Prose text={data.note || HINT} />
        </span>
        {props.found}
        <span class="zoom-controls">
          <span title="The width of the view">
            {shareOf ? formatShare(view[1] - view[0], shareOf) : formatDuration(view[1] - view[0])}
          </span>
          <IconButton icon="minus" label="Zoom out" onClick={zoomOut} />
          <IconButton icon="plus" label="Zoom in" onClick={zoomIn} />
          <button type="button" class="link" onClick={() => viewport.show()}>
            Fit
          </button>
        </span>
      </div>
    </>
  );
}

const identify = (bar?: Bar) => [bar?.track, bar?.place];

function describeReading({ counter, time }: Pointed): Description | undefined {
  const reading = counter?.time_us.findLastIndex((taken) => taken <= time) ?? -1;
  if (!counter || reading < 0) return undefined;
  return { title: counter.label, figures: [["Size", formatBytes(at(counter.bytes, reading))]] };
}

/** Stays in view for as long as its track does. */
function TrackTitle({
  band: { id, label, top, bottom, closed },
  scrollTop,
}: {
  band: Band;
  scrollTop: number;
}) {
  if (bottom - TITLE_HEIGHT < scrollTop) return null;
  const others = route.value.closedTracks?.filter((other) => other !== id) ?? [];
  return (
    <button
      type="button"
      class="track-title"
      aria-expanded={!closed}
      style={{ top: `${RULER_HEIGHT + Math.max(top, scrollTop)}px` }}
      onClick={() => adjust({ closedTracks: closed ? others : [...others, id] })}
    >
      <Icon name="chevron" />
      {label}
    </button>
  );
}
