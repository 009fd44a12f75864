import { useCallback } from "preact/hooks";
import { at, type ChartData, type Scope, type Status } from "../data/answers";
import { Failure } from "../data/collector";
import { NEEDS_COLLECTOR } from "../data/exported";
import { eventKindOf } from "../data/legend";
import { formatDuration, formatMoment } from "../format";
import { reportProblem } from "../parts/Alerts";
import { Explanation } from "../parts/Explanation";
import type { Route } from "../state/link";
import { useProfile } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { ALL_TIME, canScope, changeScope, NO_SELECTION } from "../state/scope";
import { Chart } from "./Chart";
import { useCallStyle } from "./call_style";
import { FoundInTimeline } from "./Found";
import { type Bar, placeOf, rangeOf, rowOf } from "./layout";
import type { Description } from "./Tooltip";
import { ALL_OF_IT, timeZoom } from "./zoom";

const DETAILS_SHOWN = 6;

/** Names a bar in the URL. */
export const barId = (track: string, row: number, start: number): string => `${track}_${row}_${start}`;

function narrowTo(time: Scope, change: Route = {}): void {
  if (canScope({ ...ALL_TIME, ...time })) changeScope({ ...ALL_TIME, ...time, ...change });
  else reportProblem(new Failure("not-exported", `The file has no tree for that time. ${NEEDS_COLLECTOR}`));
}

function pick(bar: Bar | undefined, { sections }: Status): void {
  const event = bar?.track.events?.[bar.place];
  const change = {
    ...NO_SELECTION,
    bar: bar && barId(bar.track.id, rowOf(bar), rangeOf(bar)[0]),
    function: bar?.track.function?.[bar.place],
  };
  if (!bar || !event || !eventKindOf(event.kind).is_section) {
    adjust(change);
    return;
  }
  const range = rangeOf(bar);
  const runs = sections.find(({ name }) => name === event.name)?.ranges ?? [];
  const occurrence = runs.findIndex(([start, end]) => start === range[0] && end === range[1]) + 1;
  // What is on screen stays where it is.
  const zoom = route.value.zoom ?? ALL_OF_IT;
  narrowTo(occurrence ? { section: event.name, occurrence } : { range }, { ...change, zoom });
}

export function TimelineView() {
  const { functions, status, scope } = useProfile();
  const { bar: chosen, range, section, thread } = route.value;
  const span = (section !== undefined && scope?.span) || undefined;
  const onThread = useCallback(
    (data: ChartData) => ({
      ...data,
      tracks: data.tracks.filter((track) => (track.thread ?? thread) === thread),
    }),
    [thread],
  );
  const [trackId = "", row = "", start = ""] = chosen?.split("_") ?? [];

  const findSelected = ({ tracks }: ChartData) => {
    const track = tracks.find(({ id }) => id === trackId);
    if (!track) return undefined;
    // The bar before may end just where this one starts.
    const first = placeOf(track, Number(row), Number(start));
    const place = [first, first + 1].find(
      (at) => barId(trackId, track.row[at] ?? -1, track.start[at] ?? -1) === chosen,
    );
    return place === undefined ? undefined : { track, place };
  };
  const describe = (bar: Bar): Description => {
    const [from, to] = rangeOf(bar);
    const figures: Description["figures"] = [
      ["Duration", formatDuration(to - from)],
      ["Start", formatMoment(from, Math.min(1000, to - from || 1000))],
    ];
    const event = bar.track.events?.[bar.place];
    if (event) {
      return {
        title: event.name || event.kind,
        figures: [["Kind", event.kind], ...figures, ...event.detail.slice(0, DETAILS_SHOWN)],
        footer: eventKindOf(event.kind).is_section && "Click to narrow the other views to it",
      };
    }
    const { name, file, line, sampled } = functions.get(at(bar.track.function, bar.place));
    return {
      title: sampled ? `${name} (sampled)` : name,
      figures,
      footer: file + (file && line ? `:${line}` : ""),
    };
  };

  return (
    <Chart
      name="timeline"
      label="Timeline"
      question={{}}
      zoomKeeper={() => timeZoom(span)}
      narrow={thread === undefined ? undefined : onThread}
      found={<FoundInTimeline />}
      style={useCallStyle()}
      describe={describe}
      findSelected={findSelected}
      landmark={chosen === undefined ? undefined : { key: chosen, track: trackId, row: Number(row) }}
      onPick={(bar) => pick(bar, status)}
      range={range ?? span}
      onRange={(dragged) => narrowTo({ range: dragged })}
      empty={
        <Explanation title="The timeline is empty">
          <p>
            No call lasted long enough to be on it. Record with <code>--min-duration 0</code> to see every
            call.
          </p>
        </Explanation>
      }
    />
  );
}
