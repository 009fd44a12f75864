import type { AdapterFactory } from "./adapter";
import { dotnetAdapter } from "./dotnet/adapter";
import { memoryAdapter } from "./memory/adapter";
import { pyodideAdapter } from "./pyodide/adapter";
import { wasmAdapter } from "./wasm/adapter";

/** In the order in which they see a module: languages, the catch-all, and then what only watches. */
export const ADAPTERS: AdapterFactory[] = [pyodideAdapter, dotnetAdapter, wasmAdapter, memoryAdapter];
