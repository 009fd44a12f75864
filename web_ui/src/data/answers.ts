/** The questions that collector/present/views/answers takes, and the shapes of its answers. Times are in µs. */

export type Column = Int8Array | Int16Array | Int32Array | Float64Array;
export type Range = readonly [number, number];
export type TreeView = "top-down" | "bottom-up" | "flat";

export interface Scope {
  range?: Range;
  section?: string;
  thread?: number;
  steps?: readonly string[];
  /** The probes' cost is left in the times. */
  raw?: boolean;
}

export interface ChartWindow {
  start: number;
  end: number;
  pixels: number;
  rows?: Record<string, Range>;
}

export interface Question extends Scope {
  base?: string;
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
}

export interface Filter {
  pattern: string;
  include: boolean;
}

export interface Runtime {
  name: string;
  title: string;
  hues: readonly [centre: number, width: number];
  no_source: string | null;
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

export interface Legend {
  runtimes: Runtime[];
  event_kinds: EventKind[];
  counters: NodeCounter[];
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
  live?: { paused: boolean; filters: Filter[] } | null;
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
  name_source: Interned;
  source: Interned;
  line: Column;
  index: Column;
  library: Column;
}

export interface Figures {
  calls: Column;
  resumes: Column;
  self_us: Column;
  total_us: Column;
  /** Bits of ROUGH. */
  rough: Column;
}

export interface Tree extends Figures {
  view: TreeView;
  parent: Column;
  function: Column;
  thread: Column;
  key: Column;
  truncated?: Column;
  base?: Figures;
  whole_us: number;
  note: string;
}

/** Bars come by row, and within a row from left to right. */
export interface Track {
  id: string;
  label: string;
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

export interface ChartData {
  extent: number;
  tracks: Track[];
  counters: Counter[];
  note: string;
}

export interface Overview {
  whole_us: number;
  calls: number;
  is_rough: boolean;
  function_count: number;
  note: string;
  sections: { kind: string; name: string; start_us: number; end_us: number }[];
  section_count: number;
  hottest: { function: number; calls: number; self_us: number; is_rough: boolean }[];
  namespaces: { runtime: string; name: string; self_us: number }[];
  runtimes: { runtime: string; self_us: number }[];
  notices: { code: string; message: string }[];
}

export interface Neighbours {
  edges: { caller: Column; callee: Column; calls: Column; total_us: Column };
  totals: Figures;
  whole_us: number;
}

export interface Answers {
  status: Status;
  functions: Functions;
  tree: Tree;
  flame: ChartData;
  timeline: ChartData;
  overview: Overview;
  startup: { end_us: number; phases: { name: string; us: number }[] };
  neighbours: Neighbours;
  slowest: { function: Column; thread: Column; row: Column; start: Column; end: Column };
  source: { lines: [style: string, text: string][][] };
}

/** Undefined where the figures do not come from the counters, as in a short range of time. */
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
