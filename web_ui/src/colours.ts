/** Each runtime has a band of hues, and each of its namespaces a place in that band. */

import { eventKindOf, runtimeOf } from "./data/legend";
import { isDark } from "./state/theme";

const SLOWER_HUE = 27;
const FASTER_HUE = 240;

export interface Coloured {
  runtime: string;
  /** Among the namespaces of its runtime, in the order in which they first ran. */
  namespaceNumber?: number;
  library?: boolean;
}

/** A fill that the theme's text can be read on. `shade` runs from 0 to 1. */
function fill(hue: number, chroma: number, shade = 0.5): string {
  const lightness = isDark.value ? 0.4 + 0.11 * shade : 0.88 - 0.11 * shade;
  return `oklch(${lightness.toFixed(3)} ${chroma.toFixed(3)} ${hue.toFixed(0)})`;
}

/** Stepping by the golden ratio keeps the first few namespaces far apart, however many follow. */
function place({ runtime, namespaceNumber = 0 }: Coloured): { hue: number; shade: number; grey: boolean } {
  const across = (0.5 + namespaceNumber * 0.618) % 1;
  const shade = (0.5 + namespaceNumber * 0.414) % 1;
  const [centre, width] = runtimeOf(runtime).hues;
  return { hue: centre + (across - 0.5) * width, shade, grey: width === 0 };
}

export function barColour(item: Coloured): string {
  const { hue, shade, grey } = place(item);
  return fill(hue, grey ? 0 : item.library ? 0.06 : 0.1, shade);
}

/** The same hue, strong enough for a small mark. */
export function markColour(item: Coloured): string {
  const { hue, grey } = place(item);
  return `oklch(0.68 ${grey ? 0 : item.library ? 0.08 : 0.14} ${hue.toFixed(0)})`;
}

export const eventColour = (kind: string): string => fill(eventKindOf(kind).hue, 0.1);

/** Red for more and blue for less, stronger the larger the change is. */
export function changeColour(before: number, after: number): string {
  const change = (after - before) / Math.max(before, after, 1);
  const strength = Math.abs(change) < 0.02 ? 0 : Math.abs(change);
  return fill(change > 0 ? SLOWER_HUE : FASTER_HUE, 0.135 * strength, strength);
}
