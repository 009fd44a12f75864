import type { AdapterFactory } from "./adapter";
import { dotnetAdapter } from "./dotnet/adapter";
import { pyodideAdapter } from "./pyodide/adapter";
import { wasmAdapter } from "./wasm/adapter";

/** In the order in which they see a module: languages first, the catch-all last. */
export const ADAPTERS: AdapterFactory[] = [pyodideAdapter, dotnetAdapter, wasmAdapter];
