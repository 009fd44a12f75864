/** The figure columns of the call tree, and the order that each gives. */

import {
  at,
  columnOf,
  type Figure,
  type Figures,
  isRough,
  type NodeCounter,
  type Tree,
} from "../data/answers";
import type { FunctionTable } from "../data/function_table";
import { legend } from "../data/legend";
import { ESTIMATE_HINT, metricOf } from "../data/metric";
import { counted, FORMAT_OF_UNIT, formatCalls, formatChange, formatCount } from "../format";
import { route } from "../state/route";
import { scopeOf } from "../state/scope";
import type { Order } from "./outline";

export interface TreeColumn {
  name: string;
  title: string;
  hint: string;
  width: number;
  value(node: number): number;
  format(value: number): string;
  /** Gets a bar for its share of the whole. */
  bar?: boolean;
  /** A difference, which is ordered by its size and coloured by its sign. */
  change?: boolean;
  /** Dropped when the table is narrow. */
  minor?: boolean;
  /** Its time is mostly correction, or its bytes are estimated. */
  isRough?(node: number): boolean;
  /** It follows from calls, so it is unknown of a sampled function. */
  needsCalls?: boolean;
  roughHint?: string;
  detail?(node: number): string | undefined;
}

export const NAME = "name";

export function columnsOf(tree: Tree): TreeColumn[] {
  const metric = metricOf(scopeOf(route.value));
  const { title, noun, roughHint } = metric;
  const read = (figures: Figures, name: Figure) => (node: number) => at(figures[name], node);
  const timeIn = (figures: Figures, name: "self_us" | "total_us") => ({
    value: read(figures, name),
    roughHint,
    isRough: (node: number) => isRough(figures, name, node),
  });
  const { base } = tree;
  const calls: TreeColumn = {
    name: "calls",
    title: "Calls",
    hint: `How often it was called. ${tree.is_lower_bound ? "At least this often" : "Exact"}.`,
    width: 96,
    needsCalls: true,
    value: read(tree, "calls"),
    format: (count) => formatCalls(count, tree.is_lower_bound),
    detail: (node) =>
      at(tree.resumes, node) ? `Also resumed ${counted(at(tree.resumes, node), "time")}` : undefined,
  };
  const time = { format: metric.format, width: 84 };
  if (!base) {
    const mean = (node: number) =>
      at(tree.total_us, node) / (at(tree.calls, node) || Number.POSITIVE_INFINITY);
    const own =
      tree.is_folded && tree.view !== "top-down"
        ? {
            title: "Own + libraries",
            hint: `${title} in its own code, and in the library code that it called`,
          }
        : {
            title: "Own",
            hint: `${title} in its own code. A folded library frame also has that of the rest.`,
          };
    const wide = { ...time, width: 132, bar: true };
    return [
      calls,
      {
        ...wide,
        name: "total",
        title: "Total",
        hint: `${title} in it and all it called`,
        ...timeIn(tree, "total_us"),
      },
      { ...wide, ...own, name: "own", ...timeIn(tree, "self_us") },
      {
        ...time,
        ...timeIn(tree, "total_us"),
        name: "mean",
        title: "Mean",
        hint: `Total ${noun} per call`,
        value: mean,
        needsCalls: true,
        // Too few calls would make it too large.
        ...(tree.is_lower_bound && { format: () => "–", isRough: undefined }),
        minor: true,
      },
      ...legend.value.counters.flatMap((counter) =>
        counter.name === metric.counter ? [] : counterColumn(tree, counter),
      ),
    ];
  }
  const eitherIsRough = (name: "self_us" | "total_us") => (node: number) =>
    isRough(tree, name, node) || isRough(base, name, node);
  const change = (name: string, figure: Figure, format: (size: number) => string): TreeColumn => ({
    name: `${name}-change`,
    title: `Δ ${name}`,
    hint: "After minus before",
    width: 104,
    change: true,
    value: (node) => at(tree[figure], node) - at(base[figure], node),
    format: (value) => formatChange(value, format),
    detail: (node) => `${format(at(base[figure], node))} → ${format(at(tree[figure], node))}`,
  });
  return [
    {
      ...time,
      name: "before",
      title: "Before",
      hint: `Total ${noun} before`,
      ...timeIn(base, "total_us"),
      minor: true,
    },
    {
      ...time,
      name: "total",
      title: "After",
      hint: `Total ${noun} after`,
      ...timeIn(tree, "total_us"),
      minor: true,
    },
    { ...change("total", "total_us", metric.format), bar: true, isRough: eitherIsRough("total_us") },
    { ...change("own", "self_us", metric.format), bar: true, isRough: eitherIsRough("self_us") },
    { ...calls, hint: "Calls after", minor: true },
    { ...change("calls", "calls", formatCount), needsCalls: true },
  ];
}

function counterColumn(tree: Tree, counter: NodeCounter): TreeColumn[] {
  const { name, title, hint, unit } = counter;
  const column = columnOf(tree, counter);
  if (!column) return [];
  const figures = {
    value: (node: number) => at(column, node),
    isRough: (node: number) => at(tree.estimates[name], node) > 0,
  };
  const format = FORMAT_OF_UNIT[unit];
  return [{ name, title, hint, width: 96, minor: true, format, roughHint: ESTIMATE_HINT, ...figures }];
}

export interface Sorting {
  name: string;
  reversed: boolean;
}

export function sortingOf(text: string | undefined, tree: Tree, columns: TreeColumn[]): Sorting {
  const name = text?.replace(/^-/, "");
  if (name === NAME || columns.some((column) => column.name === name)) {
    return { name: name as string, reversed: name !== text };
  }
  return {
    name: (tree.view === "top-down" ? "total" : "own") + (tree.base ? "-change" : ""),
    reversed: false,
  };
}

/** Names from A to Z and figures from the largest, unless reversed. */
export function orderOf(
  sorting: Sorting,
  tree: Tree,
  columns: TreeColumn[],
  functions: FunctionTable,
): Order {
  const sign = sorting.reversed ? -1 : 1;
  const column = columns.find(({ name }) => name === sorting.name);
  if (!column) {
    const rank = functions.alphabeticalRanks();
    return ascending(tree, (node) => sign * at(rank, at(tree.function, node)));
  }
  return ascending(tree, (node) => -sign * Math.abs(column.value(node)));
}

/** Among equals, the most called comes first. */
function ascending({ calls }: Tree, keyOf: (node: number) => number): Order {
  return (nodes) => {
    const keys = Array.from(nodes, keyOf);
    const places = [...keys.keys()].sort(
      (first, second) =>
        (keys[first] as number) - (keys[second] as number) ||
        at(calls, at(nodes, second)) - at(calls, at(nodes, first)),
    );
    return Int32Array.from(places.map((place) => nodes[place] as number));
  };
}

/** What makes a path hot: its time, or in a comparison how much that changed. */
export function weightOf({ total_us, base }: Tree): (node: number) => number {
  // Not through `at`: this runs for every match of a search.
  if (!base) return (node) => total_us[node] as number;
  return (node) => Math.abs(at(total_us, node) - at(base.total_us, node));
}
