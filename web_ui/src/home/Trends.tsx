import type { Run } from "../data/collector";
import { counted, formatBytes, formatCount, formatDate, formatDuration, formatUrl } from "../format";
import { linkTo } from "../state/route";

const SERIES_SHOWN = 3;
const RUNS_SHOWN = 24;
const FIGURES: [title: string, read: (run: Run) => number, format: (value: number) => string][] = [
  ["Busy time", (run) => run.busy_ms * 1000, formatDuration],
  ["Calls", (run) => run.calls, formatCount],
  ["Longest task", (run) => run.longest_task_ms * 1000, formatDuration],
  ["Peak memory", (run) => run.peak_memory_bytes ?? 0, (bytes) => (bytes ? formatBytes(bytes) : "–")],
];

/** How the finished runs of each app have developed. `runs` come newest first. */
export function Trends({ runs }: { runs: Run[] }) {
  const byApp = new Map<string, Run[]>();
  for (const run of runs.filter(({ state }) => state === "complete")) {
    const earlier = byApp.get(run.series[0]) ?? [];
    if (earlier.length < RUNS_SHOWN) byApp.set(run.series[0], [run, ...earlier]);
  }
  const shown = [...byApp].filter(([, series]) => series.length > 1).slice(0, SERIES_SHOWN);
  if (!shown.length) return null;
  return (
    <section class="card trends" aria-label="Trends">
      {shown.map(([app, series]) => (
        <div class="trend-row" key={app}>
          <div class="trend-app">
            <h2 title={app}>{formatUrl(app)}</h2>
            <p>Last {counted(series.length, "run")}</p>
          </div>
          {FIGURES.map(([title, read, format]) => {
            const highest = Math.max(...series.map(read), 1);
            return (
              <div class="trend" key={title}>
                <p>
                  {title} <strong>{format(read(series.at(-1) as Run))}</strong>
                </p>
                <div class="trend-bars" aria-hidden="true">
                  {series.map((run) => (
                    // biome-ignore lint/a11y/useAnchorContent: a short cut for the pointer; the table has the same links
                    <a
                      key={run.id}
                      href={linkTo({ profile: run.id })}
                      tabIndex={-1}
                      title={`${format(read(run))} · ${formatDate(new Date(run.started_at))}`}
                      style={{ "--share": read(run) / highest }}
                    />
                  ))}
                </div>
              </div>
            );
          })}
        </div>
      ))}
    </section>
  );
}
