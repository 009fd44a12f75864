/** What the figures are of. The collector puts a metric of memory in place of time, in the same columns. */

import { FORMAT_OF_UNIT } from "../format";
import type { Metric, Scope } from "./answers";
import { legend } from "./legend";

export interface ShownMetric extends Metric {
  /** In the middle of a sentence. */
  noun: string;
  roughHint: string;
  format(amount: number, isRough?: boolean): string;
}

const TIME: Metric = { name: "time", counter: "self_us", title: "Time", unit: "time" };
export const ESTIMATE_HINT = "Estimated from samples";

export function metricOf(scope: Scope | undefined): ShownMetric {
  const metric = legend.value.metrics.find(({ name }) => name === scope?.measure) ?? TIME;
  return {
    ...metric,
    noun: metric.title.toLowerCase(),
    roughHint: metric === TIME ? "Rough: more than half of the raw time was the probes’ cost" : ESTIMATE_HINT,
    format: (amount, isRough) =>
      (isRough && (amount > 0 || metric === TIME) ? "~" : "") + FORMAT_OF_UNIT[metric.unit](amount),
  };
}
