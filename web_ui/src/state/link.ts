/** All view state, and its form as a URL's fragment, which also works in a page opened from disk. */

import type { Anchor, Range, Scope, TreeView } from "../data/answers";

export const TABS = [
  "overview",
  "tree",
  "flame",
  "timeline",
  "startup",
  "sections",
  "modules",
  "components",
  "aot",
  "frames",
] as const;
export type Tab = (typeof TABS)[number];

export interface Route extends Scope {
  profile?: string;
  /** The profile to compare with. */
  base?: string;
  /** The two were swapped, and their functions keep the numbers that they had. */
  swapped?: boolean;
  tab?: Tab;
  view?: TreeView;
  /** A column's name, after "-" if the usual order is reversed. */
  sort?: string;
  /** The same for the list of profiles, and for the views that are one table. */
  tableSort?: string;
  search?: string;
  regex?: boolean;
  /** The function in the panel. */
  function?: number;
  /** The line at which its source opens, if not the hottest. */
  line?: number;
  /** The key of the selected node, top-down and in the flame graph. */
  node?: number;
  /** The keys of the deepest open nodes. All above them are open too. */
  open?: readonly number[];
  /** The same two for the bottom-up tree. */
  callersNode?: number;
  callersOpen?: readonly number[];
  /** What is open during a search, which leaves the rest as it was. */
  searchOpen?: readonly number[];
  chains?: readonly (readonly number[])[];
  /** The selected bar of the timeline: track, row and start. */
  bar?: string;
  zoom?: Range;
  flameZoom?: Range;
  flameAnchor?: Anchor;
  closedTracks?: readonly string[];
  /** The number of the frame that is set against a usual one, if not the slowest. */
  frame?: number;
  /** What colours a differential flame graph. */
  metric?: "time" | "calls";
  /** On the home page: the profiles picked for comparing. */
  picked?: readonly string[];
  /** There, too: only the runs of this app, and only those in this state. */
  app?: string;
  state?: string;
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
const flag = one((value) => value === "true");
const keys = one<readonly number[]>(
  (value) => numbers(value, 36),
  (values) => values.map((key) => key.toString(36)).join("_"),
);

const CODECS: { [Name in keyof Required<Route>]: Codec<Required<Route>[Name]> } = {
  profile: text,
  base: text,
  swapped: flag,
  tab: choice(TABS),
  view: choice(["top-down", "bottom-up", "flat"]),
  section: text,
  occurrence: one<number | "slowest">((value) => (value === "slowest" ? value : count.read([value]))),
  range,
  thread: count,
  steps: texts,
  libraries: choice(["folded", "shown"]),
  raw: flag,
  measure: text,
  sort: text,
  tableSort: text,
  search: text,
  regex: flag,
  function: count,
  line: count,
  node: count,
  callersNode: count,
  bar: text,
  zoom: range,
  flameZoom: range,
  flameAnchor: one<Anchor>(
    (value) => {
      const [key = 0, start = 0, end = 0] = numbers(value, 10);
      return end > start ? [key, start, end] : undefined;
    },
    (anchor) => anchor.join("_"),
  ),
  closedTracks: texts,
  frame: count,
  metric: choice(["time", "calls"]),
  picked: texts,
  app: text,
  state: text,
  open: keys,
  callersOpen: keys,
  searchOpen: keys,
  chains: {
    read: (values) => values.map((value) => numbers(value, 10)),
    write: (chains) => chains.map((chain) => chain.join("_")),
  },
};
const FIELDS = Object.entries(CODECS) as [keyof Route, Codec<unknown>][];

// These name a place in a tree. A link that has any of them says which version of the UI made it.
const PLACES = ["function", "node", "open", "chains", "steps", "flameZoom"] as const;
const VERSION = "v";
const namesPlace = (target: Route) => PLACES.some((name) => target[name] !== undefined);

/** In the first version libraries were not folded, and all trees shared `node` and `open`. */
function upgraded({ node, open, ...rest }: Route): Route {
  const isUp = rest.view === "bottom-up" && rest.tab !== "flame";
  return {
    libraries: "shown",
    ...rest,
    [isUp ? "callersNode" : "node"]: rest.view === "flat" && rest.tab !== "flame" ? undefined : node,
    [rest.search ? "searchOpen" : isUp ? "callersOpen" : "open"]: open,
  };
}

export function parseRoute(fragment: string): Route {
  const parameters = new URLSearchParams(fragment.replace(/^#/, ""));
  const present = FIELDS.filter(([name]) => parameters.has(name));
  const parsed: Route = Object.fromEntries(
    present.map(([name, codec]) => [name, codec.read(parameters.getAll(name))]),
  );
  return namesPlace(parsed) && !parameters.has(VERSION) ? upgraded(parsed) : parsed;
}

export function linkTo(target: Route): string {
  const parameters = new URLSearchParams();
  for (const [name, codec] of FIELDS) {
    if (target[name] === undefined) continue;
    for (const value of codec.write(target[name])) parameters.append(name, value);
  }
  if (namesPlace(target)) parameters.append(VERSION, "2");
  return `#${parameters.toString() || "profiles"}`;
}
