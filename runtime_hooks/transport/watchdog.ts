// A thread that is stuck in one call, or kept from its event loop, cannot report. This reads its memory instead.
import { ABSENCES, CURRENT, DIRTY_COUNT, NODES_BEFORE, NOW, PARKED, ROOT } from "../assembly/recorder/layout";
import type { Slice } from "../protocol";
import { CALLS_COLUMN, columnsOf, OWN_TIME_COLUMN, RecorderMemory } from "../recorder/memory";

export const WATCH_INTERVAL_MS = 200;

export class Watchdog {
  private readonly memory: RecorderMemory;
  private lastSeen = -1;
  private reportedAt = -1;
  private wasParked = false;

  constructor(buffer: SharedArrayBuffer) {
    this.memory = new RecorderMemory(buffer);
  }

  /** The slice that the thread would send at `now`, if it has not moved since the last look. */
  look(now: number): Slice | undefined {
    const { memory } = this;
    const chargedUntil = memory.float(NOW);
    const isStuck = chargedUntil === this.lastSeen;
    this.lastSeen = chargedUntil;
    const parked = memory.int(PARKED) !== 0;
    const repeated = this.reportedAt === chargedUntil;
    const changedNodes = memory.int(DIRTY_COUNT);
    const isRunning = !parked && memory.int(CURRENT) !== ROOT;
    const hasNews = parked !== this.wasParked || (!repeated && (parked || changedNodes > 0));
    if (!isStuck || !(isRunning || hasNews)) return undefined;
    const slice = memory.readSlice();
    const top = slice.stack.at(-2);
    if (top === undefined && !hasNews) return undefined;
    const running = top === undefined ? [] : memory.countersOf(top);
    if (running.length && !memory.int(ABSENCES))
      running[OWN_TIME_COLUMN] = (running[OWN_TIME_COLUMN] ?? 0) + now - chargedUntil;
    const recentCalls = memory.recentCalls();
    // A probe moves the time before it changes anything else, and a flush unlists the nodes.
    if (memory.float(NOW) !== chargedUntil || memory.int(DIRTY_COUNT) !== changedNodes) return undefined;
    if (memory.int(NODES_BEFORE) !== slice.firstNode) return undefined;
    this.reportedAt = chargedUntil;
    this.wasParked = parked;
    const columns = columnsOf(slice);
    const others = repeated
      ? []
      : slice.counters.filter((_, at) => slice.counters[at - (at % columns)] !== top);
    const counters = new Float64Array(others.length + running.length);
    counters.set(others);
    counters.set(running, others.length);
    for (let row = 0; row < counters.length; row += columns) {
      const at = row + CALLS_COLUMN;
      counters[at] = (counters[at] ?? 0) + (recentCalls.get(counters[row] ?? 0) ?? 0);
    }
    const end = top === undefined || parked ? chargedUntil : now;
    return { ...slice, end, counters, parked, ...(repeated && { spanCount: 0, spans: new Uint8Array(0) }) };
  }

  /** A new connection has seen none of the earlier reports. */
  reset(): void {
    this.reportedAt = -1;
    this.wasParked = false;
  }
}
