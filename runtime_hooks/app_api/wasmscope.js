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
