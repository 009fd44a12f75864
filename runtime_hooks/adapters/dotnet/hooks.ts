// Stands in for functions of the runtime. collector/runtimes/dotnet/patch.py says how.

/**
 * `inline` inlines one call, and uses `translate` to turn its IL into the interpreter's code. `prepare` gets
 * a method ready to be called. `raise` is the way to the enter and leave callbacks in .NET 10, and is slow.
 */
export type HookName = "inline" | "translate" | "prepare" | "raise";

/** Hooks in collector/runtimes/dotnet/hooks.py. */
export interface LocatedHooks {
  edits: [start: number, end: number, bytes: number[]][];
  raisers: { enter: number; leave: number } | null;
  inliner_unrecognised: string | null;
}

export function edited(module: Uint8Array, { edits }: LocatedHooks): Uint8Array<ArrayBuffer> {
  const growth = edits.reduce((sum, [start, end, bytes]) => sum + bytes.length - (end - start), 0);
  const copy = new Uint8Array(module.length + growth);
  let [read, written] = [0, 0];
  for (const [start, end, bytes] of edits) {
    copy.set(module.subarray(read, start), written);
    written += start - read;
    copy.set(bytes, written);
    written += bytes.length;
    read = end;
  }
  copy.set(module.subarray(read), written);
  return copy;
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
