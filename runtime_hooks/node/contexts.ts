// A `vm` context has a `WebAssembly` of its own, which the shim is not in. Jest runs each test file in one.
import vm from "node:vm";
import type { Session } from "../session";

const ENTRIES = ["compile", "instantiate", "Module"];

export function noteUnreachedContexts(session: Session): void {
  const warn = () =>
    session.warn("scope-unprofiled", { scope: "vm context", name: `of ${session.thread.name}` });
  const watching: ProxyHandler<() => void> = {
    apply(...call) {
      warn();
      return Reflect.apply(...call);
    },
    construct(...call) {
      warn();
      return Reflect.construct(...call);
    },
  };
  vm.createContext = new Proxy(vm.createContext, {
    apply(create, self, args) {
      const context = Reflect.apply(create, self, args);
      session.guard("Watching a vm context", () => {
        const api = vm.runInContext("this.WebAssembly", context);
        if (!api || api === WebAssembly) return;
        for (const name of ENTRIES) api[name] = new Proxy(api[name], watching);
        api.Module.prototype.constructor = api.Module;
      });
      return context;
    },
  });
}
