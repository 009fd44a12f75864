/** All view state, kept in the URL's fragment so that it also works in a page opened from disk. */

import { signal } from "@preact/signals";
import type { Range, Scope, TreeView } from "../data/answers";

export const TABS = ["overview", "tree", "flame", "timeline"] as const;
export type Tab = (typeof TABS)[number];

export interface Route extends Scope {
  profile?: string;
  /** The profile to compare with. */
  base?: string;
  tab?: Tab;
  view?: TreeView;
  /** A column's name, after "-" if the usual order is reversed. */
  sort?: string;
  search?: string;
  regex?: boolean;
  /** The function in the panel. */
  function?: number;
  /** The key of the selected tree node. */
  node?: number;
  /** The keys of the deepest open nodes. All above them are open too. */
  open?: readonly number[];
  chains?: readonly (readonly number[])[];
  /** The selected bar of the timeline: track, row and start. */
  bar?: string;
  zoom?: Range;
  flameZoom?: Range;
  closedTracks?: readonly string[];
  /** What colours a differential flame graph. */
  metric?: "time" | "calls";
  /** On the home page: the profiles picked for comparing. */
  picked?: readonly string[];
}

interface Codec<Value> {
  read(texts: string[]): Value | undefined;
  write(value: Value): string[];
}

const one = <Value>(read: (text: string) => Value | undefined, write: (value: Value) => string = String) => ({
  read: ([first = ""]: string[]) => read(first),
  write: (value: Value) => [write(value)],
});
const numbers = (text: string, radix: number) =>
  text
    .split("_")
    .map((part) => Number.parseInt(part, radix))
    .filter(Number.isSafeInteger);
const choice = <Value extends string>(values: readonly Value[]) =>
  one((text) => values.find((value) => value === text));
const text = one((value) => value);
const texts: Codec<readonly string[]> = { read: (values) => values, write: (values) => [...values] };
const count = one((value) => (/^\d{1,15}$/.test(value) ? Number(value) : undefined));
const range = one<Range>(
  (value) => {
    const [start = 0, end = -1] = numbers(value, 10);
    return end >= start ? [start, end] : undefined;
  },
  (value) => value.map(Math.round).join("_"),
);

const CODECS: { [Name in keyof Required<Route>]: Codec<Required<Route>[Name]> } = {
  profile: text,
  base: text,
  tab: choice(TABS),
  view: choice(["top-down", "bottom-up", "flat"]),
  section: text,
  range,
  thread: count,
  steps: texts,
  raw: one((value) => value === "true"),
  sort: text,
  search: text,
  regex: one((value) => value === "true"),
  function: count,
  node: count,
  bar: text,
  zoom: range,
  flameZoom: range,
  closedTracks: texts,
  metric: choice(["time", "calls"]),
  picked: texts,
  open: one<readonly number[]>(
    (value) => numbers(value, 36),
    (keys) => keys.map((key) => key.toString(36)).join("_"),
  ),
  chains: {
    read: (values) => values.map((value) => numbers(value, 10)),
    write: (chains) => chains.map((chain) => chain.join("_")),
  },
};
const FIELDS = Object.entries(CODECS) as [keyof Route, Codec<unknown>][];

export function parseRoute(fragment: string): Route {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ""));
  const present = FIELDS.filter(([name]) => parameters.has(name));
  return Object.fromEntries(present.map(([name, codec]) => [name, codec.read(parameters.getAll(name))]));
}

export function linkTo(target: Route): string {
  const parameters = new URLSearchParams();
  for (const [name, codec] of FIELDS) {
    if (target[name] === undefined) continue;
    for (const value of codec.write(target[name])) parameters.append(name, value);
  }
  return `#${parameters.toString() || "profiles"}`;
}

export const route = signal(parseRoute(location.hash));

// Browsers refuse to rewrite the URL as often as a zoom gesture changes it.
const URL_PAUSE_MS = 350;
let urlTimer: number | undefined;

function writeUrl(): void {
  urlTimer = undefined;
  const link = linkTo(route.peek());
  if (link === location.hash) return;
  history.replaceState(null, "", link);
  urlTimer = window.setTimeout(writeUrl, URL_PAUSE_MS);
}

/** A small change, which the Back button does not stop at. */
export function adjust(change: Route): void {
  route.value = { ...route.peek(), ...change };
  if (urlTimer === undefined) writeUrl();
}

/** A step that the Back button undoes. */
export function navigate(change: Route, from: Route = route.peek()): void {
  history.replaceState(null, "", linkTo(route.peek()));
  route.value = { ...from, ...change };
  history.pushState(null, "", linkTo(route.peek()));
}

window.addEventListener("hashchange", ({ newURL }) => {
  // Not `location`: a delayed write of the old state may have come between the click and this event.
  route.value = parseRoute(new URL(newURL).hash);
  if (location.href !== newURL) history.replaceState(null, "", newURL);
});
