// A snapshot of Pyodide's memory would keep our hooks, and crash whoever loads it.

interface PyodideApi {
  config: { _makeSnapshot?: boolean };
  makeSnapshot(...args: unknown[]): unknown;
}

// Pyodide's loader gives its own objects to Python first.
const FIRST_REFERENCES = 8;

/** Once the loader has finished. `reference` is the export that gives the JavaScript objects that Python holds. */
export function aroundSnapshots(reference: unknown, unhooked: (action: () => unknown) => unknown): void {
  const api = typeof reference === "function" ? findApi(reference as (index: number) => unknown) : undefined;
  if (!api?.config._makeSnapshot) return;
  const { makeSnapshot } = api;
  api.makeSnapshot = (...args) => unhooked(() => makeSnapshot.apply(api, args));
}

function findApi(reference: (index: number) => unknown): PyodideApi | undefined {
  try {
    for (let index = 1; index < FIRST_REFERENCES; index++) {
      const value = Object(reference(index));
      if (Object.hasOwn(value, "makeSnapshot") && Object.hasOwn(value, "config")) return value;
    }
  } catch {
    // Past the end of the table.
  }
  return undefined;
}
