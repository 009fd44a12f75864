// The app's API. Where the profiler is absent, it does nothing.

/** Run `work` as a named section, which lasts until its promise settles if it returns one. */
export function section<Result>(name: string, work: () => Result): Result;

/** Put a named moment on the timeline. `detail` is anything that can be JSON. */
export function mark(name: string, detail?: unknown): void;

/** Count calls from here on, after `stop()` or `--paused`. */
export function start(): void;

/** Count nothing until `start()`. */
export function stop(): void;

/** Profile a Pyodide that was loaded before the shim. */
export function attach(pyodide: unknown): void;

/**
 * Put the entries of `collector export --format marks` on this page's performance timeline. Needs no profiler.
 * `at` is when the profile begins, on the clock of `performance.now()`.
 */
export function replay(
  exported: {
    entries: { entryType: string; name: string; startTime: number; duration: number; detail: unknown }[];
  },
  at?: number,
): void;
