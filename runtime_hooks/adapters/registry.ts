import type { AdapterFactory } from "./adapter";
import { dotnetAdapter } from "./dotnet/adapter";
import { lateShimAdapter } from "./late_shim";
import { memoryAdapter } from "./memory/adapter";
import { microPythonAdapter } from "./micropython/adapter";
import { pyodideAdapter } from "./pyodide/adapter";
import { wasmAdapter } from "./wasm/adapter";
import { collectorProber } from "./wasm/probing";

/** In the order in which they see a module: languages, the catch-all, and then what only watches. */
export const ADAPTERS: AdapterFactory[] = [
  pyodideAdapter,
  microPythonAdapter,
  dotnetAdapter,
  (session) => wasmAdapter(session, collectorProber(session)),
  memoryAdapter,
  lateShimAdapter,
];

export { probingServices } from "./wasm/lent_probing";
