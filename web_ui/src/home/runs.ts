/** The names, figures, order and filters of the list of profiles. */

import type { Run } from "../data/collector";
import { defaultName, formatBytes, formatCount, formatDuration } from "../format";
import type { Route } from "../state/link";

export interface NamedRun extends Run {
  name: string;
}

export interface RunFigure {
  name: string;
  title: string;
  read(run: Run): number;
  format(value: number): string;
  hasTrend?: boolean;
}

const time = { format: formatDuration, hasTrend: true };
export const FIGURES: RunFigure[] = [
  { name: "duration", title: "Duration", read: (run) => run.duration_ms * 1000, format: formatDuration },
  { name: "busy", title: "Busy", read: (run) => run.busy_ms * 1000, ...time },
  {
    name: "calls",
    title: "Calls",
    read: (run) => run.calls,
    // An imported profile has no counts.
    format: (calls) => (calls ? formatCount(calls) : "–"),
    hasTrend: true,
  },
  { name: "task", title: "Longest task", read: (run) => run.longest_task_ms * 1000, ...time },
  {
    name: "memory",
    title: "Peak memory",
    read: (run) => run.peak_memory_bytes ?? 0,
    format: (bytes) => (bytes ? formatBytes(bytes) : "–"),
    hasTrend: true,
  },
];

export const isIncomplete = ({ state }: Run): boolean => state === "incomplete" || state === "unfinished";

export const STATES: { name: string; title: string; holds(run: Run): boolean }[] = [
  { name: "live", title: "Live", holds: ({ state }) => state === "recording" },
  { name: "complete", title: "Complete", holds: ({ state }) => state === "complete" },
  { name: "incomplete", title: "Incomplete", holds: isIncomplete },
  { name: "unusual", title: "Unusual", holds: ({ outliers }) => outliers.length > 0 },
];

/** Runs of one app that began in the same second get their ids too. */
export function named(runs: Run[]): NamedRun[] {
  const names = runs.map((run) => run.label || defaultName(run.series[0], new Date(run.started_at)));
  const alike = Map.groupBy(names, (name) => name);
  return runs.map((run, place) => {
    const name = names[place] ?? "";
    const isClear = run.label || (name && alike.get(name)?.length === 1);
    return { ...run, name: isClear ? name : [name, run.id].filter(Boolean).join(" · ") };
  });
}

/** Every word of the search must be there. */
export function filtered(runs: NamedRun[], { search = "", app, state }: Route): NamedRun[] {
  const words = search.toLowerCase().split(/\s+/);
  const wanted = STATES.find(({ name }) => name === state);
  return runs.filter((run) => {
    const text = [run.name, run.url, run.series[0], run.id, run.commit].join("\n").toLowerCase();
    const isOfApp = app === undefined || run.series[0] === app;
    return isOfApp && (wanted?.holds(run) ?? true) && words.every((word) => text.includes(word));
  });
}
