/** The first thing on a profile's first screen: what was slow, and why. */

import type { ComponentChildren } from "preact";
import type { Hottest, Scope, SectionRun } from "../data/answers";
import type { Startup } from "../data/table_rows";
import { counted, formatCalls, formatDuration, formatShare, formatTime, shortUrls } from "../format";
import { FunctionName } from "../parts/FunctionName";
import { Ranking } from "../parts/Ranking";
import { StartupPhases } from "../parts/StartupPhases";
import type { Route } from "../state/link";
import { useAnswer, useProfile } from "../state/open_profile";
import { navigate, route } from "../state/route";
import { ALL_TIME, scopeOf, showFunction } from "../state/scope";

const LOADS_NAMED = 3;
const PACKAGES_NAMED = 5;

function Cause({ label, title, children }: { label: string; title: string; children: ComponentChildren }) {
  return (
    <section class="card cause" aria-label={label}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** `within` is the scope in which the functions are then shown. */
export function HotFunctions({ of, within }: { of: Hottest; within?: Route }) {
  const { functions } = useProfile();
  return (
    <Ranking
      items={of.hottest.map((item) => ({
        label: <FunctionName info={functions.get(item.function)} />,
        share: item.self_us / of.whole_us,
        detail: functions.get(item.function).sampled
          ? ""
          : `${formatCalls(item.calls, of.is_lower_bound)} ${item.calls === 1 ? "call" : "calls"}`,
        figure: formatTime(item.self_us, item.is_rough),
        onClick: () => showFunction(item.function, within),
      }))}
    />
  );
}

/** Of one run of a section, or else of all that is selected. It `waits` so as not to slow the rest down. */
export function FunctionCause({ run, waits }: { run?: SectionRun; waits: boolean }) {
  const { functions } = useProfile();
  const time: Scope = run ? { ...ALL_TIME, section: run.name, occurrence: run.occurrence } : {};
  const { data, stale } = useAnswer("causes", waits ? undefined : { ...scopeOf(route.value), ...time });
  const [first] = data?.hottest ?? [];
  if (!run && data && !first) return null;
  const title = run
    ? `The slowest ${run.kind}, ${run.name}, took ${formatDuration(run.end_us - run.start_us)}`
    : `${data?.unprofiled_us ? "The app was busy" : "Functions ran"} for ${data ? formatDuration(data.whole_us) : "…"}`;
  const info = first && functions.get(first.function);
  const included = [
    data?.is_folded && !info?.library && "library code",
    data?.has_unnamed && info?.nameSource !== "none" && "unnamed functions",
  ].filter(Boolean);
  const frames = (data?.path ?? []).map(({ function: id, calls }) => {
    const count = calls > 1 ? `\u00a0×${formatCalls(calls, data?.is_lower_bound)}` : "";
    return functions.get(id).shortName + count;
  });
  return (
    <Cause label={run ? "Why the slowest was slow" : "Where the time went"} title={title}>
      <div aria-busy={stale || waits}>
        {data && !first && (
          <p>No recorded function ran in it: it waited, or ran code that was not recorded.</p>
        )}
        {data && first && (
          <>
            <p>
              <strong>{formatShare(first.self_us, data.whole_us)}</strong> of{" "}
              {run
                ? `its ${formatDuration(data.whole_us)} ${data.unprofiled_us ? "of work" : "in functions"}`
                : "that"}{" "}
              is in <code>{info?.name}</code>
              {info?.sampled && " (sampled)"}
              {included.length > 0 && ` and any ${included.join(" and ")} that it calls`}.
            </p>
            <HotFunctions of={data} within={run && { ...time, zoom: undefined }} />
            {frames.length > 1 && <p class="muted">Its heaviest path ends in {frames.join(" › ")}</p>}
          </>
        )}
      </div>
    </Cause>
  );
}

/** What a phase of the start is made of, the longest first. */
function partsOf({ downloads, compiles, imports, gaps }: Startup, phase: string) {
  const parts: Record<string, { name: string; duration_us: number }[]> = {
    download: downloads,
    compile: compiles,
    imports: imports.filter((load) => !load.is_nested),
    other: gaps.map((gap) => ({ ...gap, name: `before ${gap.before}` })),
  };
  return parts[phase] ?? [];
}

export function StartupCause({ startup }: { startup: Startup }) {
  const longest = startup.phases.reduce((most, phase) => (phase.us > most.us ? phase : most));
  const parts = partsOf(startup, longest.name);
  return (
    <Cause label="Start-up" title={`The start took ${formatDuration(startup.duration_us)}`}>
      <p>
        <strong>{formatShare(longest.us, startup.duration_us)}</strong> of that is {longest.title}
        {longest.name === "download" && `, of ${counted(parts.length, "file")}`}
        {parts.slice(0, LOADS_NAMED).map(({ name, duration_us }, place) => (
          <span key={place}>
            {place ? ", " : ". The longest: "}
            <code>{shortUrls(name)}</code> <span class="unbroken">({formatDuration(duration_us)})</span>
          </span>
        ))}
        .{" "}
        <button type="button" class="link" onClick={() => navigate({ tab: "startup" })}>
          See the start
        </button>
      </p>
      <StartupPhases startup={startup} />
      {longest.name === "imports" && (
        <p class="muted">
          By package:{" "}
          {startup.packages
            .slice(0, PACKAGES_NAMED)
            .map(({ name, us }) => `${name} ${formatDuration(us)}`)
            .join(", ")}
        </p>
      )}
    </Cause>
  );
}
