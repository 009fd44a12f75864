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
