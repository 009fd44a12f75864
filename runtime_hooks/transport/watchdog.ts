// A thread stuck in one call runs no probe, so it cannot report. This reads its memory instead.
import { ABSENCES, CURRENT, NODES_BEFORE, NOW, ROOT } from "../assembly/recorder/layout";
import type { Slice } from "../protocol";
import { CALLS_COLUMN, COUNTER_COLUMNS, OWN_TIME_COLUMN, RecorderMemory } from "../recorder/memory";

export const WATCH_INTERVAL_MS = 200;

export class Watchdog {
  private readonly memory: RecorderMemory;
  private lastSeen = -1;
  private reportedAt = -1;

  constructor(buffer: SharedArrayBuffer) {
    this.memory = new RecorderMemory(buffer);
  }

  /** The slice that the thread would send at `now`, if it has not moved since the last look. */
  look(now: number): Slice | undefined {
    const chargedUntil = this.memory.float(NOW);
    const stuck = chargedUntil === this.lastSeen && this.memory.int(CURRENT) !== ROOT;
    this.lastSeen = chargedUntil;
    if (!stuck) return undefined;
    const slice = this.memory.readSlice();
    const top = slice.stack.at(-2);
    if (top === undefined) return undefined;
    const running = this.memory.countersOf(top);
    if (!this.memory.int(ABSENCES))
      running[OWN_TIME_COLUMN] = (running[OWN_TIME_COLUMN] ?? 0) + now - chargedUntil;
    const recentCalls = this.memory.recentCalls();
    // A probe moves the time before it changes anything else, so this shows a torn read.
    if (this.memory.float(NOW) !== chargedUntil || this.memory.int(NODES_BEFORE) !== slice.firstNode) {
      return undefined;
    }
    const repeated = this.reportedAt === chargedUntil;
    this.reportedAt = chargedUntil;
    const others = repeated ? [] : slice.counters.filter((_, at) => rowNode(slice.counters, at) !== top);
    const counters = new Float64Array(others.length + COUNTER_COLUMNS);
    counters.set(others);
    counters.set(running, others.length);
    for (let row = 0; row < counters.length; row += COUNTER_COLUMNS) {
      const at = row + CALLS_COLUMN;
      counters[at] = (counters[at] ?? 0) + (recentCalls.get(counters[row] ?? 0) ?? 0);
    }
    return { ...slice, end: now, counters, ...(repeated && { spanCount: 0, spans: new Uint8Array(0) }) };
  }

  /** A new connection has seen none of the earlier reports. */
  reset(): void {
    this.reportedAt = -1;
  }
}

function rowNode(counters: Float64Array, at: number): number | undefined {
  return counters[at - (at % COUNTER_COLUMNS)];
}
