// Times a loop of calls with probes and without.
import {
  NODE_CLOCK_READS,
  NODE_SELF,
  NODE_SIZE,
  REHEARSAL,
  REHEARSAL_END,
} from "../assembly/recorder/layout";
import { hasSharedMemory, performanceNow } from "../platform";
import type { RecorderMemory } from "../recorder/memory";
import type { Recorder } from "../recorder/recorder";
import type { Round, Timing } from "./estimate";

/** Two loops that differ only in the probes of the small function that they call. */
export interface Rehearsal {
  /** What function definitions name in `probe`. Those that name none have their runtime's name. */
  kind: string;
  /** It may run inside the enter probe of any function of this runtime. */
  runtime: string;
  /**
   * The processor overlaps these probes with the function's own work, so they add less than was measured
   * to the tiniest functions. None is then taken to have been slowed more times over than the rehearsed one.
   */
  overlaps?: boolean;
  /** The function has the id REHEARSED_FUNCTION, and the loop has no probes. False if it cannot run now. */
  probed(calls: number): unknown;
  bare(calls: number): unknown;
}

// Fills the caches and the table of recent calls, and wakes the ticker.
const WARM_UP_SHARE = 8;
const LEAST_WARM_UP = 300;
const TICKER_WAIT_MS = 1;

/** Between the recorder's `beginRehearsal` and `endRehearsal`. */
export function playRound({ memory }: Recorder, rehearsal: Rehearsal, calls: number): Round | undefined {
  const bare = timeLoop(memory, rehearsal.bare, calls);
  const probed = bare && timeLoop(memory, rehearsal.probed, calls);
  return probed && { bare, probed };
}

// Either loop may have probes: a bare one has those that are not being measured.
function timeLoop(memory: RecorderMemory, loop: Rehearsal["bare"], calls: number): Timing | undefined {
  const warmUp = Math.max(LEAST_WARM_UP, Math.ceil(calls / WARM_UP_SHARE));
  let before = totals(memory);
  // The ticker may have gone to sleep during a loop with no probes.
  for (let isAwake = false, end = performanceNow() + TICKER_WAIT_MS; !isAwake; ) {
    if (loop(warmUp) === false) return undefined;
    const { clockReads } = before;
    before = totals(memory);
    isAwake = !hasSharedMemory || before.clockReads - clockReads < warmUp / 4 || performanceNow() > end;
  }
  let hasRun = true;
  const wholeNs = nanosecondsOf(() => {
    hasRun = loop(calls) !== false;
  });
  if (!hasRun) return undefined;
  const after = totals(memory);
  return {
    wholeNs: wholeNs / calls,
    chargedNs: (1000 * (after.chargedUs - before.chargedUs)) / calls,
    seenNs: (1000 * (after.seenUs - before.seenUs)) / calls,
    calleeNs: (1000 * (after.calleeUs - before.calleeUs)) / calls,
    clockReads: (after.clockReads - before.clockReads) / calls,
  };
}

function totals(memory: RecorderMemory): Record<"clockReads" | "chargedUs" | "seenUs" | "calleeUs", number> {
  const sums = { clockReads: 0, chargedUs: 0, seenUs: 0, calleeUs: 0 };
  for (let node = REHEARSAL; node < REHEARSAL_END; node += NODE_SIZE) {
    const [chargedUs, seenUs] = [memory.count(node + NODE_SELF), memory.timeInProbes(node)];
    sums.chargedUs += chargedUs;
    sums.clockReads += memory.count(node + NODE_CLOCK_READS);
    sums.seenUs += seenUs;
    if (node !== REHEARSAL) sums.calleeUs += chargedUs - seenUs;
  }
  return sums;
}

export function nanosecondsOf(action: () => void): number {
  const began = performanceNow();
  action();
  return (performanceNow() - began) * 1e6;
}
