// Measures what probes cost on this thread, in short rounds between the app's own calls, so that both see
// the machine at the same speed.
import { OWN_TIME } from "../assembly/recorder/layout";
import { hasSharedMemory, isPage, nowUs, setTimer } from "../platform";
import type { Costs } from "../protocol";
import type { Recorder } from "../recorder/recorder";
import { Rounds, steadyMean, WANTED_ROUNDS } from "./estimate";
import { nanosecondsOf, playRound, type Rehearsal } from "./rehearsal";

export interface CalibrationHost {
  readonly recorderIfStarted: Recorder | undefined;
  readonly paused: boolean;
  readonly stopped: boolean;
  send(message: Costs): void;
  guard<Result>(what: string, action: () => Result): Result | undefined;
}

interface Measured {
  rehearsal: Rehearsal;
  rounds: Rounds;
  /** How many make a round of the wanted length. */
  calls: number;
}

const LOOP_US = { least: 400, most: 3000, inClockSteps: 8 };
const CALLS = { least: 500, most: 1 << 20 };
// Of a busy thread's time, rounds take one part in this many. The first few come sooner.
const PAUSE_IN_ROUNDS = { first: 10, often: 20, most: 100 };
// The first round takes longest, so short work on a page is not interrupted for it.
const SHORT_WORK_US = 30_000;
// Most apps have started by then, and a longer start hardly feels a slow first round.
const POSTPONED_MS = 3000;
const CLOCK_ROUNDS_KEPT = 64;

export class Calibration {
  private readonly kinds = new Map<string, Measured>();
  private readonly postponed: { rehearsal: Rehearsal; dueUs: number }[] = [];
  private readonly moduleKinds: Costs["modules"] = [];
  private readonly clockReadNs: number[] = [];
  private loopUs = LOOP_US.least;
  private pauseInRounds = PAUSE_IN_ROUNDS.first;
  private mostPauseInRounds = PAUSE_IN_ROUNDS.most;
  private ownUsBeforeRecorder = 0;
  private reportedOwnUs = 0;
  private hasNews = false;
  // A worker may never come to rest, and has no user to keep waiting.
  private mayPutOff = isPage;

  constructor(private readonly host: CalibrationHost) {}

  /** The first of a kind is kept. */
  add(rehearsal: Rehearsal): void {
    if (!this.has(rehearsal.kind))
      this.kinds.set(rehearsal.kind, { rehearsal, rounds: new Rounds(hasSharedMemory), calls: CALLS.least });
  }

  /** For one whose first round is so slow that it would hold up the app's start. */
  addLater(rehearsal: Rehearsal): void {
    this.postponed.push({ rehearsal, dueUs: nowUs() + 1000 * POSTPONED_MS });
    setTimer(() => this.makeUpPostponed(), POSTPONED_MS);
  }

  /** They have waited long enough, or the recording is about to be read or to end. */
  makeUpPostponed(): void {
    if (!this.postponed.length || this.host.stopped) return;
    this.addPostponed();
    this.whenIdle();
  }

  has(kind: string): boolean {
    return this.kinds.has(kind);
  }

  /** For probes that take longer than the code between them, so that their cost must be known more closely. */
  rehearseOften(): void {
    this.mostPauseInRounds = PAUSE_IN_ROUNDS.often;
  }

  /** The functions of a wasm module have no definitions to name their kind. */
  setModuleKind(hash: string, kind: string): void {
    if (this.moduleKinds.some((module) => module.hash === hash)) return;
    this.moduleKinds.push({ hash, kind });
    this.hasNews = true;
  }

  setClockStep(stepUs: number): void {
    this.loopUs = clamp(LOOP_US.inClockSteps * stepUs, LOOP_US);
  }

  /** The time that `action` takes is the profiler's, and is charged to no function. */
  ownWork<Result>(action: () => Result): Result {
    const recorder = this.host.recorderIfStarted;
    const began = recorder ? 0 : nowUs();
    recorder?.beginAbsence();
    try {
      return action();
    } finally {
      if (recorder) recorder.endAbsence();
      else if (!this.host.paused) this.ownUsBeforeRecorder += nowUs() - began;
    }
  }

