// Catches every way to compile and instantiate. The engine always compiles the app's own bytes
// first, so the app gets the very errors that it would have got.

import type { CompileOptions } from "../adapters/adapter";
import { isModule, nativeWasm, nowUs, replaceConstructor } from "../platform";
import type { ModuleLoader } from "./module_loader";

export function interceptWebAssembly(loader: ModuleLoader): void {
  const { Module, Instance } = nativeWasm;

  async function compile(source: BufferSource, ...options: CompileOptions) {
    const began = nowUs();
    // Copied at once: the app may reuse its buffer as soon as this call returns.
    const bytes = copyBytes(source);
    const original = await nativeWasm.compile(source, ...options);
    return loader.load({ original, bytes, url: undefined }, options, began);
  }

  async function compileStreaming(source: Response | PromiseLike<Response>, ...options: CompileOptions) {
    const response = await source;
    const began = nowUs();
    const readable = response instanceof Response && !response.bodyUsed && !response.body?.locked;
    const copy = readable ? response.clone().arrayBuffer() : undefined;
    copy?.catch(() => {});
    const original = await nativeWasm.compileStreaming(response, ...options).catch((error) => {
      loader.reportMalformed(response.url, error);
      throw error;
    });
    const bytes = copy && new Uint8Array(await copy);
    return loader.load({ original, bytes, url: response.url || undefined }, options, began);
  }

  async function withInstance(compiling: Promise<WebAssembly.Module>, imports?: WebAssembly.Imports) {
    const module = await compiling;
    return { instance: await loader.instantiate(module, imports), module };
  }

  Object.assign(WebAssembly, {
    compile,
    instantiate(
      source: BufferSource | WebAssembly.Module,
      imports?: WebAssembly.Imports,
      ...options: CompileOptions
    ) {
      if (isModule(source)) return loader.instantiate(source, imports);
      // Anything else is a mistake.
      if (!copyable(source)) return nativeWasm.instantiate(source, imports);
      return withInstance(compile(source, ...options), imports);
    },
  });
  // A worklet lacks these, and loaders look.
  if ("compileStreaming" in WebAssembly) {
    Object.assign(WebAssembly, {
      compileStreaming,
      instantiateStreaming: (source: Response, imports?: WebAssembly.Imports, ...options: CompileOptions) =>
        withInstance(compileStreaming(source, ...options), imports),
    });
  }

  replaceConstructor(WebAssembly, "Module", Module, (args, newTarget) => {
    const began = nowUs();
    const original = Reflect.construct(Module, args, newTarget) as WebAssembly.Module;
    const source = { original, bytes: copyBytes(args[0]), url: undefined };
    const module = loader.loadNow(source, args.slice(1) as CompileOptions, began);
    return Object.setPrototypeOf(module, Object.getPrototypeOf(original));
  });
  replaceConstructor(WebAssembly, "Instance", Instance, ([module, imports], newTarget) => {
    const construct = (...args: unknown[]) => Reflect.construct(Instance, args, newTarget);
    if (!isModule(module)) return construct(module, imports);
    return loader.instantiateNow(module, imports as WebAssembly.Imports | undefined, construct);
  });
}

function copyable(source: unknown): source is BufferSource {
  return ArrayBuffer.isView(source) || /ArrayBuffer]$/.test(Object.prototype.toString.call(source));
}

function copyBytes(source: unknown): Uint8Array<ArrayBuffer> | undefined {
  if (!copyable(source) || !source.byteLength) return undefined;
  const view = ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
  return view.slice();
}
