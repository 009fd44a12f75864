// Tells the app's own modules from the parts of a language's runtime, and from glue.
import { nativeWasm } from "../../platform";
import type { LoadedModule } from "../adapter";
import { CODE_SECTION, lastSection } from "./sections";

/** `compiled`: an interpreter that has probes only in the app's code that was compiled into it. */
export type Role = "app" | "compiled" | "interpreter" | "extension" | "glue";

// Pyodide compiles these before its core.
const PYODIDE_GLUE = ["create_sentinel", "Jsv_GetError_import"];

/** .NET compiles hot stretches of code to modules that import its memory by this name. */
function isJiterpreters({ module, name, kind }: WebAssembly.ModuleImportDescriptor): boolean {
  return kind === "memory" && module === "m" && name === "h";
}

export function roleOf(module: LoadedModule, runtimes: ReadonlySet<string>, url: string | undefined): Role {
  if (module.claimedBy) return "interpreter";
  // A linker compiles a module without code for each JavaScript function that it puts in a table.
  if (module.bytes && !lastSection(module.bytes, CODE_SECTION)) return "glue";
  if (PYODIDE_GLUE.some((name) => module.exportNames.has(name))) return "glue";
  const { Module } = nativeWasm;
  // Before its URL is heeded, which may only be that of a download of the same size.
  if (runtimes.has("dotnet") && Module.imports(module.original).some(isJiterpreters)) return "glue";
  if (url || [...runtimes].every((runtime) => runtime === "wasm")) return "app";
  // Never downloaded as such: a runtime has taken it from a package, or has generated it.
  if (Module.customSections(module.original, "dylink.0").length) return "extension";
  const borrows = Module.imports(module.original).some(({ kind }) => kind === "memory" || kind === "table");
  return borrows && module.synchronous ? "glue" : "app";
}
