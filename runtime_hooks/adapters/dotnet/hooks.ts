// The functions of the runtime that the shim stands in for.
import type { Edit } from "../edits";

/**
 * Hooks in collector/runtimes/dotnet/hooks.py. `inline` inlines one call, and uses `translate` to turn its IL
 * into the interpreter's code. `prepare` gets a method ready to be called. `raise` is the way to the enter and
 * leave callbacks in .NET 10, and is slow.
 */
export interface LocatedHooks {
  edits: Edit[];
  raisers: { enter: number; leave: number } | null;
  inliner_unrecognised: string | null;
}
