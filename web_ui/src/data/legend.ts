/** How to draw the runtimes, events and counters of the open profile, as the collector tells it. */

import { signal } from "@preact/signals";
import type { EventKind, Legend, Runtime } from "./answers";

export const legend = signal<Legend>({ runtimes: [], event_kinds: [], counters: [], metrics: [] });

/** Nothing is drawn again unless it has changed. */
export function adoptLegend(latest: Legend): void {
  if (JSON.stringify(latest) !== JSON.stringify(legend.peek())) legend.value = latest;
}

// While recording, an answer can be a moment ahead of the legend.
export function runtimeOf(name: string): Runtime {
  const known = legend.value.runtimes.find((runtime) => runtime.name === name);
  return known ?? { name, title: name, hues: [0, 0] };
}

export function eventKindOf(name: string): EventKind {
  const known = legend.value.event_kinds.find((kind) => kind.name === name);
  return known ?? { name, hue: 0, is_section: false, names_kind: true };
}
