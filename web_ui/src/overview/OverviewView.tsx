import type { ComponentChildren } from "preact";
import { markColour } from "../colours";
import type { Overview } from "../data/answers";
import { runtimeOf } from "../data/legend";
import { counted, formatCount, formatDuration, formatMoment, formatShare, formatTime } from "../format";
import { Prose, Unanswered } from "../parts/Explanation";
import { FunctionName, Swatch } from "../parts/FunctionName";
import { Icon } from "../parts/Icon";
import { Ranking } from "../parts/Ranking";
import { useAnswer, useProfile } from "../state/open_profile";
import { navigate, route } from "../state/route";
import { changeScope, FRESH_TREE, scopeOf } from "../state/scope";
import { Split } from "./Split";

const PHASE_COLOURS = ["#3e8ed0", "#e5922e", "#12a594", "#6e6ade", "#9a9ca8"];
// These describe any recording. The others say that something went wrong with this one.
const ROUTINE_NOTICES = ["probe-cost", "uncorrected", "coarse-clock", "native-opaque"];

export function OverviewView() {
  const { status } = useProfile();
  const { data, failure } = useAnswer("overview", scopeOf(route.value));
  if (!data) return <Unanswered failure={failure} />;
  const hasTrouble = data.notices.some(({ code }) => !ROUTINE_NOTICES.includes(code));
  const slowest = data.sections[0];
  const tiles = [
    ["Recorded", formatDuration(status.info.duration_us)],
    ["Time in functions", formatTime(data.whole_us, data.is_rough)],
    ["Profiling added", status.probe_us === null ? "Unknown" : formatDuration(status.probe_us)],
    ["Calls", formatCount(data.calls)],
    ["Functions", formatCount(data.function_count)],
    ...(slowest ? [[`Slowest ${slowest.kind}`, formatDuration(slowest.end_us - slowest.start_us)]] : []),
  ];
  return (
    <div class="scrolling">
      <div class="overview">
        <dl class="card tiles">
          {tiles.map(([title, figure]) => (
            <div key={title}>
              <dt>{title}</dt>
              <dd>{figure}</dd>
            </div>
          ))}
        </dl>
        {hasTrouble && <Trust overview={data} />}
        <div class="cards">
          <Interactions overview={data} />
          <Startup />
          <Runtimes overview={data} />
          {!hasTrouble && <Trust overview={data} />}
        </div>
        <div class="cards">
          <Hottest overview={data} />
          <Namespaces overview={data} />
        </div>
      </div>
    </div>
  );
}

type Part = { overview: Overview };

function Card({ title, hint, children }: { title: string; hint?: string; children: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      <div class="card-heading">
        <h2>{title}</h2>
        <span class="muted">{hint}</span>
      </div>
      {children}
    </section>
  );
}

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
          items={sections.map(({ kind, name, start_us, end_us }) => ({
            label: <span class="clipped">{name}</span>,
            share: (end_us - start_us) / Math.max(...lengths),
            detail: `${kind === "section" ? "section " : ""}at ${formatMoment(start_us, 10_000)}`,
            figure: formatDuration(end_us - start_us),
            onClick: () => {
              const margin = Math.round((end_us - start_us) / 10) + 1;
              changeScope({
                tab: "tree",
                view: undefined,
                range: [start_us, end_us],
                zoom: [Math.max(0, start_us - margin), end_us + margin],
                section: undefined,
                function: undefined,
                node: undefined,
              });
            },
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

function Hottest({ overview: { hottest } }: Part) {
  const { functions, status } = useProfile();
  return (
    <Card title="Hottest functions" hint="By own time">
      {!hottest.length && (
        <p class="muted">{status.live ? "No calls yet. Use the app." : "No recorded function ran."}</p>
      )}
      <Ranking
        items={hottest.map((item) => ({
          label: <FunctionName info={functions.get(item.function)} />,
          share: item.self_us / (hottest[0]?.self_us ?? 0),
          detail: counted(item.calls, "call"),
          figure: formatTime(item.self_us, item.is_rough),
          onClick: () =>
            navigate({
              ...FRESH_TREE,
              tab: "tree",
              view: undefined,
              function: item.function,
              node: undefined,
            }),
        }))}
      />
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

function Runtimes({ overview: { runtimes } }: Part) {
  if (!runtimes.length) return null;
  const parts = runtimes.map((item) => ({
    name: runtimeOf(item.runtime).title,
    us: item.self_us,
    colour: markColour(item),
  }));
  return (
    <Card title="Time by runtime" hint="Own time">
      <Split parts={parts} />
    </Card>
  );
}

function Startup() {
  const { data } = useAnswer("startup", {});
  if (!data?.end_us) return null;
  const parts = data.phases.map(({ name, us }, index) => ({
    name: name.charAt(0).toUpperCase() + name.slice(1),
    us,
    colour: PHASE_COLOURS[index] ?? "",
  }));
  return (
    <Card
      title="Start-up"
      hint={`${formatDuration(data.end_us)} of real time until the app rested or was used`}
    >
      <Split parts={parts} />
    </Card>
  );
}

function Trust({ overview: { notices, note } }: Part) {
  const all = note ? [...notices, { code: ROUTINE_NOTICES[0] as string, message: note }] : notices;
  const isSound = all.every(({ code }) => ROUTINE_NOTICES.includes(code));
  return (
    <div class="trust">
      <Card title="How far to trust this profile">
        <ul>
          {isSound && (
            <li class="good">
              <Icon name="check" />
              <p>Nothing was dropped or repaired.</p>
            </li>
          )}
          {all.map(({ code, message }) => (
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
