// The browser's own functions, kept from before the app (or the shim) can replace them. A worklet lacks
// most of them.

/** Playwright's `page.clock` can come before the shim, and keeps here what it has replaced. */
const real: typeof globalThis = Reflect.get(globalThis, "__pwClock")?.builtins ?? globalThis;

export const nativePerformance = real.performance;
export const dateNow = real.Date.now;
export const abortAfter = real.AbortSignal?.timeout.bind(real.AbortSignal);
export const NativeWorker: typeof Worker | undefined = globalThis.Worker;
export const NativeSharedWorker: typeof SharedWorker | undefined = globalThis.SharedWorker;
export const NativeSharedBuffer = globalThis.SharedArrayBuffer;
export const nativeFetch = globalThis.fetch?.bind(globalThis);
export const createObjectUrl = globalThis.URL?.createObjectURL?.bind(URL);
export const revokeObjectUrl = globalThis.URL?.revokeObjectURL?.bind(URL);
export const NativeRequest = globalThis.XMLHttpRequest;
export const nativeWasm = {
  compile: WebAssembly.compile,
  compileStreaming: WebAssembly.compileStreaming,
  instantiate: WebAssembly.instantiate,
  Module: WebAssembly.Module,
  Instance: WebAssembly.Instance,
};

export const isPage = typeof document !== "undefined";
export const isWorklet = "WorkletGlobalScope" in globalThis;

export let performanceNow = nativePerformance?.now.bind(nativePerformance);
export let setTimer: (action: () => void, milliseconds: number) => unknown =
  real.setTimeout?.bind(globalThis);
export let timeOrigin = nativePerformance?.timeOrigin;
export let hasSharedMemory = NativeSharedBuffer !== undefined;

/** For a worklet, before all else. */
export function adoptClock(clock: {
  performanceNow: typeof performanceNow;
  setTimer: typeof setTimer;
  timeOrigin: number;
  hasSharedMemory: boolean;
}): void {
  ({ performanceNow, setTimer, timeOrigin } = clock);
  hasSharedMemory &&= clock.hasSharedMemory;
}

export function nowUs(): number {
  return Math.round(performanceNow() * 1000);
}

/** Instantiate one of the shim's own modules, unseen by the adapters. */
export function instantiateOwn<Exports>(bytes: BufferSource, imports: object): Exports {
  const instance = new nativeWasm.Instance(new nativeWasm.Module(bytes), imports as WebAssembly.Imports);
  return instance.exports as Exports;
}

/** Throws where the page may not start workers; under a CSP it fires `error` instead. */
export function startOwnWorker(script: string, name: string): Worker {
  if (!NativeWorker) throw new Error("this thread cannot start workers");
  return new NativeWorker(createObjectUrl(new Blob([script], { type: "text/javascript" })), { name });
}

export function randomKey(length = 16): string {
  const bytes = crypto.getRandomValues(new Uint8Array(length));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function delay(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimer(resolve, milliseconds));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Of any frame, which `instanceof` cannot tell. */
export function isModule(value: unknown): value is WebAssembly.Module {
  return Object.prototype.toString.call(value) === "[object WebAssembly.Module]";
}

type Constructor = new (...args: never[]) => object;

/** A proxy keeps `instanceof`, static methods and subclasses working. */
export function replaceConstructor(
  owner: object,
  name: string,
  native: Constructor,
  construct: (args: unknown[], newTarget: Constructor) => object,
): void {
  const proxy = new Proxy(native, {
    construct: (_native, args, newTarget) => construct(args, newTarget as Constructor),
  });
  Object.assign(owner, { [name]: proxy });
  native.prototype.constructor = proxy;
}
