type Texts = string | readonly string[];

/** The flags of `collector serve`. Filters apply in the order given, and the last match wins. */
export interface RecordingOptions {
  include?: Texts;
  exclude?: Texts;
  callspec?: Texts;
  /** To mix the kinds of filter in one order. */
  filters?: readonly ({ include: string } | { exclude: string } | { callspec: string })[];
  /** The shortest call on the timeline, such as `"1ms"`. */
  minDuration?: string;
  /** Python functions whose every line is counted, or `false` to time no lines. */
  lines?: Texts | false;
  memory?: boolean;
  allocator?: Texts;
  native?: boolean;
  builtins?: boolean;
  symbols?: Texts;
  muteHot?: string;
  events?: Texts;
  marks?: boolean;
  source?: boolean;
  /** Whether the app's JavaScript is sampled. On by default. */
  js?: boolean;
  paused?: boolean;
  /** The folder of profiles. */
  store?: string;
  label?: string;
}
