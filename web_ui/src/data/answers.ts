/** The questions that collector/present/views/answers takes, and the shapes of its answers. Times are in µs. */

import type { Aot, Component, Frames, ModuleTotals, PickedFrame, SectionRuns, Startup } from "./table_rows";

export type Column = Int8Array | Int16Array | Int32Array | Float64Array;
export type Range = readonly [number, number];
/** The key of a flame graph's bar, and where it starts and ends. */
export type Anchor = readonly [key: number, start: number, end: number];
export type TreeView = "top-down" | "bottom-up" | "flat";

export interface Scope {
  range?: Range;
  section?: string;
  /** One run of the section, from 1. */
  occurrence?: number | "slowest";
  thread?: number;
  steps?: readonly string[];
  /** The probes' cost is left in the times. */
  raw?: boolean;
  /** Otherwise that depends on what ran. */
  libraries?: "folded" | "shown";
  /** The name of a metric of memory. Its figures then stand where times do, in `self_us` and the like. */
  measure?: string;
}

export interface ChartWindow {
  start: number;
  end: number;
  pixels: number;
  rows?: Record<string, Range>;
  anchor?: Anchor;
}

export interface Question extends Scope {
  base?: string;
  swapped?: boolean;
  subject?: string;
  window?: ChartWindow;
  function?: number;
  chains?: readonly (readonly number[])[];
}

export interface Info {
  url: string;
  label: string;
  started_at: number;
  duration_us: number;
  complete: boolean;
  end_reason: string;
  browser: string;
  commit: string | null;
  clock: string;
  options: { target?: unknown };
}

export interface Filter {
  pattern: string;
  include: boolean;
}

export interface Runtime {
  name: string;
  title: string;
  hues: readonly [centre: number, width: number];
}

export interface EventKind {
  name: string;
  hue: number;
  is_section: boolean;
  names_kind: boolean;
}

/** A figure that only some profiles have. Where there are `Figures`, its column is among them. */
export interface NodeCounter {
  name: string;
  title: string;
  hint: string;
  unit: "count" | "time" | "bytes";
}

export interface Metric extends Omit<NodeCounter, "hint"> {
  counter: string;
}

export interface Legend {
  runtimes: Runtime[];
  event_kinds: EventKind[];
  counters: NodeCounter[];
  /** Those of memory that the profile holds. */
  metrics: Metric[];
}

export interface Status {
  legend: Legend;
  version: string;
  functions_version: string;
  info: Info;
  base: Info | null;
  /** What profiling added. Null if that was not measured, and so the times are not corrected. */
  probe_us: number | null;
  node_count: number;
  threads: { name: string; stack: { function: number; running_us: number }[] }[];
  sections: { name: string; count: number; ranges: Range[] }[];
  slowest: SectionRun | null;
  has_startup: boolean;
  has_compiled_methods: boolean;
  has_components: boolean;
  live?: { paused: boolean; pending: boolean; filters: Filter[] } | null;
}

export interface Interned {
  texts: string[];
  ids: Column;
}

export interface Functions {
  name: string[];
  namespace: Interned;
  runtime: Interned;
  module: Interned;
  file: Interned;
  mode: Interned;
  name_source: Interned;
  source: Interned;
  no_source: Interned;
  line: Column;
  index: Column;
  library: Column;
  sampled: Column;
}

/** What a scope does to the profile. */
export interface ScopeFacts {
  is_folded: boolean;
  folds_by_default: boolean;
  has_libraries: boolean;
  notes: string[];
  warnings: string[];
  /** The step that left nothing. */
  unmatched: string | null;
  /** From the start of the first time that it picks to the end of the last. */
  span: Range | null;
}

export interface Counted {
  /** More calls may have been made than it says. */
  is_lower_bound: boolean;
}

export interface Figures {
  calls: Column;
  resumes: Column;
  self_us: Column;
  total_us: Column;
  /** Bits of ROUGH. */
  rough: Column;
  /** By counter, the rows that are known only from samples. */
  estimates: Record<string, Column>;
}

export interface Tree extends Figures, Counted {
  view: TreeView;
  parent: Column;
  function: Column;
  thread: Column;
  key: Column;
  truncated?: Column;
  base?: Figures;
  whole_us: number;
  is_folded: boolean;
}

