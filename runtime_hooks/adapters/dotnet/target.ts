// A runtime's instance, and what the collector has found in its code.
import type { LocatedHooks } from "./hooks";
import type { MonoRuntime } from "./mono_runtime";

/** ProfilerLayout in collector/runtimes/dotnet/locator.py. */
export interface ProfilerLayout {
  head: number;
  filter: number;
  events: Record<string, { counter: number; callback: number } | undefined>;
  handler_frame: number | null;
  allocations_switch: number | null;
}

export interface Target {
  mono: MonoRuntime;
  table: WebAssembly.Table;
  layout: ProfilerLayout;
  hooks: LocatedHooks;
  exports: WebAssembly.Exports;
}
