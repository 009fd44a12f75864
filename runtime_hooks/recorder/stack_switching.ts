// JSPI suspends a whole wasm stack and runs another. Its frames are taken off the shadow stack
// meanwhile, so that waiting is not charged and other calls do not nest under them.
import { MAX_DEPTH } from "../assembly/recorder/layout";
import type { Probes } from "./recorder";

type AnyFunction = (...args: unknown[]) => unknown;

interface StackSwitching {
  promising?: (exported: AnyFunction) => AnyFunction;
  Suspending?: new (imported: AnyFunction) => object;
}

/** The function inside each `WebAssembly.Suspending` that the app made. */
export const suspendedFunctions = new WeakMap<object, AnyFunction>();

export function followStackSwitches(currentProbes: () => Probes | undefined): void {
  const api = WebAssembly as StackSwitching;
  const { promising, Suspending } = api;
  if (!promising || !Suspending) return;
  // Where the running suspendable stack begins. One resumed by the event loop begins at 0.
  let base = 0;
  // Stacks cannot be told apart, so once one has lost the callers that it began under, any may have.
  let anyHasMoved = false;

  function enterStack(run: AnyFunction, args: unknown[]): unknown {
    const outerBase = base;
    base = currentProbes()?.depth() ?? 0;
    try {
      return run(...args);
    } finally {
      // Frames are left here only by a trap, which no probe sees.
      currentProbes()?.unwindTo(base);
      base = outerBase;
    }
  }

  function suspendOn(result: unknown): unknown {
    const probes = currentProbes();
    if (!probes) return result;
    const frames: number[] = [];
    for (let level = base + 1; level <= Math.min(probes.depth(), MAX_DEPTH); level++) {
      frames.push(probes.functionAt(level));
    }
    probes.unwindTo(base);
    if (base) anyHasMoved = true;
    const restore = () => {
      const hasMoved = anyHasMoved || probes.depth() > 0;
      for (const functionId of frames) probes.restore(functionId, hasMoved);
    };
    // The engine subscribes to this promise next, so nothing runs between `restore` and the stack.
    const promise = Promise.resolve(result);
    promise.then(restore, restore);
    return promise;
  }

  api.promising = (exported) => {
    const run = promising(exported);
    return new Proxy(run, { apply: (_run, _this, args) => enterStack(run, args) });
  };
  api.Suspending = new Proxy(Suspending, {
    construct(_class, [imported]: [AnyFunction]) {
      if (typeof imported !== "function") return new Suspending(imported);
      const suspending = new Suspending((...args) => suspendOn(imported(...args)));
      suspendedFunctions.set(suspending, imported);
      return suspending;
    },
  });
}
