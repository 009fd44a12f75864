// What the page and the collector say to each other. docs/wire-format.md is the reference.
// Times are whole microseconds on the sending thread's `performance.now()` clock.

export const WIRE_VERSION = 1;

export interface Rule {
  text: string;
  include: boolean;
  conditions: Record<string, string>;
}

/** From collector/runtimes/registry.py. */
export interface Runtime {
  /** By field of a function, a regular expression that finds library code. */
  library: Partial<Record<"name" | "module" | "file", string>>;
  devtoolsColours: [app: string, library: string];
}

/** From collector/model/event_kinds.py. */
export interface EventKind {
  track: string;
  devtoolsColour: string;
  isMarker: boolean;
}

/** Put in front of the shim by the collector that serves it. */
export interface Config {
  /** Where the collector's page-facing routes are, ending in a slash. */
  endpoint: string;
  rules: Rule[];
  minDurationUs: number;
  builtins: boolean;
  native: boolean;
  /** Whether the lines of the app's own functions are timed, within a budget. */
  ownLines: boolean;
  /** `--lines` */
  lineRules: Rule[];
  memory: boolean;
  marks: boolean;
  source: boolean;
  /** Whether the app's JavaScript is to be sampled, and what can do that here. See sampling/index.ts. */
  js: boolean;
  sampler?: "devtools" | "self-profiling";
  paused: boolean;
  events: EventGroup[];
  runtimes: Record<string, Runtime>;
  eventKinds: Record<string, EventKind>;
  /** Set when every page belongs to one recording, as under `collector record`. */
  recording?: string;
  /** The origin at which the collector hosts the app, and so can serve workers' bootstraps. */
  hosted?: string;
  /** How the page came by shared memory, if not by its own headers. See collector/server/app_host/isolation.py. */
  isolation?: { by: "flag" | "document-policy" | "embedder-policy"; isHidden: boolean; mayEnd?: boolean };
  /** Set by the shim that starts a worker from a blob. */
  worker?: WorkerStart;
}

export type RecordingIdentity = Pick<Hello, "recording" | "pageOrigin">;

/** What a worker's shim needs to know. */
export interface WorkerStart {
  /** The app's own script. */
  url: string;
  /** Where to load it from instead, if `url` is a blob that may be gone. */
  copy?: string;
  type: "classic" | "module";
  shared?: boolean;
  /** Its `Hello.thread`, if its parent chose that. */
  key?: string;
  recording?: RecordingIdentity;
  /** The BroadcastChannel on which to ask for `recording`, if the parent could not give it. */
  ticket?: string;
}

export interface FunctionDefinition {
  name: string;
  runtime: string;
  module: string;
  file?: string | undefined;
  line?: number | undefined;
  /** A key given to a `source` message. */
  source?: string | undefined;
  library?: boolean;
  /** Tells apart functions that have all else in common. */
  variant?: string | undefined;
  /** The kind of its probes, in `Costs`. By default its runtime. */
  probe?: string | undefined;
}

export type Defined = FunctionDefinition & { id: number };

export interface Hello {
  type: "hello";
  version: number;
  /** A secret shared by the threads of one recording. */
  recording: string;
  /** A worker's begins with its parent's and a slash. */
  thread: string;
  name: string;
  isPage: boolean;
  url: string;
  browser: string;
  /** Unix milliseconds of this thread's time 0, and of the top page's. */
  timeOrigin: number;
  pageOrigin: number;
  sharedClock: boolean;
  /** The last message that the collector has confirmed, if this is a reconnection. */
  saved?: number;
}

/** What changed in about 100 ms. Counters are running totals, so sending one twice is harmless. */
export interface Slice {
  type: "slice";
  start: number;
  end: number;
  firstNode: number;
  /** Per new node: parent (-1 for none), function. */
  nodes: Int32Array;
  counterNames: string[];
  /** Per changed node: its id, and then each of `counterNames`. */
  counters: Float64Array;
  firstSpan: number;
  spanCount: number;
  /** Empty, though `spanCount` is not 0, if they were dropped. */
  spans: Uint8Array;
  /** Per running call, outermost first: node, start. */
  stack: Float64Array;
  health: { repaired: number; tooDeep: number; ticking: number; stalled: number; longestStall: number };
  /** Made of several slices, because the collector fell behind. */
  merged?: boolean;
  /** The thread is in an atomic wait, and has done nothing since `end`. */
  parked?: boolean;
}

