// The injected script. The collector wraps it in a function whose parameter is the configuration.
import { ADAPTERS } from "./adapters/registry";
import { createGlobalApi } from "./global_api";
import { ModuleLoader } from "./intercept/module_loader";
import { interceptWebAssembly } from "./intercept/webassembly";
import { isPage, randomKey } from "./platform";
import type { Config } from "./protocol";
import { followStackSwitches } from "./recorder/stack_switching";
import { Session } from "./session";

declare const WASMSCOPE_CONFIG: Config;

function install(config: Config): void {
  const recording = Promise.resolve({
    recording: config.recording ?? randomKey(),
    pageOrigin: performance.timeOrigin,
  });
  const session = new Session(config, { name: "main", url: location.href, recording });
  Object.defineProperty(globalThis, "wasmscope", {
    value: createGlobalApi(session),
    configurable: true,
    writable: true,
  });
  const adapters = ADAPTERS.map((create) => create(session));
  interceptWebAssembly(new ModuleLoader(session, adapters));
  followStackSwitches(() => session.recorderIfStarted);
  if (isPage && location.protocol !== "about:") {
    session.connect();
    addEventListener("pagehide", (event) => event.persisted || session.part());
  }
}

// A page can get the shim twice: from its own script tag, and injected.
if (!Object.hasOwn(globalThis, "wasmscope")) install(WASMSCOPE_CONFIG);
