import type { Startup } from "../data/table_rows";
import { formatDuration } from "../format";
import { Split } from "./Split";

const COLOURS = ["#3e8ed0", "#e5922e", "#12a594", "#6e6ade", "#9a9ca8"];

export function StartupPhases({ startup }: { startup: Startup }) {
  const parts = startup.phases.map(({ title, us }, index) => ({
    name: title.charAt(0).toUpperCase() + title.slice(1),
    us,
    colour: COLOURS[index] ?? "",
  }));
  return (
    <>
      <Split parts={parts.filter(({ us }) => us > 0)} />
      {startup.probing_us > 0 && (
        <p class="card-note muted">
          Waiting for the profiler to prepare modules took {formatDuration(startup.probing_us)} more.
        </p>
      )}
    </>
  );
}
