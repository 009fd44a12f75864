// What one kind of call costs, from many short and noisy rounds.

/** Nanoseconds and clock readings are per call. */
export interface Round {
  probedNs: number;
  bareNs: number;
  /** The part of `probedNs` that the recorder charged to the callee. */
  calleeNs: number;
  clockReads: number;
}

export interface Cost {
  callerNs: number;
  calleeNs: number;
  /** The part of a probed call's time that is not its probes'. */
  bareShare: number;
}

// The engine has yet to optimise the loops in these.
const COLD_ROUNDS = 3;
const MOST_ROUNDS = 512;
// A round on the ticker's clock reads the real one far less often than this.
const FEW_READS = 0.02;

export class Rounds {
  count = 0;
  private kept: Round[] = [];
  private stride = 1;

  /** Keeps rounds from all of the recording, since a machine's speed comes and goes. */
  add(round: Round): void {
    if (++this.count % this.stride) return;
    if (this.count === 2 * COLD_ROUNDS) this.kept.splice(0, COLD_ROUNDS);
    this.kept.push(round);
    if (this.kept.length < MOST_ROUNDS) return;
    this.kept = this.kept.filter((_, at) => at % 2);
    this.stride *= 2;
  }

  /** Without the readings of the real clock, which are counted for each node. */
  cost(clockReadNs: number): Cost {
    const ticked = this.kept.filter((round) => round.clockReads < FEW_READS);
    const rounds = ticked.length ? ticked : this.kept;
    const typical = (pick: (round: Round) => number) => steadyMean(rounds.map(pick));
    const [probedNs, bareNs] = [typical((round) => round.probedNs), typical((round) => round.bareNs)];
    const readingNs = typical((round) => round.clockReads) * clockReadNs;
    const addedNs = Math.max(0, probedNs - bareNs - readingNs);
    const calleeShare = mean(rounds.map((round) => Math.min(1, round.calleeNs / round.probedNs || 0)));
    // Unprobed, the loop and the body that it calls cannot be told apart. Each is taken as half.
    const calleeNs = Math.min(addedNs, Math.max(0, calleeShare * probedNs - (bareNs + readingNs) / 2));
    return { callerNs: addedNs - calleeNs, calleeNs, bareShare: bareNs / (bareNs + addedNs) || 0 };
  }
}

/** A mean in which a round that lost its core counts for no more than twice the median. */
export function steadyMean(values: number[]): number {
  const median = values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
  return mean(values.map((value) => Math.min(value, 2 * median)));
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
}
