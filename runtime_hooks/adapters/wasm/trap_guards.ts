// No wasm code can catch a trap, so no probe sees the frames that a trap ends. JavaScript can, so the app
// calls into a probed module through guards, which take those frames off the shadow stack.
//
// A guard is not a wasm function. Wherever the engine needs one, the original is put back; and a function
// always has the same guard, so that linkers can compare what they find in tables and in exports.
import type { Recorder } from "../../recorder/recorder";

export type AnyFunction = (...args: unknown[]) => unknown;

const { get: tableGet, set: tableSet, grow: tableGrow } = WebAssembly.Table.prototype;
const functionSlot = new WebAssembly.Table({ element: "anyfunc", initial: 1 });
const functionText = Function.prototype.toString;

export function isWasmFunction(value: unknown): value is AnyFunction {
  if (typeof value !== "function" || !functionText.call(value).includes("[native code]")) return false;
  try {
    tableSet.call(functionSlot, 0, value);
    tableSet.call(functionSlot, 0, null);
    return true;
  } catch {
    return false;
  }
}

// An overflow with fewer calls on the stack is not for their probes.
const DEEP_CALLS = 500;

/** Firefox has a class of its own for it. */
function isOverflow(error: unknown): boolean {
  return error instanceof RangeError || (error instanceof Error && error.name === "InternalError");
}

export class TrapGuards {
  /** What the app sees for a wasm function: its guard, or itself if the app has already seen that. */
  private readonly shown = new WeakMap<object, unknown>();
  private readonly originals = new WeakMap<object, unknown>();
  private readonly guardedTables = new WeakSet<object>();
  private hasOverflowed = false;

  constructor(
    private readonly probes: () => Recorder,
    private readonly overflowed: (depth: number) => void,
  ) {
    this.patchEngine();
  }

  /** Any other value is returned as it is. */
  original(value: unknown): unknown {
    return (typeof value === "function" && this.originals.get(value)) || value;
  }

  /** For an export. From now on, functions taken out of a table get guards too. */
  guard(value: unknown): unknown {
    if (value instanceof WebAssembly.Table) this.guardedTables.add(value);
    if (typeof value !== "function") return value;
    if (!this.shown.has(value) && isWasmFunction(value)) this.shown.set(value, this.createGuard(value));
    return this.shown.get(value) ?? value;
  }

  /** For an export of a module that gets no guards. */
  leaveBare(value: unknown): unknown {
    if (typeof value !== "function" || this.originals.has(value)) return value;
    if (!this.shown.has(value)) this.shown.set(value, value);
    return this.shown.get(value);
  }

  private createGuard(original: AnyFunction): AnyFunction {
    const { depth, unwindTo, abandonAllocators } = this.probes();
    const guard: AnyFunction = (...args) => {
      const level = depth();
      try {
        return original(...args);
      } catch (error) {
        if (isOverflow(error)) this.noteOverflow(depth());
        unwindTo(level);
        abandonAllocators();
        throw error;
      }
    };
    this.originals.set(guard, original);
    return Object.defineProperties(guard, {
      name: { value: original.name },
      length: { value: original.length },
    });
  }

  private noteOverflow(depth: number): void {
    if (depth < DEEP_CALLS || this.hasOverflowed) return;
    this.hasOverflowed = true;
    // Later, since this stack may be nearly full too.
    void Promise.resolve().then(() => this.overflowed(Number(depth.toPrecision(2))));
  }

  private patchEngine(): void {
    const originals = (args: unknown[]) => args.map((value) => this.original(this.leaveBare(value)));
    const unguarding = <Native extends object>(native: Native) =>
      new Proxy(native, {
        apply: (target, self, args) => Reflect.apply(target as AnyFunction, self, originals(args)),
        construct: (target, args, newTarget) =>
          Reflect.construct(target as AnyFunction, originals(args), newTarget),
      });
    const fromTable = (table: object, value: unknown) =>
      this.guardedTables.has(table) ? this.guard(value) : this.leaveBare(value);

    Object.assign(WebAssembly.Table.prototype, {
      get(this: WebAssembly.Table, index: number) {
        return fromTable(this, tableGet.call(this, index));
      },
      set: unguarding(tableSet),
      grow: unguarding(tableGrow),
    });
    const value = Object.getOwnPropertyDescriptor(WebAssembly.Global.prototype, "value");
    if (value?.get && value.set) {
      const show = (held: unknown) => this.leaveBare(held);
      const nativeGet = value.get;
      const get = function (this: WebAssembly.Global) {
        return show(nativeGet.call(this));
      };
      Object.defineProperty(WebAssembly.Global.prototype, "value", { get, set: unguarding(value.set) });
      WebAssembly.Global.prototype.valueOf = get;
    }
    const api = WebAssembly as unknown as Record<string, AnyFunction | undefined>;
    for (const name of ["Table", "Global", "promising"]) {
      const native = api[name];
      if (!native) continue;
      api[name] = unguarding(native);
      if (native.prototype) native.prototype.constructor = api[name];
    }
  }
}