/** Bars come by row, and within a row from left to right. */
export interface Track {
  id: string;
  label: string;
  thread?: number;
  rows: number;
  row: Column;
  start: Column;
  end: Column;
  function?: Column;
  events?: { kind: string; name: string; detail: [string, string][] }[];
  key?: Column;
  calls?: Column;
  self_us?: Column;
  total_us?: Column;
  rough?: Column;
  base?: { calls: Column; total_us: Column };
}

export interface Counter {
  label: string;
  peak: number;
  time_us: Column;
  bytes: Column;
}

export interface ChartData extends Partial<Counted> {
  extent: number;
  tracks: Track[];
  counters: Counter[];
  note: string;
  /** Where the window's anchor is now. */
  anchor?: Anchor | null;
}

export interface Hot {
  function: number;
  calls: number;
  self_us: number;
  is_rough: boolean;
}

export interface Hottest extends Counted {
  /** All the busy time, and the part of it that is in no function. */
  whole_us: number;
  unprofiled_us: number;
  is_folded: boolean;
  hottest: Hot[];
}

export interface SectionRun {
  kind: string;
  name: string;
  occurrence: number;
  start_us: number;
  end_us: number;
}

export interface Overview extends Hottest {
  calls: number;
  is_rough: boolean;
  function_count: number;
  sections: SectionRun[];
  section_count: number;
  namespaces: { runtime: string; name: string; self_us: number }[];
  runtimes: { runtime: string; self_us: number; sampled: boolean }[];
  notices: { code: string; message: string }[];
}

export interface Neighbours extends Counted {
  edges: { caller: Column; callee: Column; calls: Column; total_us: Column };
  totals: Figures;
  /** Own time, with that of folded libraries. */
  charged_us: Column;
}

export interface Sentence {
  is_detail: boolean;
  parts: { text: string; kind: "plain" | "title" | "code" | "place"; function?: number; line?: number }[];
}

/** A row for each line. `total` holds all that the line calls, and so does `of_function`. */
export interface Lines {
  function: Column;
  line: Column;
  hits: Column;
  total: Column;
  of_function: Column;
  is_rough: Column;
  is_partial: Column;
  /** It may be called the hottest. */
  is_telling: Column;
}

export interface Answers {
  status: Status;
  functions: Functions;
  scope: ScopeFacts;
  tree: Tree;
  flame: ChartData;
  timeline: ChartData;
  overview: Overview;
  causes: Hottest & { has_unnamed: boolean; path: { function: number; calls: number }[] };
  startup: { startup: Startup | null };
  sections: { rows: SectionRuns[] };
  frames: Frames;
  frame: PickedFrame;
  modules: Counted & { rows: ModuleTotals[]; whole_us: number };
  components: Counted & { rows: Component[]; whole_us: number };
  aot: Counted & Aot & { whole_us: number };
  verdict: { headline: string; direction: number; details: { text: string; function: number | null }[] };
  change: {
    lines: { sign: string; base_line: number | null; new_line: number | null; text: string }[];
    /** A table, with its headings first. */
    figures: string[][];
  };
  findings: { frames: Sentence[]; lines: Sentence[]; memory: Sentence[]; is_about_memory: boolean };
  lines: { lines: Lines | null };
  neighbours: Neighbours;
  slowest: { function: Column; thread: Column; row: Column; start: Column; end: Column };
  source: { lines: [style: string, text: string][][] };
}

export type Figure = Exclude<keyof Figures, "estimates">;

export function columnOf(figures: Figures, { name }: NodeCounter): Column | undefined {
  return Reflect.get(figures, name);
}

/** The times that are mostly correction: ROUGH_OWN and ROUGH_TOTAL in collector/analysis/doubt.py. */
const ROUGH = { self_us: 1, total_us: 2 };

export function isRough(
  figures: { rough?: Column } | undefined,
  time: keyof typeof ROUGH,
  place: number,
): boolean {
  return (at(figures?.rough, place) & ROUGH[time]) !== 0;
}

export function at(column: ArrayLike<number> | undefined, place: number): number {
  return column?.[place] ?? 0;
}
