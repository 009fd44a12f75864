import { barId } from "../chart/TimelineView";
import { around } from "../chart/zoom";
import { at, columnOf, type Figure, isRough, type Neighbours } from "../data/answers";
import { NEEDS_COLLECTOR } from "../data/exported";
import type { FunctionInfo } from "../data/function_table";
import { legend, runtimeOf } from "../data/legend";
import { metricOf, type ShownMetric } from "../data/metric";
import { FORMAT_OF_UNIT, formatCalls, formatCount, formatDuration, formatMoment } from "../format";
import { Prose } from "../parts/Explanation";
import { FunctionName, Swatch } from "../parts/FunctionName";
import { IconButton } from "../parts/Icon";
import { LongRanking, Ranking } from "../parts/Ranking";
import { useShortcuts } from "../state/keys";
import { useAnswer, useProfile } from "../state/open_profile";
import { adjust, navigate, route } from "../state/route";
import { addStep, canScope, choosing, focusStep, scopeOf, stepsWith } from "../state/scope";
import { nameOrigin } from "./name_origin";
import { Part } from "./Part";
import { Source } from "./Source";
import { SourceChange } from "./SourceChange";

const NEIGHBOURS_SHOWN = 6;

export function FunctionPanel({ id }: { id: number }) {
  const { functions, status } = useProfile();
  const info = functions.get(id);
  const asked = useAnswer("neighbours", { ...scopeOf(route.value), function: id });
  const { data } = asked;
  const metric = metricOf(asked.question);
  const figure = (name: Figure) => at(data?.totals[name], id);
  const time = (name: "self_us" | "total_us", per = 1) =>
    metric.format(figure(name) / per, isRough(data?.totals, name, id));
  const charged = at(data?.charged_us, id);
  const figures = [
    ["Calls", info.sampled ? "Unknown" : formatCalls(figure("calls"), data?.is_lower_bound)],
    [metric.unit === "time" ? "Total" : `Total ${metric.name}`, time("total_us")],
    ["Own", time("self_us")],
    ...(charged > figure("self_us")
      ? [
          [
            "With libraries",
            metric.format(charged, metric.unit !== "time" && isRough(data?.totals, "total_us", id)),
          ],
        ]
      : []),
    ["Mean", figure("calls") && !data?.is_lower_bound ? time("total_us", figure("calls")) : "–"],
    ...(figure("resumes") ? [["Resumes", formatCount(figure("resumes"))]] : []),
    ...legend.value.counters.flatMap((counter) => {
      const column = data && columnOf(data.totals, counter);
      if (!column || counter.name === metric.counter) return [];
      const mark = at(data.totals.estimates[counter.name], id) ? "~" : "";
      return [[counter.title, mark + FORMAT_OF_UNIT[counter.unit](at(column, id))]];
    }),
  ];
  return (
    <aside class="panel" aria-label="Function" aria-busy={asked.stale}>
      <div class="panel-heading">
        <h2>{info.name}</h2>
        <IconButton icon="close" label="Close the panel" onClick={() => adjust({ function: undefined })} />
        <p class="muted">
          <Swatch of={info} />
          {[
            runtimeOf(info.runtime).title,
            info.library && "library",
            info.sampled && "sampled",
            status.base ? "after, over all paths" : "over all call paths",
          ]
            .filter(Boolean)
            .join(" · ")}
        </p>
      </div>
      <dl class="panel-figures">
        {figures.map(([title, value]) => (
          <div key={title}>
            <dt>{title}</dt>
            <dd>{data ? value : "–"}</dd>
          </div>
        ))}
      </dl>
      <Actions info={info} />
      {status.base && <SourceChange id={id} />}
      <Part title="Source" hint={info.file + (info.file && info.line ? `:${info.line}` : "")}>
        <Source info={info} />
      </Part>
      {data && (
        <Edges
          key={`callers ${id}`}
          title="Callers"
          id={id}
          end="caller"
          metric={metric}
          data={data}
          pending={asked.stale}
        />
      )}
      {data && (
        <Edges
          key={`callees ${id}`}
          title="Callees"
          id={id}
          end="callee"
          metric={metric}
          data={data}
          pending={asked.stale}
        />
      )}
      {!status.base && !info.sampled && <SlowestCalls id={id} />}
      <Part title="Name">
        <p class="muted">
          <Prose text={nameOrigin(info)} />
        </p>
      </Part>
    </aside>
  );
}

