/** The records of collector/analysis that the views in tables/ list. Times are in µs. */

export interface Load {
  name: string;
  start_us: number;
  duration_us: number;
  own_us: number;
  bytes: number | null;
  is_nested: boolean;
}

export interface Startup {
  end_us: number;
  /** Less the wait for the profiler, which is `probing_us`. */
  duration_us: number;
  probing_us: number;
  ended_by: string;
  phases: { name: string; title: string; us: number }[];
  downloads: Load[];
  compiles: Load[];
  imports: Load[];
  packages: { name: string; us: number }[];
  gaps: { start_us: number; duration_us: number; after: string; before: string }[];
}

export interface SectionRuns {
  name: string;
  kind: string;
  runs: number;
  total_us: number;
  median_us: number;
  p95_us: number;
  worst_us: number;
  worst_occurrence: number;
  worst_range: readonly [number, number];
}

export interface ModuleTotals {
  name: string;
  runtime: string;
  library: boolean;
  sampled: boolean;
  functions: number;
  calls: number;
  self_us: number;
  total_us: number;
  is_own_rough: boolean;
  is_total_rough: boolean;
  hottest: number;
}

export interface Component {
  name: string;
  function: number;
  renders: number;
  render_us: number;
  is_render_rough: boolean;
  is_total_rough: boolean;
  total_us: number;
}

export interface SlowFrame {
  occurrence: number;
  start_us: number;
  duration_us: number;
  probe_us: number;
  /** The functions of the path that holds most of its extra time. */
  cause: number[];
}

export interface Frames {
  count: number;
  median_us: number;
  p95_us: number;
  worst_us: number;
  budget_us: number;
  over_budget: number;
  /** The slowest frame of each stretch. */
  strip: Record<"occurrence" | "duration_us", ArrayLike<number>>;
  slowest: SlowFrame[];
}

export interface PathFigures {
  calls: number;
  total_us: number;
  is_rough: boolean;
}

export interface PickedFrame extends SlowFrame {
  usual_us: number;
  rows: { function: number; depth: number; picked: PathFigures; usual: PathFigures }[];
  left_out: number;
}

export interface OwnFigures {
  calls: number;
  self_us: number;
  is_rough: boolean;
}

export interface Aot {
  modes: (OwnFigures & { name: string })[];
  fallbacks: (OwnFigures & { function: number })[];
  transitions: { direction: string; callers: (OwnFigures & { function: number })[] }[];
}
