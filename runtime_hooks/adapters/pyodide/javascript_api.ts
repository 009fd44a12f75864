// Pyodide's own JavaScript objects, which are private.

export interface PyodideApi {
  config: { _makeSnapshot?: boolean };
  makeSnapshot(...args: unknown[]): unknown;
  public_api: {
    _module: { pyproxy_alloc_map: Map<object, unknown>; enable_pyproxy_allocation_tracing(): void };
  };
}

// Pyodide's loader gives its own objects to Python first.
const FIRST_REFERENCES = 8;

/** Once the loader has finished. `reference` is the export that gives the JavaScript objects that Python holds. */
export function findApi(reference: unknown): PyodideApi | undefined {
  try {
    for (let index = 1; index < FIRST_REFERENCES; index++) {
      const value = Object((reference as (index: number) => unknown)(index));
      if (Object.hasOwn(value, "makeSnapshot") && Object.hasOwn(value, "config")) return value;
    }
  } catch {
    // Past the end of the table.
  }
  return undefined;
}

/** A snapshot of the memory would keep our hooks, and crash whoever loads it. */
export function aroundSnapshots(api: PyodideApi, unhooked: (action: () => unknown) => unknown): void {
  if (!api.config._makeSnapshot) return;
  const { makeSnapshot } = api;
  api.makeSnapshot = (...args) => unhooked(() => makeSnapshot.apply(api, args));
}
