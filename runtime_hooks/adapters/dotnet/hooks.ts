// Stands in for functions of the runtime. collector/runtimes/dotnet/patch.py says how.
import type { Edit } from "../edits";

/**
 * `inline` inlines one call, and uses `translate` to turn its IL into the interpreter's code. `prepare` gets
 * a method ready to be called. `raise` is the way to the enter and leave callbacks in .NET 10, and is slow.
 */
export type HookName = "inline" | "translate" | "prepare" | "raise";

/** Hooks in collector/runtimes/dotnet/hooks.py. */
export interface LocatedHooks {
  edits: Edit[];
  raisers: { enter: number; leave: number } | null;
  inliner_unrecognised: string | null;
}

export class Hook {
  private index = 0;

  private constructor(
    private readonly state: WebAssembly.Global,
    private readonly hooked: (...args: number[]) => number,
  ) {}

  /** Nothing if the runtime was not given this hook. */
  static of(exports: WebAssembly.Exports, name: HookName): Hook | undefined {
    const state = exports[`wasmscope:hook:${name}`];
    const hooked = exports[`wasmscope:hooked:${name}`] as (...args: number[]) => number;
    return state instanceof WebAssembly.Global ? new Hook(state, hooked) : undefined;
  }

  /** `index` is the stand-in's place in the runtime's table. */
  connect(index: number): void {
    this.index = index;
  }

  setActive(isActive: boolean): void {
    this.state.value = isActive ? this.index : 0;
  }

  /** For the stand-in: calls the runtime's own function. */
  original(...args: number[]): number {
    this.state.value = -this.index;
    return this.hooked(...args);
  }
}
