// Node parses HTTP, CommonJS and TypeScript with wasm modules of its own, which are not the app's.
import { nativeWasm, replaceConstructor } from "../platform";

const NODES_LIBRARIES = /^(node:)?internal\/deps\//;

/** After the interception, which those then bypass. */
export function spareNodesOwnWasm(): void {
  for (const name of ["compile", "instantiate"] as const) {
    const apply = (intercepted: () => unknown, self: unknown, args: unknown[]) =>
      Reflect.apply(isCalledByNode() ? nativeWasm[name] : intercepted, self, args);
    Object.assign(WebAssembly, { [name]: new Proxy(WebAssembly[name], { apply } as ProxyHandler<object>) });
  }
  for (const name of ["Module", "Instance"] as const) {
    const intercepted = WebAssembly[name];
    replaceConstructor(WebAssembly, name, nativeWasm[name], (args, newTarget) =>
      Reflect.construct(isCalledByNode() ? nativeWasm[name] : intercepted, args, newTarget),
    );
  }
}

function isCalledByNode(): boolean {
  const { prepareStackTrace, stackTraceLimit } = Error;
  // An app may have frozen `Error`.
  if (!Reflect.set(Error, "prepareStackTrace", (_error: Error, sites: unknown) => sites)) return false;
  Error.stackTraceLimit = 6;
  const sites = new Error().stack as unknown as NodeJS.CallSite[];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const files = Array.isArray(sites) ? sites.map((site) => site.getFileName()) : [];
  return NODES_LIBRARIES.test(files.find((file) => file && file !== __filename) ?? "");
}
