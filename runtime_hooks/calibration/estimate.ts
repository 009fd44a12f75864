// What one kind of call costs, from many short and noisy rounds.

/** One run of a loop. Nanoseconds and clock readings are per call. */
export interface Timing {
  wholeNs: number;
  /** What the recorder charged meanwhile. In whole ticks, so it may be far more or less. */
  chargedNs: number;
  /** The part of that which ticks found in probes, as they do in the app's calls. */
  seenNs: number;
  /** Of the rest, the callee's. */
  calleeNs: number;
  clockReads: number;
}

export interface Round {
  probed: Timing;
  bare: Timing;
}

export interface Cost {
  callerNs: number;
  calleeNs: number;
  /** The part of a probed call's time that is not its probes'. */
  bareShare: number;
}

// The engine has yet to optimise the loops in these.
const COLD_ROUNDS = 3;
// Poor rounds are made up for, but only so often.
export const WANTED_ROUNDS = { good: 5, most: 24 };
const MOST_ROUNDS = 512;
// A round on the ticker's clock reads the real one far less often than this.
const FEW_READS = 0.02;
// Fewer of those may all be cold, and say less than many rounds on the real clock.
const LEAST_TICKED = 3;
// Much of a probe lies outside its two looks for a tick, whatever the few ticks of a short recording say.
const LEAST_UNSEEN = 0.25;

export class Rounds {
  count = 0;
  private kept: Round[] = [];
  private stride = 1;

  constructor(private readonly hasTicker: boolean) {}

  /** Keeps rounds from all of the recording, since a machine's speed comes and goes. */
  add(round: Round): void {
    if (++this.count % this.stride) return;
    if (this.count === 2 * COLD_ROUNDS) this.kept.splice(0, COLD_ROUNDS);
    this.kept.push(round);
    if (this.kept.length < MOST_ROUNDS) return;
    this.kept = this.kept.filter((_, at) => at % 2);
    this.stride *= 2;
  }

  get wantsMore(): boolean {
    if (this.count >= WANTED_ROUNDS.most) return false;
    if (this.count < COLD_ROUNDS + WANTED_ROUNDS.good) return true;
    const possible = this.kept.filter(isPossible);
    return (this.hasTicker ? possible.filter(isTicked) : possible).length < WANTED_ROUNDS.good;
  }

  /**
   * Without the readings of the real clock and the time seen in probes, which each node has counted.
   * Nothing if the rounds do not show that probes cost anything.
   */
  cost(clockReadNs: number): Cost | undefined {
    const possible = this.kept.filter(isPossible);
    const [ticked, unticked] = [possible.filter(isTicked), possible.filter((round) => !isTicked(round))];
    const rounds = ticked.length >= Math.min(LEAST_TICKED, unticked.length) ? ticked : unticked;
    if (!rounds.length) return undefined;
    // The two loops of a round see the machine at one speed, so their ratio is far steadier than either.
    const bareRatio = middleMean(rounds.map(({ probed, bare }) => bare.wholeNs / probed.wholeNs));
    const wholeNs = steadyMean(rounds.map(({ probed }) => probed.wholeNs));
    const probed = partsOf(wholeNs, rounds, "probed");
    const bare = partsOf(bareRatio * wholeNs, rounds, "bare");
    const readingNs = (probed.clockReads - bare.clockReads) * clockReadNs;
    const wholeAddedNs = Math.max(0, (1 - bareRatio) * wholeNs - readingNs);
    const addedNs = Math.max(LEAST_UNSEEN * wholeAddedNs, probed.unseenNs - bare.unseenNs - readingNs);
    // Unprobed, the loop and the body that it calls cannot be told apart. Each is taken as half.
    const calleeNs = Math.min(addedNs, Math.max(0, probed.calleeNs - (bare.unseenNs + readingNs) / 2));
    const bareShare = bare.unseenNs / (bare.unseenNs + addedNs) || 0;
    return { callerNs: addedNs - calleeNs, calleeNs, bareShare };
  }
}

// In any other, the bare loop lost its core.
function isPossible({ probed, bare }: Round): boolean {
  return probed.wholeNs > bare.wholeNs;
}

function isTicked({ probed, bare }: Round): boolean {
  return probed.clockReads + bare.clockReads < FEW_READS;
}

function partsOf(
  wholeNs: number,
  rounds: Round[],
  loop: keyof Round,
): { unseenNs: number; calleeNs: number; clockReads: number } {
  const timings = rounds.map((round) => round[loop]);
  // A late tick charges much to one part, so no run counts for more than twice the usual length.
  const total = (part: keyof Timing) =>
    mean(timings.map((timing) => timing[part] * Math.min(1, (2 * wholeNs) / timing.chargedNs)));
  const chargedNs = total("chargedNs");
  return {
    unseenNs: wholeNs * (chargedNs ? 1 - total("seenNs") / chargedNs : 1),
    calleeNs: wholeNs * (chargedNs ? total("calleeNs") / chargedNs : 1 / 2),
    clockReads: steadyMean(timings.map((timing) => timing.clockReads)),
  };
}

/** A mean in which a round that lost its core counts for no more than twice the median. */
export function steadyMean(values: number[]): number {
  const median = values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
  return mean(values.map((value) => Math.min(value, 2 * median)));
}

/** Without the lowest and the highest quarter. */
function middleMean(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const cut = Math.floor((sorted.length + 1) / 4);
  return mean(sorted.slice(cut, sorted.length - cut));
}

function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
}
