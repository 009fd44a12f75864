import { useState } from "preact/hooks";
import type { Run } from "../data/collector";
import { counted, formatDate, formatUrl } from "../format";
import { runKey } from "../state/keys";
import { linkTo } from "../state/link";
import { FIGURES, type RunFigure } from "./runs";

const APPS_AT_FIRST = 3;
const WIDEST_BAR = 16;
const BAR_FILL = 0.85;

/** How the finished runs of each app have developed. `runs` come newest first. */
export function Trends({ runs }: { runs: Run[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const finished = runs.filter(({ state }) => state === "complete");
  const apps = [...Map.groupBy(finished, (run) => run.series[0])].filter(([, series]) => series.length > 1);
  if (!apps.length) return null;
  return (
    <section class="card trends" aria-label="Trends">
      {(showsAll ? apps : apps.slice(0, APPS_AT_FIRST)).map(([app, series]) => (
        <div class="trend-row" key={app}>
          <div class="trend-app">
            <h2 title={app}>{formatUrl(app)}</h2>
            <p>{counted(series.length, "run")}</p>
          </div>
          {FIGURES.map(
            (figure) =>
              figure.hasTrend && <Trend key={figure.name} figure={figure} runs={series.toReversed()} />,
          )}
        </div>
      ))}
      {apps.length > APPS_AT_FIRST && (
        <button type="button" class="button more" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer apps" : `Show all ${counted(apps.length, "app")}`}
        </button>
      )}
    </section>
  );
}

/** A bar for every run, oldest first. They are one path, as there can be thousands. */
function Trend({ figure: { title, read, format }, runs }: { figure: RunFigure; runs: Run[] }) {
  const [pointed, setPointed] = useState<number>();
  const place = Math.min(pointed ?? runs.length, runs.length - 1);
  const run = runs[place] as Run;
  const highest = runs.reduce((most, each) => Math.max(most, read(each)), 1);
  const bar = (each: Run, x: number) => `M${x} 1v${-read(each) / highest}h${BAR_FILL}V1z`;
  const point = ({ clientX, currentTarget }: PointerEvent) => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    setPointed(Math.max(0, Math.floor(((clientX - left) / width) * runs.length)));
  };
  const keys = {
    ArrowLeft: () => setPointed(Math.max(place - 1, 0)),
    ArrowRight: () => setPointed(place + 1),
  };
  const date = formatDate(new Date(run.started_at));
  return (
    <div class="trend">
      <p>
        {title} <strong>{format(read(run))}</strong>
      </p>
      <a
        class="trend-bars"
        href={linkTo({ profile: run.id })}
        title={date}
        style={{ maxWidth: `${runs.length * WIDEST_BAR}px` }}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
        onKeyDown={(event) => runKey(keys, event)}
      >
        <span class="for-readers">{`${title} ${format(read(run))}, ${date}. Left and right pick another run.`}</span>
        <svg aria-hidden="true" viewBox={`0 0 ${runs.length} 1`} preserveAspectRatio="none">
          <path d={runs.map(bar).join("")} opacity={0.4} />
          <path d={bar(run, place)} />
        </svg>
      </a>
    </div>
  );
}
