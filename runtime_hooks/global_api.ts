// `globalThis.wasmscope`: what app code may call.

import type { Adapter } from "./adapters/adapter";
import { nowUs } from "./platform";
import { READY_KEY, SAMPLES_KEY } from "./protocol";
import { sampleJavaScript } from "./sampling";
import type { Session } from "./session";

export function createGlobalApi(session: Session, adapters: Adapter[]) {
  const handInSamples = sampleJavaScript(session);
  return {
    start: (): void => session.setPaused(false),
    stop: (): void => session.setPaused(true),
    mark: (name: unknown, detail?: unknown): void =>
      session.timeline.add("mark", String(name), nowUs(), 0, detail),
    finish(): Promise<void> {
      handInSamples();
      return session.finish();
    },
    attach(loaded: unknown): void {
      if (adapters.some((adapter) => adapter.attachLoaded?.(loaded))) return;
      session.warn("not-pyodide");
    },

    /** For the program that drives the browser: resolves once this page can be asked for its counts. */
    [Symbol.for(READY_KEY)]: () => session.ready(),
    [Symbol.for(SAMPLES_KEY)]: handInSamples,

    /** Runs `work` as a section. Without `work`, returns the function that ends the section. */
    section(name: unknown, work?: () => unknown): unknown {
      const close = session.timeline.open("section", String(name));
      const end = () => close();
      if (!work) return end;
      let result: unknown;
      try {
        result = work();
      } finally {
        if (!isThenable(result)) end();
      }
      // A new promise, so that a rejection that the app ignores is still reported as unhandled.
      return isThenable(result) ? Promise.resolve(result).finally(end) : result;
    },
  };
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}
