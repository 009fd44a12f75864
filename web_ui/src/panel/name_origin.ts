import type { FunctionInfo } from "../data/function_table";
import { runtimeOf } from "../data/legend";

const ORIGINS = new Map(
  Object.entries({
    "dotnet-metadata": "the assembly’s metadata",
    "name-section": "the module’s name section",
    dwarf: "DWARF debug information",
    "source-map": "a source map",
    "symbol-map": "a symbol map",
    twin: "an unstripped copy of the module",
    export: "the name it is exported under",
    import: "the name it is imported under",
    loader: "the module’s JavaScript loader",
    "method-table": "a method table in the module’s data",
  }),
);

const MODES = new Map([
  ["compiled", "It was compiled ahead of time. "],
  ["interpreted", "It was not compiled ahead of time, and runs in the interpreter. "],
]);

/** A sentence on where a function's name came from. */
export function nameOrigin({ nameSource, runtime, index, module, mode }: FunctionInfo): string {
  const holder = mode ? "the runtime’s module" : module || "its module";
  const place = (MODES.get(mode) ?? "") + (index < 0 ? "" : `Function ${index} of ${holder}. `);
  if (nameSource === "none") {
    return `${place}The module has no name for it. Add symbols with \`collector symbolize\`.`;
  }
  if (nameSource === "runtime") return `${place}Named by the ${runtimeOf(runtime).title} runtime.`;
  return `${place}The name comes from ${ORIGINS.get(nameSource) ?? nameSource}.`;
}
