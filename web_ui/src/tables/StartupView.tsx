import type { Range } from "../data/answers";
import type { Load, Startup } from "../data/table_rows";
import { counted, formatBytes, formatDuration, formatMoment, formatShare, shortUrls } from "../format";
import { Card } from "../parts/Card";
import { Explanation, Unanswered } from "../parts/Explanation";
import { LongRanking, type RankedItem } from "../parts/Ranking";
import { StartupPhases } from "../parts/StartupPhases";
import { useAnswer } from "../state/open_profile";
import { navigate } from "../state/route";
import { ALL_TIME, canScope, showTime } from "../state/scope";

const LISTED_AT_FIRST = 8;

type Line = Omit<RankedItem, "label" | "share" | "figure"> & { name: string; us: number };

function onTimeline(start: number, duration: number): () => void {
  const zoom: Range = [Math.max(0, start - duration / 4), start + duration * 1.25];
  return () => navigate({ tab: "timeline", zoom, closedTracks: undefined });
}

function loadLine({ name, start_us, duration_us, own_us, bytes }: Load): Line {
  const facts = [
    bytes && formatBytes(bytes),
    own_us !== duration_us && `${formatDuration(own_us)} own`,
    `at ${formatMoment(start_us, 10_000)}`,
  ];
  return {
    name,
    us: duration_us,
    detail: facts.filter(Boolean).join(" · "),
    onClick: onTimeline(start_us, duration_us),
  };
}

function Lines({ title, hint, lines }: { title: string; hint: string; lines: Line[] }) {
  if (!lines.length) return null;
  const items = lines.map(({ name, us, ...rest }) => ({
    ...rest,
    label: (
      <span class="clipped" title={name}>
        {shortUrls(name)}
      </span>
    ),
    share: us / (lines[0]?.us ?? 0),
    figure: formatDuration(us),
  }));
  return (
    <Card title={title} hint={hint}>
      <LongRanking items={items} first={LISTED_AT_FIRST} />
    </Card>
  );
}

function Phases({ startup }: { startup: Startup }) {
  const range: Range = [0, startup.end_us];
  return (
    <div class="wide">
      <Card
        title={`The start took ${formatDuration(startup.duration_us)}`}
        hint="In real time, with the probes’ cost"
      >
        <StartupPhases startup={startup} />
        <p class="card-note muted">
          {startup.ended_by} A download counts only while nothing else happens.{" "}
          {canScope({ ...ALL_TIME, range }) && (
            <button type="button" class="link" onClick={() => showTime({ range })}>
              See what it ran
            </button>
          )}
        </p>
      </Card>
    </div>
  );
}

export function StartupView() {
  const { data, failure } = useAnswer("startup", {});
  if (!data) return <Unanswered failure={failure} />;
  const { startup } = data;
  if (!startup) return <Explanation title="No loading was recorded" />;
  const { downloads, compiles, imports, packages, gaps } = startup;
  const bytes = downloads.reduce((sum, load) => sum + (load.bytes ?? 0), 0);
  return (
    <div class="scrolling">
      <div class="overview">
        <Phases startup={startup} />
        <div class="cards">
          <Lines
            title="Imports by package"
            hint="Each without the other packages that it imports"
            lines={packages.map((item) => ({ ...item, detail: formatShare(item.us, startup.duration_us) }))}
          />
          <Lines title="Imports" hint="Each with the imports inside it" lines={imports.map(loadLine)} />
          <Lines
            title="Compilation"
            hint={counted(compiles.length, "module")}
            lines={compiles.map(loadLine)}
          />
        </div>
        <div class="cards">
          <Lines
            title="Downloads"
            hint={`${counted(downloads.length, "file")}${bytes ? `, ${formatBytes(bytes)}` : ""}. They overlap`}
            lines={downloads.map(loadLine)}
          />
          <Lines
            title="The time between"
            hint="Nothing recorded happened: the page waited, or ran JavaScript"
            lines={gaps.map(({ start_us, duration_us, after, before }) => ({
              name: after ? `${after} → ${before}` : `before ${before}`,
              us: duration_us,
              detail: `at ${formatMoment(start_us, 10_000)}`,
              onClick: onTimeline(start_us, duration_us),
            }))}
          />
        </div>
      </div>
    </div>
  );
}
