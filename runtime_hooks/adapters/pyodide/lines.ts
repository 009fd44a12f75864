// Decides whose lines are recorded, and keeps those that nobody asked for within a budget.
import { EVERY_HIT, EXCLUDED, LINES_ENDED, LINES_KEY } from "../../assembly/pyodide/verdicts";
import { REHEARSED_FUNCTION } from "../../assembly/recorder/layout";
import { Filter, type FilterSubject } from "../../filter";
import { nowUs } from "../../platform";
import type { Session } from "../../session";

// A hit costs about 0.15 µs, so at this pace lines take under 5% of the time.
const MICROSECONDS_PER_HIT = 4;
// A function often fills its lists in cheap loops before it comes to its slow line. This is given once.
const FIRST_HITS = 150_000;
const BURST_HITS = 8192;
const FEWEST_HITS_JUDGED = 256;

export class Lines {
  private readonly wanted: Filter;
  /** By function id: the code objects that it has had, while its lines are within the budget. */
  private readonly budgeted = new Map<number, Set<number>>();
  private readonly ended = new Set<number>();
  private reviewedAt: number | undefined;
  private hitsBefore = new Map<number, number>();
  private isFull = false;

  constructor(
    private readonly session: Session,
    private readonly keySalt: number,
    private readonly listen: (code: number, everyHit: boolean) => void,
    private readonly stopListening: (code: number) => void,
  ) {
    this.wanted = new Filter(session.config.lineRules);
    session.on("idle", () => this.report());
    session.on("ending", () => this.report());
  }

  /** For each code object as it is identified. `functionId` is not positive for one that is excluded. */
  decide(code: number, functionId: number, subject?: FilterSubject, isOwn = false): void {
    const isAskedFor = subject !== undefined && this.wanted.verdict(subject) === true;
    const isBudgeted = isOwn && !isAskedFor && this.session.config.ownLines && !this.ended.has(functionId);
    if (isBudgeted) this.budgeted.set(functionId, (this.budgeted.get(functionId) ?? new Set()).add(code));
    this.bind(code, isAskedFor ? functionId | EVERY_HIT : isBudgeted ? functionId : EXCLUDED);
    if (isAskedFor || isBudgeted) this.listen(code, isAskedFor);
  }

  rehearse(code: number, everyHit: boolean): void {
    this.bind(code, REHEARSED_FUNCTION);
    this.listen(code, everyHit);
  }

  /** The hits that were allowed are used up. Gives how many more are. */
  review(): number {
    const [before, now] = [this.reviewedAt, nowUs()];
    this.reviewedAt = now;
    if (before === undefined) return FIRST_HITS;
    if (now - before >= BURST_HITS * MICROSECONDS_PER_HIT) return BURST_HITS;
    const totals = [...this.session.recorder.memory.lineTotals()].filter(([id]) => this.budgeted.has(id));
    const recentHits = ([id, { hits }]: (typeof totals)[number]) => hits - (this.hitsBefore.get(id) ?? 0);
    const cheap = totals.filter(
      ([, { hits, us }]) => hits >= FEWEST_HITS_JUDGED && us < hits * MICROSECONDS_PER_HIT,
    );
    // One that was slow at first, or that recurses, can be too cheap now without seeming so.
    const busiest = totals.filter(
      (each) => recentHits(each) > BURST_HITS / 8 && now - before < recentHits(each) * MICROSECONDS_PER_HIT,
    );
    this.end([...cheap, ...busiest].map(([id]) => id));
    this.hitsBefore = new Map(totals.map(([id, { hits }]) => [id, hits]));
    return BURST_HITS;
  }

  /** At the first line after their end, which has closed the line before. */
  silence(code: number): void {
    this.bind(code, EXCLUDED);
    this.stopListening(code);
  }

  private end(functionIds: number[]): void {
    for (const id of functionIds) {
      for (const code of this.budgeted.get(id) ?? []) {
        // Unless it has been freed, and its address is another's.
        if (this.session.recorder.lookup(code ^ this.keySalt) === id) this.bind(code, LINES_ENDED);
      }
      this.budgeted.delete(id);
      this.ended.add(id);
    }
    if (functionIds.length) this.session.send({ type: "partial-lines", functions: functionIds });
  }

  private bind(code: number, value: number): void {
    this.session.recorder.bind((code + LINES_KEY) ^ this.keySalt, value);
  }

  private report(): void {
    const use = this.wanted.takeUse();
    if (use) this.session.send(use);
    if (this.isFull || this.session.recorder.hasRoomForLines()) return;
    this.isFull = true;
    this.session.send({ type: "partial-lines" });
  }
}