export interface TimelineEvent {
  type: "event";
  kind: string;
  name: string;
  start: number;
  /** Missing while it is still open; it is then sent again, with the same `id`, as it ends. */
  duration?: number;
  id?: number;
  /** JSON text of an object. */
  detail?: string | undefined;
}

/** What profiling has cost the thread so far. Each replaces the one before. */
export interface Costs {
  type: "costs";
  /** Naming, flushing, calibrating and the like. It is in no function's time. */
  ownUs: number;
  clockReadNs: number;
  /** What a call's probes add to its caller's own time and to its own, and the least that they leave. */
  kinds: { kind: string; callerNs: number; calleeNs: number; leastShare: number }[];
  modules: { hash: string; kind: string }[];
}

export type Message =
  | Slice
  | Costs
  | TimelineEvent
  | { type: "runtime"; name: string; clockStep: number }
  | ({ type: "function" } & Defined)
  | { type: "functions"; list: Defined[] }
  | { type: "module"; firstId: number; count: number; hash: string }
  // Kept for an export, as it is.
  | { type: "attachment"; kind: string; text: string }
  | { type: "source"; key: string; text: string }
  // The bytes of a file, which say their own encoding.
  | { type: "python-source"; key: string; bytes: Uint8Array }
  // The JSON text of a `Profiler.consoleProfileFinished` event.
  | { type: "samples"; event: string }
  | { type: "filter-use"; matched: string[]; seen: string[] }
  // `fields` is the JSON text of an object.
  | { type: "warning"; code: string; message: string; fields: string }
  // Some hits of these functions' lines were not recorded. With no list, that may be so of any function.
  | { type: "partial-lines"; functions?: number[] }
  | { type: "dropped"; count: number }
  | { type: "state"; paused: boolean }
  // From a worker with no shared memory: whether it may have calls that it has not reported.
  | { type: "busy"; busy: boolean }
  | { type: "terminated"; thread: string }
  | { type: "synced"; token: number; time: number }
  | { type: "end"; time: number };

/** Messages are numbered from 1, so that none is applied twice after a reconnection. */
export type Numbered = Message & { seq: number };

export type Command =
  | { type: "sync"; token: number; settle: boolean }
  | { type: "finish" }
  | { type: "pause"; paused: boolean }
  | { type: "filter"; rules: Rule[] };

export type Reply =
  | Command
  | { type: "welcome"; received: number }
  | { type: "saved"; seq: number }
  | { type: "refused"; reason: string };

/** The collector's routes for pages, relative to `Config.endpoint`. */
export const ROUTES = {
  socket: "socket",
  parting: "parting",
  alive: "alive",
  modules: "modules",
  probed: (hash: string) => `modules/${hash}/probed`,
  names: "names",
  hooks: (runtime: string) => `hooks/${runtime}`,
  cell: "cell",
  dotnetLayout: "dotnet/layout",
};

/** In every URL that the collector adds to an app that it hosts. */
export const HOSTED_MARKER = "__wasmscope__";
/** Where a service worker sends a page to have the shim put in. Request and answer carry the header. */
export const EDIT_PATH = `/${HOSTED_MARKER}/page`;
export const EDIT_HEADER = "x-wasmscope";
/** Values of that header. For a guess, the app's host answers 204 and not 404, which the console would show. */
export const GUESS = "guess";
export const ISOLATED_BY_APP = "isolated";
/** Asks the app's host to stop sending the isolation headers. */
export const ISOLATION_PATH = `/${HOSTED_MARKER}/isolation`;
/** In the value of the headers that are ours. */
export const ISOLATION_MARK = "by=wasmscope";
/** The key, for `Symbol.for`, of what a program that drives the browser awaits. */
export const READY_KEY = "wasmscope.ready";
/** And that of what it calls to have the samples so far handed in. */
export const SAMPLES_KEY = "wasmscope.samples";

export const EVENT_GROUPS = ["gc", "exceptions", "loader", "interop", "browser", "memory"] as const;
export type EventGroup = (typeof EVENT_GROUPS)[number];
