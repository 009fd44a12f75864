/** The figures beside the lines of one function. */

import { at } from "../data/answers";
import { metricOf } from "../data/metric";
import { counted, formatCount, formatShare } from "../format";
import { useAnswer } from "../state/open_profile";
import { route } from "../state/route";
import { scopeOf } from "../state/scope";

export interface LineFigure {
  /** Of the function's total, from 0 to 1. */
  heat: number;
  amount: string;
  hits: string;
  hint: string;
}

export interface LineFigures {
  byLine: Map<number, LineFigure>;
  hottest?: number;
  caption: string;
}

export function useLineFigures(id: number, name: string): LineFigures | undefined {
  const { data, question, stale } = useAnswer("lines", { ...scopeOf(route.value), function: id });
  const lines = stale ? undefined : data?.lines;
  const rows = lines ? [...lines.function.keys()].filter((row) => lines.function[row] === id) : [];
  if (!lines || !rows.length) return undefined;
  const metric = metricOf(question);
  const whole = at(lines.of_function, at(rows, 0));
  const figure = (row: number): LineFigure => {
    const [total, hits, isPartial] = [
      at(lines.total, row),
      at(lines.hits, row),
      at(lines.is_partial, row) > 0,
    ];
    const isRough = at(lines.is_rough, row) > 0;
    const hints = [
      `${formatShare(total, whole)} of the function’s ${metric.noun}`,
      hits > 0 && `${isPartial ? "At least " : ""}${counted(hits, "hit")}`,
      isRough && metric.roughHint,
    ];
    return {
      heat: total / (whole || 1),
      amount: (isPartial && metric.unit === "time" ? "≥" : "") + metric.format(total, isRough),
      hits: hits ? `${isPartial ? "≥" : ""}${formatCount(hits)}×` : "",
      hint: hints.filter(Boolean).join(". "),
    };
  };
  const top = rows.reduce((most, row) => (at(lines.total, row) > at(lines.total, most) ? row : most));
  const isPartial = rows.some((row) => lines.is_partial[row]);
  const caption = [
    `${metric.title} with all that the line calls, and hits${question?.base ? ", after" : ""}.`,
    isPartial && `Partial: only some hits were timed. To time them all, record with \`--lines ${name}\`.`,
    question?.range && "The ends of the range are rounded to about 100 ms.",
  ];
  return {
    byLine: new Map(rows.map((row) => [at(lines.line, row), figure(row)])),
    hottest: lines.is_telling[top] && lines.total[top] ? lines.line[top] : undefined,
    caption: caption.filter(Boolean).join(" "),
  };
}
