// Notices a module that the page fetched before the shim was there, and that the shim never saw compiled.
import { isPage, performanceNow, setTimer } from "../platform";
import type { Session } from "../session";
import { fileName } from "../urls";
import type { Adapter } from "./adapter";

// Bytes that were fetched early may still be on their way to the compiler.
const COMPILE_WAIT_MS = 3000;
const PYODIDE = "pyodide.asm.wasm";

export function lateShimAdapter(session: Session): Adapter {
  const loadedAt = performanceNow();
  /** Modules by URL and by size. */
  const seen = new Set<unknown>();

  const judge = ({ name, decodedBodySize }: PerformanceResourceTiming) => {
    const module = fileName(name);
    const isAttached = module === PYODIDE && session.runtimes.has("python");
    if (!seen.has(name) && !seen.has(decodedBodySize) && !isAttached) session.warn("shim-late", { module });
  };
  const suspect = (entries: PerformanceEntryList) => {
    for (const entry of entries as PerformanceResourceTiming[]) {
      // Not a preload, which may come before any script.
      const isByScript = ["fetch", "xmlhttprequest"].includes(entry.initiatorType);
      if (!isByScript || entry.startTime >= loadedAt || !fileName(entry.name).endsWith(".wasm")) continue;
      setTimer(() => judge(entry), COMPILE_WAIT_MS);
    }
  };
  if (isPage)
    new PerformanceObserver((list) => suspect(list.getEntries())).observe({
      type: "resource",
      buffered: true,
    });

  return {
    runtime: "wasm",
    inspect({ url, bytes }) {
      if (isPage) seen.add(url ?? bytes?.length);
      return undefined;
    },
  };
}
