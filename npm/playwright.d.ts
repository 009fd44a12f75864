import type {
  PlaywrightTestArgs,
  PlaywrightTestOptions,
  PlaywrightWorkerArgs,
  PlaywrightWorkerOptions,
  TestType,
} from "@playwright/test";
import type { RecordingOptions } from "./options.js";

export { expect } from "@playwright/test";

/** The bytes include all that the function calls, and need the option `memory`. */
export interface Budget {
  calls?: number;
  totalMs?: number;
  selfMs?: number;
  allocatedBytes?: number;
  liveBytes?: number;
}

export interface FunctionResult {
  name: string;
  calls: number;
  resumes: number;
  selfMs: number;
  totalMs: number;
  file: string | null;
  line: number | null;
  allocatedBytes: number | null;
  liveBytes: number | null;
  /** Its times come from samples, and `calls` is 0 because they are unknown. */
  sampled: boolean;
}

/**
 * A name is a function's full name or a filter pattern, whose functions are added up. One that matches nothing
 * is an error, so that a typo cannot pass a budget.
 */
export interface Results {
  /** Rejects, with the call paths that spent the budget, if a figure is over its limit. */
  assertBudget(name: string, budget: Budget): Promise<void>;
  function(name: string): Promise<FunctionResult>;
  /** Most calls first. */
  callers(name: string): Promise<{ name: string; calls: number; totalMs: number }[]>;
  top(count?: number, by?: keyof Budget): Promise<FunctionResult[]>;
  /** Whether it ran. */
  has(name: string): Promise<boolean>;
  summary(): Promise<{ calls: number; sections: string[]; warnings: string[]; complete: boolean }>;
}

export interface Recording {
  /** Names what the app runs during `step`. Wait in there until the app has finished. */
  section<Result>(name: string, step: () => Result | Promise<Result>): Promise<Result>;
  /** What has been recorded so far: all of it, a section or an interaction, or one run of that, from 1. */
  results(section?: string, occurrence?: number | "slowest"): Results;
}

export interface WasmscopeOptions {
  wasmscopeOptions: RecordingOptions;
}

/** Playwright's `test`. It records every page of the test's context, and attaches the profile to the report. */
export const test: TestType<
  PlaywrightTestArgs & PlaywrightTestOptions & WasmscopeOptions & { wasmscope: Recording },
  PlaywrightWorkerArgs & PlaywrightWorkerOptions
>;
