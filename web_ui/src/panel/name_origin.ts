import type { FunctionInfo } from "../data/function_table";
import { runtimeName } from "../format";

/** A sentence on where a function's name came from. */
export function nameOrigin({ name, nameSource, runtime, index, module }: FunctionInfo): string {
  const place = index < 0 ? "" : `Function ${index} of ${module || "its module"}. `;
  if (/^wasm-function\[\d+\]$/.test(name)) {
    return `${place}The module has no name for it. Add symbols with “collector symbolize”.`;
  }
  if (nameSource === "runtime") return `${place}Named by the ${runtimeName(runtime)} runtime.`;
  return `${place}Name from: ${nameSource}.`;
}
