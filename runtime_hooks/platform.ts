// The browser's own functions, kept from before the app (or the shim) can replace them.

export const performanceNow = performance.now.bind(performance);
export const setTimer = setTimeout.bind(globalThis);
export const NativeWorker: typeof Worker | undefined = globalThis.Worker;
export const nativeFetch = fetch.bind(globalThis);
export const createObjectUrl = URL.createObjectURL?.bind(URL);
export const revokeObjectUrl = URL.revokeObjectURL?.bind(URL);
export const NativeRequest = globalThis.XMLHttpRequest;
export const nativeWasm = {
  compile: WebAssembly.compile,
  compileStreaming: WebAssembly.compileStreaming,
  instantiate: WebAssembly.instantiate,
  Module: WebAssembly.Module,
  Instance: WebAssembly.Instance,
};

export const isPage = typeof document !== "undefined";
export const hasSharedMemory = typeof SharedArrayBuffer !== "undefined";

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

export function randomKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function delay(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimer(resolve, milliseconds));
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
