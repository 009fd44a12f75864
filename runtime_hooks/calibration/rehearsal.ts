// Times a loop of calls with probes and without.
import {
  NODE_CLOCK_READS,
  NODE_SELF,
  NODE_SIZE,
  REHEARSAL,
  REHEARSAL_END,
} from "../assembly/recorder/layout";
import { hasSharedMemory, performanceNow } from "../platform";
import type { Recorder } from "../recorder/recorder";
import type { Round } from "./estimate";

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
  const sumFrom = (first: number, read: (node: number) => number) => {
    let sum = 0;
    for (let node = first; node < REHEARSAL_END; node += NODE_SIZE) sum += read(node);
    return sum;
  };
  const reads = () => sumFrom(REHEARSAL, (node) => memory.count(node + NODE_CLOCK_READS));
  const seenUs = () => sumFrom(REHEARSAL, (node) => memory.timeInProbes(node));
  const calleeUs = () =>
    sumFrom(REHEARSAL + NODE_SIZE, (node) => memory.count(node + NODE_SELF) - memory.timeInProbes(node));
  const warmUp = Math.max(LEAST_WARM_UP, Math.ceil(calls / WARM_UP_SHARE));
  let hasRun = true;
  const timeLoop = (form: "bare" | "probed") =>
    nanosecondsOf(() => {
      hasRun = rehearsal[form](calls) !== false;
    });
  if (rehearsal.bare(warmUp) === false) return undefined;
  const bareNs = timeLoop("bare");
  // The ticker may have gone to sleep during the bare loop.
  for (let isAwake = false, end = performanceNow() + TICKER_WAIT_MS; hasRun && !isAwake; ) {
    const before = reads();
    hasRun = rehearsal.probed(warmUp) !== false;
    isAwake = !hasSharedMemory || reads() - before < warmUp || performanceNow() > end;
  }
  if (!hasRun) return undefined;
  const [readsBefore, calleeBefore, seenBefore] = [reads(), calleeUs(), seenUs()];
  const probedNs = timeLoop("probed");
  if (!hasRun) return undefined;
  return {
    probedNs: (probedNs - 1000 * (seenUs() - seenBefore)) / calls,
    bareNs: bareNs / calls,
    calleeNs: (1000 * (calleeUs() - calleeBefore)) / calls,
    clockReads: (reads() - readsBefore) / calls,
  };
}

export function nanosecondsOf(action: () => void): number {
  const began = performanceNow();
  action();
  return (performanceNow() - began) * 1e6;
}
