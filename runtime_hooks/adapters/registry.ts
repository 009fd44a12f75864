import type { AdapterFactory } from "./adapter";
import { pyodideAdapter } from "./pyodide/adapter";

/** In the order in which they see a module: languages first, the catch-all last. */
export const ADAPTERS: AdapterFactory[] = [pyodideAdapter];