  /** Inside the enter probe of a function of `runtime`. Gives the microseconds until the next time. */
  whileBusy(runtime: string): number {
    if (this.mayPutOff) {
      this.mayPutOff = false;
      return SHORT_WORK_US;
    }
    // No timer fires on a thread that never rests.
    if (this.postponed.some(({ dueUs }) => dueUs <= nowUs())) this.addPostponed();
    const mayRun = [...this.kinds.values()].filter(({ rehearsal }) => rehearsal.runtime === runtime);
    // A thread that never rests must have its figures too.
    if (!isPage) this.makeUpRounds(mayRun);
    const spentUs = this.play(mayRun);
    this.report();
    const pauseUs = this.pauseInRounds * Math.min(Math.max(spentUs, this.loopUs), 8 * this.loopUs);
    this.pauseInRounds = Math.min(2 * this.pauseInRounds, this.mostPauseInRounds);
    return pauseUs;
  }

  /** From the event loop: makes up the rounds that the app's work was too short for. */
  whenIdle(): void {
    this.makeUpRounds([...this.kinds.values()]);
    this.report();
  }

  report(): void {
    const ownUs = this.ownUsBeforeRecorder + (this.host.recorderIfStarted?.memory.float(OWN_TIME) ?? 0);
    if (ownUs === this.reportedOwnUs && !this.hasNews) return;
    this.reportedOwnUs = ownUs;
    this.hasNews = false;
    const clockReadNs = steadyMean(this.clockReadNs);
    const kinds = [...this.kinds.values()].flatMap(({ rehearsal: { kind, overlaps }, rounds }) => {
      const cost = rounds.cost(clockReadNs);
      if (!cost) return [];
      const { bareShare, ...parts } = cost;
      return { kind, ...parts, leastShare: overlaps ? bareShare : 0 };
    });
    this.host.send({ type: "costs", ownUs, clockReadNs, kinds, modules: this.moduleKinds });
  }

  private addPostponed(): void {
    for (const { rehearsal } of this.postponed.splice(0)) this.add(rehearsal);
  }

  private makeUpRounds(kinds: Measured[]): void {
    for (let turn = 0; turn < WANTED_ROUNDS.most; turn++) {
      const wanting = kinds.filter(({ rounds }) => rounds.wantsMore);
      if (!wanting.length) return;
      this.play(wanting);
    }
  }

  /** One round of each kind. Gives the microseconds that it took. */
  private play(kinds: Measured[]): number {
    const recorder = this.host.recorderIfStarted;
    if (!kinds.length || !recorder?.beginRehearsal()) return 0;
    const began = nowUs();
    try {
      for (const kind of kinds) this.playKind(recorder, kind);
      this.timeClock(recorder);
    } finally {
      recorder.endRehearsal();
    }
    return nowUs() - began;
  }

  private playKind(recorder: Recorder, kind: Measured): void {
    const round = this.host.guard("Measuring the probes' cost", () =>
      playRound(recorder, kind.rehearsal, kind.calls),
    );
    if (!round) return;
    kind.rounds.add(round);
    this.hasNews = true;
    kind.calls = clamp(
      Math.round(Math.min((1000 * this.loopUs) / round.probed.wholeNs, 16 * kind.calls)),
      CALLS,
    );
  }

  private timeClock(recorder: Recorder): void {
    const calls = Math.round(this.loopUs / 2);
    this.clockReadNs.push(nanosecondsOf(() => recorder.rehearseClock(calls)) / (2 * calls));
    if (this.clockReadNs.length > CLOCK_ROUNDS_KEPT) this.clockReadNs.shift();
  }
}

function clamp(value: number, { least, most }: { least: number; most: number }): number {
  return Math.min(Math.max(value, least), most);
}
