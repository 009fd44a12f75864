// Applies the collector's ready-made rules, and notes which of them matched.
import type { Message, Rule } from "./protocol";

/** `name`, `runtime`, `module`, and any field that a runtime's rules test. */
export type FilterSubject = { name: string; runtime: string } & Record<string, string>;

// Names are kept only to suggest the nearest one for a pattern that matched nothing.
const MAX_NAMES_SEEN = 20_000;

export class Filter {
  private compiled: { rule: Rule; tests: [string, RegExp][] }[] = [];
  private unmatched = new Set<string>();
  private matched: string[] = [];
  private seen: string[] = [];
  private seenCount = 0;

  constructor(rules: Rule[]) {
    this.setRules(rules);
  }

  get rules(): Rule[] {
    return this.compiled.map(({ rule }) => rule);
  }

  setRules(rules: Rule[]): void {
    this.compiled = rules.map((rule) => ({
      rule,
      tests: Object.entries(rule.conditions).map(([field, source]) => [
        field,
        new RegExp(`^(?:${source})`, "s"),
      ]),
    }));
    this.unmatched = new Set(rules.map((rule) => rule.text));
    this.seenCount = 0;
  }

  /** Whether a function is recorded if no rule matches it. */
  get includesByDefault(): boolean {
    return !this.compiled[0]?.rule.include;
  }

  /** What the last matching rule says, if any matches. */
  verdict(subject: FilterSubject): boolean | undefined {
    const matching = this.compiled.filter(({ tests }) =>
      tests.every(([field, test]) => subject[field] !== undefined && test.test(subject[field])),
    );
    this.noteUse(
      matching.map(({ rule }) => rule.text),
      [subject.name],
    );
    return matching.at(-1)?.rule.include;
  }

  selects(subject: FilterSubject): boolean {
    return this.verdict(subject) ?? this.includesByDefault;
  }

  /** For rules that were applied elsewhere: the texts of those that matched, and the names tried. */
  noteUse(matched: string[], seen: string[]): void {
    this.matched.push(...matched.filter((text) => this.unmatched.delete(text)));
    if (!this.unmatched.size) return;
    for (const name of seen) {
      if (this.seenCount++ < MAX_NAMES_SEEN) this.seen.push(name);
    }
  }

  takeUse(): Message | undefined {
    const use = { matched: this.matched, seen: this.unmatched.size ? this.seen : [] };
    this.matched = [];
    this.seen = [];
    return use.matched.length || use.seen.length ? { type: "filter-use", ...use } : undefined;
  }
}