function Actions({ info }: { info: FunctionInfo }) {
  const { tab } = route.value;
  const actions = [
    ["f", "Focus", focusStep(route.value), "Show only this and what it calls"],
    ["x", "Hide", `hide:${info.id}`, "Count its time as its caller’s"],
    ["X", "Hide namespace", `hide-namespace:${info.namespace}`, `Hide everything in ${info.namespace}`],
  ] as const;
  // Only the tree and the flame graph show call paths.
  const apply = (step: string) =>
    addStep(step, {
      ...(step.startsWith("hide") && { function: undefined }),
      ...(tab !== "flame" && { tab: "tree" }),
    });
  useShortcuts(Object.fromEntries(actions.map(([key, , step]) => [key, () => apply(step)])));
  return (
    <div class="panel-actions">
      {actions.map(([key, label, step, hint]) => {
        const possible = canScope({ steps: stepsWith(step) });
        return (
          <button
            key={key}
            type="button"
            class="button"
            disabled={!possible}
            title={possible ? `${hint} (${key})` : NEEDS_COLLECTOR}
            onClick={() => apply(step)}
          >
            {label}
          </button>
        );
      })}
    </div>
  );
}

interface EdgesProps {
  title: string;
  id: number;
  /** The end of each edge that is listed. */
  end: "caller" | "callee";
  metric: ShownMetric;
  data: Neighbours;
  pending: boolean;
}

function Edges({ title, id, end, metric, data: { edges, totals, is_lower_bound }, pending }: EdgesProps) {
  const { functions } = useProfile();
  const isEstimate = (callee: number) => metric.unit !== "time" && isRough(totals, "total_us", callee);
  const own = edges[end === "caller" ? "callee" : "caller"];
  const found = pending ? [] : [...own.keys()].filter((edge) => own[edge] === id);
  found.sort(
    (a, b) => at(edges.total_us, b) - at(edges.total_us, a) || at(edges.calls, b) - at(edges.calls, a),
  );
  return (
    <Part title={title}>
      {!found.length && <p class="muted">{pending ? "…" : "None that were recorded."}</p>}
      <LongRanking
        first={NEIGHBOURS_SHOWN}
        items={found.map((edge) => {
          const other = at(edges[end], edge);
          return {
            label:
              other < 0 ? (
                <span class="clipped">No recorded caller</span>
              ) : (
                <FunctionName info={functions.get(other)} />
              ),
            share: at(edges.total_us, edge) / at(totals.total_us, id),
            detail: [id, other].some((each) => functions.get(each).sampled)
              ? ""
              : `${formatCalls(at(edges.calls, edge), is_lower_bound)}×`,
            figure: metric.format(at(edges.total_us, edge), isEstimate(at(edges.callee, edge))),
            onClick: other < 0 ? undefined : () => navigate({ ...choosing(other), bar: undefined }),
          };
        })}
      />
    </Part>
  );
}

function SlowestCalls({ id }: { id: number }) {
  const { threads } = useProfile().status;
  const { data, stale } = useAnswer("slowest", { ...scopeOf(route.value), function: id });
  const places =
    data && !stale ? [...data.function.keys()].filter((place) => data.function[place] === id) : [];
  const calls = places.map((place) => {
    const [start, end, onThread] = [at(data?.start, place), at(data?.end, place), at(data?.thread, place)];
    return { start, end, onThread, bar: barId(`thread-${onThread}`, at(data?.row, place), start) };
  });
  const longest = Math.max(...calls.map(({ start, end }) => end - start));
  return (
    <Part title="Slowest calls" hint={calls.length ? "In real time. Pick one to see it on the timeline" : ""}>
      {!calls.length && <p class="muted">{stale ? "…" : "No call was long enough for the timeline."}</p>}
      <Ranking
        items={calls.map(({ start, end, onThread, bar }) => ({
          label: `at ${formatMoment(start, 1000)}`,
          share: (end - start) / longest,
          detail: threads.length > 1 ? threads[onThread]?.name : undefined,
          figure: formatDuration(end - start),
          onClick: () =>
            navigate({ tab: "timeline", zoom: around([start, end], 0.25), bar, closedTracks: undefined }),
        }))}
      />
    </Part>
  );
}
