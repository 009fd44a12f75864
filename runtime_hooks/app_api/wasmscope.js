// Steers wasmscope from JavaScript. Copy this file into your app.
// Where the profiler is absent, it does nothing.

/** @returns {any} */
const profiler = () => Reflect.get(globalThis, "wasmscope");

/** Count calls from here on, after `stop()` or `--paused`. */
export function start() {
  profiler()?.start();
}

/** Count nothing until `start()`. */
export function stop() {
  profiler()?.stop();
}

/**
 * Put a named moment on the timeline.
 * @param {string} name
 * @param {unknown} [detail] anything that can be JSON
 */
export function mark(name, detail) {
  profiler()?.mark(name, detail);
}

/**
 * Run `work` as a named section, which lasts until its promise settles if it returns one.
 * @template Result
 * @param {string} name
 * @param {() => Result} work
 * @returns {Result}
 */
export function section(name, work) {
  return profiler() ? profiler().section(name, work) : work();
}

/**
 * Profile a Pyodide that was loaded before the shim.
 * @param {unknown} pyodide
 */
export function attach(pyodide) {
  profiler()?.attach(pyodide);
}

/**
 * Put the entries of `collector export --format marks` on this page's performance timeline. Needs no profiler.
 * @param {{entries: {entryType: string, name: string, startTime: number, duration: number, detail: unknown}[]}} exported
 * @param {number} [at] when the profile begins, on the clock of `performance.now()`
 */
export function replay({ entries }, at = performance.now()) {
  for (const { entryType, name, startTime, duration, detail } of entries) {
    if (entryType === "mark") performance.mark(name, { startTime: at + startTime, detail });
    else performance.measure(name, { start: at + startTime, duration, detail });
  }
}
