// Writes annotated User Timing entries, and keeps their number bounded without touching the app's.
// The annotations are those of collector/present/exports/user_timing.py.
import { nativePerformance as performance } from "../platform";
import type { Config, EventKind, FunctionDefinition, TimelineEvent } from "../protocol";

export const MAX_ENTRIES = 5000;
const TAKEN_SUFFIX = " (wasmscope)";
// For the profiler's own frames, which belong to no runtime.
const PLAIN_COLOUR = "secondary-light";

const timing = {
  mark: performance.mark.bind(performance),
  measure: performance.measure.bind(performance),
  named: performance.getEntriesByName.bind(performance),
  clear: {
    mark: performance.clearMarks.bind(performance),
    measure: performance.clearMeasures.bind(performance),
  },
};

type EntryType = "mark" | "measure";

/** Times are in microseconds. */
export interface Call {
  functionId: number;
  start: number;
  duration: number;
  own: number;
}

export class Entries {
  /** For each name wanted, the name that its entries have. */
  private readonly names = { mark: new Map<string, string>(), measure: new Map<string, string>() };
  private count = 0;

  constructor(
    private readonly thread: string,
    private readonly runtimes: Config["runtimes"],
  ) {}

  addCall({ start, duration, own }: Call, definition: FunctionDefinition): void {
    const { name, runtime, module: namespace, file = null, line = null, library } = definition;
    const color = this.runtimes[runtime]?.devtoolsColours[library ? 1 : 0] ?? PLAIN_COLOUR;
    const properties = [
      ["Namespace", namespace],
      ["Source", file && line ? `${file}:${line}` : file],
      ["Own time", `${(own / 1000).toFixed(3)} ms`],
    ].filter(([, value]) => value);
    this.write("measure", name, start, duration, {
      wasmscope: { kind: "call", runtime, namespace, file, line, selfMs: own / 1000 },
      devtools: { ...track(this.thread, color), properties },
    });
  }

  addEvent({ kind, name, start, duration = 0, detail: text }: TimelineEvent, shown: EventKind): void {
    const detail: object = JSON.parse(text ?? "{}");
    const properties = Object.entries(detail).map(([key, value]) => [key, String(value)]);
    const isMark = shown.isMarker && !duration;
    const look = isMark
      ? { dataType: "marker", color: "secondary" }
      : track(shown.track, shown.devtoolsColour);
    this.write(isMark ? "mark" : "measure", name, start, duration, {
      wasmscope: { kind, detail },
      devtools: { ...look, properties },
    });
  }

  private write(type: EntryType, wanted: string, start: number, duration: number, detail: object): void {
    if (this.count >= MAX_ENTRIES) this.clear();
    this.count++;
    const name = this.names[type].get(wanted) ?? freeName(type, wanted);
    this.names[type].set(wanted, name);
    const startTime = Math.max(0, start / 1000);
    if (type === "mark") timing.mark(name, { startTime, detail });
    else timing.measure(name, { start: startTime, duration: duration / 1000, detail });
  }

  /** Entries can be cleared only by name. One that the app has since used is left, and not used again. */
  private clear(): void {
    for (const type of ["mark", "measure"] as const) {
      for (const name of this.names[type].values()) {
        if (!isTheApps(type, name)) timing.clear[type](name);
      }
      this.names[type].clear();
    }
    this.count = 0;
  }
}

function freeName(type: EntryType, wanted: string): string {
  // `performance.mark` refuses the names of navigation timings, and DevTools hides entries that have one.
  if (wanted in (globalThis.PerformanceTiming?.prototype ?? {})) return `${wanted} `;
  return isTheApps(type, wanted) ? wanted + TAKEN_SUFFIX : wanted;
}

function isTheApps(type: EntryType, name: string): boolean {
  return timing.named(name, type).some((entry) => !(entry as PerformanceMark).detail?.wasmscope);
}

function track(name: string, color: string): object {
  return { dataType: "track-entry", trackGroup: "wasmscope", track: name, color };
}
