/** Animation frames: their times, the slow ones with their causes, and one against a usual frame. */

import { canAnswer } from "../data/exported";
import type { Frames, PathFigures, PickedFrame, SlowFrame } from "../data/table_rows";
import { counted, formatCount, formatDuration, formatTime, UNKNOWN_CALLS } from "../format";
import { Card } from "../parts/Card";
import { Unanswered } from "../parts/Explanation";
import { FunctionName, SampledBadge } from "../parts/FunctionName";
import { LongRanking } from "../parts/Ranking";
import { Tiles } from "../parts/Tiles";
import { useAnswer, useProfile } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { ALL_TIME, canScope, showTime } from "../state/scope";
import { FrameStrip } from "./FrameStrip";

export const FRAME = "frame";
const LISTED_AT_FIRST = 10;
const PATH_ENDS = 3;
const MAX_INDENT = 16;

const runOf = (occurrence: number) => ({ section: FRAME, occurrence });
const pick = (frame: number) => canAnswer("frame", runOf(frame)) && adjust({ frame });

export function FramesView() {
  const { frame } = route.value;
  const { data, failure } = useAnswer("frames", {});
  const picked = useAnswer("frame", frame === undefined ? {} : runOf(frame));
  if (!data) return <Unanswered failure={failure} />;
  return (
    <div class="scrolling">
      <div class="overview">
        <Tiles
          tiles={[
            ["Frames", formatCount(data.count)],
            ["Median", formatDuration(data.median_us)],
            ["p95", formatDuration(data.p95_us)],
            ["Worst", formatDuration(data.worst_us)],
            [`Over ${formatDuration(data.budget_us)}`, formatCount(data.over_budget)],
          ]}
        />
        <div class="wide">
          <Card
            title="Frame times"
            hint="Of the requestAnimationFrame callbacks, with the probes’ cost. Pick one"
          >
            <FrameStrip frames={data} picked={frame ?? picked.data?.occurrence ?? 1} onPick={pick} />
          </Card>
        </div>
        <SlowFrames frames={data} />
        <div aria-busy={picked.stale}>
          {picked.data ? <AgainstUsual frame={picked.data} /> : <Unanswered failure={picked.failure} />}
        </div>
      </div>
    </div>
  );
}

function Cause({ of: { cause } }: { of: SlowFrame }) {
  const { functions } = useProfile();
  const names = cause.map((id) => functions.get(id).shortName);
  const isSampled = cause.slice(-1).some((id) => functions.get(id).sampled);
  return (
    <>
      <span class="clipped">{names.slice(-PATH_ENDS).join(" › ") || "no recorded function"}</span>
      {isSampled && <SampledBadge />}
    </>
  );
}

function SlowFrames({ frames: { slowest, over_budget, worst_us } }: { frames: Frames }) {
  const items = slowest.map((frame) => ({
    label: <Cause of={frame} />,
    share: frame.duration_us / worst_us,
    detail: `frame ${formatCount(frame.occurrence)}`,
    figure: formatDuration(frame.duration_us),
    onClick: () => pick(frame.occurrence),
  }));
  const which = over_budget > slowest.length ? `The slowest ${slowest.length}, and w` : "W";
  return (
    <Card title="Frames over budget" hint={items.length ? `${which}here each spent its extra time` : ""}>
      {items.length ? (
        <LongRanking items={items} first={LISTED_AT_FIRST} />
      ) : (
        <p class="muted">There are none.</p>
      )}
    </Card>
  );
}

function AgainstUsual({ frame }: { frame: PickedFrame }) {
  const { functions } = useProfile();
  const { occurrence, duration_us, usual_us, probe_us, rows, left_out } = frame;
  const calls = (id: number, figures: { calls: number }) =>
    functions.get(id).sampled ? UNKNOWN_CALLS : formatCount(figures.calls);
  const time = ({ total_us, is_rough }: PathFigures) => formatTime(total_us, is_rough);
  return (
    <Card
      title={`Frame ${formatCount(occurrence)} against a usual frame`}
      hint={`${formatDuration(duration_us)} against ${formatDuration(usual_us)}`}
    >
      <table class="table frame-paths" aria-label="Call paths">
        <thead>
          <tr>
            <th>Function</th>
            {["Total", "Usual", "Calls", "Usual"].map((title, place) => (
              <th key={place} class="figure">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ function: id, depth, picked, usual }, place) => (
            <tr key={place}>
              <td style={{ "--depth": Math.min(depth, MAX_INDENT) }}>
                <FunctionName info={functions.get(id)} />
              </td>
              <td class="figure">{time(picked)}</td>
              <td class="figure muted">{time(usual)}</td>
              <td class="figure">{calls(id, picked)}</td>
              <td class="figure muted">{calls(id, usual)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="card-note muted">
        {probe_us > 0 &&
          `The probes took ${formatDuration(probe_us)} of this frame, and are not in these rows. `}
        {left_out > 0 && `Left out: ${counted(left_out, "smaller call path")}. `}A usual frame is the mean of
        those nearest the median.{" "}
        {canScope({ ...ALL_TIME, ...runOf(occurrence) }) && (
          <button type="button" class="link" onClick={() => showTime(runOf(occurrence))}>
            See its call tree
          </button>
        )}
      </p>
    </Card>
  );
}
