// Makes frames of a module's calls out to JavaScript.
import type { Probes } from "../../recorder/recorder";
import { suspendedFunctions } from "../../recorder/stack_switching";
import { isSilent } from "../silence";
import { type AnyFunction, isWasmFunction } from "./trap_guards";

/** A view, not a copy: linkers pass proxies, and the engine must read them as it would have. */
export function mapImports(
  imports: WebAssembly.Imports,
  replace: (value: unknown, module: string, name: string) => unknown,
  added?: { name: string; make(): unknown },
): WebAssembly.Imports {
  let addedNamespace: unknown;
  const view = (get: (key: string) => unknown) => new Proxy({}, { get: (_, key: string) => get(key) });
  return view((module) => {
    // Made only now, so that a lack of memory is the app's error from instantiating, as it would have been.
    if (module === added?.name) {
      addedNamespace ??= added.make();
      return addedNamespace;
    }
    const namespace = imports[module];
    return Object(namespace) === namespace
      ? view((name) => replace(namespace?.[name], module, name))
      : namespace;
  });
}

/** Another module's function is left alone: calling it is no crossing, and it has probes of its own. */
export function withFrame(value: unknown, id: number, probes: Probes, isRewinding: () => unknown): unknown {
  const suspending = suspendedFunctions.get(value as object);
  if (suspending) {
    const { Suspending } = WebAssembly as unknown as { Suspending: new (imported: AnyFunction) => object };
    return new Suspending(framed(suspending, id, probes, isRewinding));
  }
  if (typeof value !== "function" || isWasmFunction(value)) return value;
  return framed(value as AnyFunction, id, probes, isRewinding);
}

function framed(imported: AnyFunction, id: number, probes: Probes, isRewinding: () => unknown): AnyFunction {
  const { enter, resume, leave } = probes;
  return (...args) => {
    if (isSilent()) return imported(...args);
    if (isRewinding()) resume(id);
    else enter(id);
    try {
      return imported(...args);
    } finally {
      leave(id);
    }
  };
}
