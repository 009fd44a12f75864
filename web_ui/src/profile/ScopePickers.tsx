import type { Scope } from "../data/answers";
import { formatDuration, formatMoment } from "../format";
import { Picker } from "../parts/Picker";
import { useProfile } from "../state/open_profile";
import { route } from "../state/route";
import { ALL_TIME, canScope, changeScope, pickTime } from "../state/scope";

const lacks = (time: Scope) => !canScope({ ...ALL_TIME, ...time });

export function ScopePickers() {
  const { sections, threads, base } = useProfile().status;
  const { section, occurrence, thread } = route.value;
  const chosen = sections.find(({ name }) => name === section);
  const runs: { value: Scope["occurrence"]; text: string }[] = [
    { value: "slowest", text: base ? "The slowest run of each" : "The slowest run" },
    ...(chosen?.ranges ?? []).map(([start, end], place) => ({
      value: place + 1,
      text: `Run ${place + 1}${base ? "" : `: ${formatDuration(end - start)} at ${formatMoment(start, 10_000)}`}`,
    })),
  ];
  if (typeof occurrence === "number" && occurrence >= runs.length)
    runs.push({ value: occurrence, text: `Run ${occurrence}` });
  return (
    <>
      {(sections.length > 0 || section !== undefined) && (
        <Picker
          label="Section or interaction"
          none={route.value.range ? "No section" : "Whole profile"}
          options={sections.map(({ name, count }) => ({
            value: name,
            text: count > 1 ? `${name} (${count}×)` : name,
            disabled: lacks({ section: name }),
          }))}
          value={section}
          onChange={(name) => pickTime({ section: name })}
        />
      )}
      {section !== undefined && chosen?.count !== 1 && (
        <Picker
          label="Run"
          none="All runs"
          options={runs.map((run) => ({ ...run, disabled: lacks({ section, occurrence: run.value }) }))}
          value={occurrence}
          onChange={(run) => pickTime({ section, occurrence: run })}
        />
      )}
      {threads.length > 1 && !base && (
        <Picker
          label="Thread"
          none="All threads"
          options={threads.map(({ name }, value) => ({
            value,
            text: name,
            disabled: !canScope({ thread: value }),
          }))}
          value={thread}
          onChange={(number) => changeScope({ thread: number })}
        />
      )}
    </>
  );
}
