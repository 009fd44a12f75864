import { markColour } from "../colours";
import type { Overview } from "../data/answers";
import { canAnswer } from "../data/exported";
import { runtimeOf } from "../data/legend";
import { formatCalls, formatCount, formatDuration, formatMoment, formatShare, formatTime } from "../format";
import { Card } from "../parts/Card";
import { Prose, Unanswered } from "../parts/Explanation";
import { Swatch } from "../parts/FunctionName";
import { Icon } from "../parts/Icon";
import { Ranking } from "../parts/Ranking";
import { Split } from "../parts/Split";
import { Tiles } from "../parts/Tiles";
import { useAnswer, useProfile } from "../state/open_profile";
import { route } from "../state/route";
import { scopeOf, showTime } from "../state/scope";
import { FunctionCause, HotFunctions, StartupCause } from "./Causes";
import { Findings } from "./Findings";

// These describe any recording. The others say that something went wrong with this one.
const ROUTINE_NOTICES = ["probe-cost", "uncorrected", "coarse-clock", "native-opaque", "sampled"];

export function OverviewView() {
  const { status } = useProfile();
  const { range, section, thread, steps } = route.value;
  const isWhole = (range ?? section ?? thread) === undefined && !steps?.length;
  const { data, failure, stale } = useAnswer("overview", scopeOf(route.value));
  const hasStart = isWhole && status.has_startup && canAnswer("startup", {});
  const startup = useAnswer("startup", data && hasStart ? {} : undefined).data?.startup;
  if (failure) return <Unanswered failure={failure} />;
  return (
    <div class="scrolling">
      <div class="overview" aria-busy={stale}>
        <Findings leading />
        <div class="wide causes">
          <FunctionCause run={(isWhole && status.slowest) || undefined} waits={!data} />
          {hasStart && startup && startup.duration_us > 0 && <StartupCause startup={startup} />}
        </div>
        <Findings leading={false} />
        {data ? <Figures overview={data} /> : <Unanswered />}
      </div>
    </div>
  );
}

function Figures({ overview: data }: Part) {
  const { status } = useProfile();
  const hasTrouble = data.notices.some(({ code }) => !ROUTINE_NOTICES.includes(code));
  const tiles = [
    ["Recorded", formatDuration(status.info.duration_us)],
    ["Time in functions", formatTime(data.whole_us - data.unprofiled_us, data.is_rough)],
    ["Profiling added", status.probe_us === null ? "Unknown" : formatDuration(status.probe_us)],
    ["Calls", status.info.clock === "sampled" ? "Unknown" : formatCalls(data.calls, data.is_lower_bound)],
    ["Functions", formatCount(data.function_count)],
  ];
  return (
    <>
      <Tiles tiles={tiles} />
      {hasTrouble && <Trust overview={data} />}
      <div class="cards">
        <Interactions overview={data} />
        <Runtimes overview={data} />
        {!hasTrouble && <Trust overview={data} />}
      </div>
      <div class="cards">
        <Hottest overview={data} />
        <Namespaces overview={data} />
      </div>
    </>
  );
}

type Part = { overview: Overview };

function Interactions({ overview: { sections, section_count } }: Part) {
  const lengths = sections.map(({ start_us, end_us }) => end_us - start_us);
  const of = section_count > sections.length ? `${sections.length} of ${formatCount(section_count)} · ` : "";
  return (
    <Card
      title="Slowest interactions"
      hint={sections.length ? `${of}In real time. Pick one to see what it ran` : ""}
    >
      {sections.length ? (
        <Ranking
          items={sections.map(({ kind, name, occurrence, start_us, end_us }) => ({
            label: <span class="clipped">{name}</span>,
            share: (end_us - start_us) / Math.max(...lengths),
            detail: `${kind === "section" ? "section " : ""}at ${formatMoment(start_us, 10_000)}`,
            figure: formatDuration(end_us - start_us),
            onClick: () => showTime({ section: name, occurrence }),
          }))}
        />
      ) : (
        <p class="muted">
          None were recorded. Clicks and key presses appear here, and so does whatever the app wraps in{" "}
          <code>wasmscope.section()</code>.
        </p>
      )}
    </Card>
  );
}

function Hottest({ overview }: Part) {
  const { status } = useProfile();
  return (
    <Card
      title="Hottest functions"
      hint={`By own time${overview.is_folded ? ", with the library code that each calls" : ""}`}
    >
      {!overview.hottest.length && (
        <p class="muted">{status.live ? "No calls yet. Use the app." : "No recorded function ran."}</p>
      )}
      <HotFunctions of={overview} />
    </Card>
  );
}

function Namespaces({ overview: { namespaces, whole_us } }: Part) {
  const { functions } = useProfile();
  if (!namespaces.length) return null;
  return (
    <Card title="Time by namespace" hint="Own time">
      <Ranking
        items={namespaces.map(({ runtime, name, self_us }) => ({
          label: (
            <span class="function-name" title={name}>
              <Swatch of={{ runtime, namespaceNumber: functions.namespaceNumber(runtime, name) }} />
              <span class="leaf">{name}</span>
            </span>
          ),
          share: self_us / whole_us,
          detail: formatShare(self_us, whole_us),
          figure: formatDuration(self_us),
        }))}
      />
    </Card>
  );
}

function Runtimes({ overview: { runtimes, unprofiled_us } }: Part) {
  if (!runtimes.length) return null;
  const parts = runtimes.map((item) => ({
    name: runtimeOf(item.runtime).title + (item.sampled ? " (sampled)" : ""),
    us: item.self_us,
    colour: markColour(item),
  }));
  if (unprofiled_us)
    parts.push({ name: "In no recorded function", us: unprofiled_us, colour: "var(--line)" });
  return (
    <Card title="Time by runtime" hint="Own time">
      <Split parts={parts} />
    </Card>
  );
}

function Trust({ overview: { notices } }: Part) {
  const isSound = notices.every(({ code }) => ROUTINE_NOTICES.includes(code));
  return (
    <div class="trust wide">
      <Card title="How far to trust this profile">
        <ul>
          {isSound && (
            <li class="good">
              <Icon name="check" />
              <p>Nothing was dropped or repaired.</p>
            </li>
          )}
          {notices.map(({ code, message }) => (
            <li key={message} class={ROUTINE_NOTICES.includes(code) ? "" : "warn"}>
              <Icon name={ROUTINE_NOTICES.includes(code) ? "info" : "warning"} />
              <p>
                <Prose text={message} />
              </p>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}
