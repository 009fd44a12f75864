// The injected script. The collector wraps it in a function whose parameter is the configuration.

import { ADAPTERS } from "./adapters/registry";
import { observeContext } from "./context";
import { createGlobalApi } from "./global_api";
import { ModuleLoader } from "./intercept/module_loader";
import { interceptWebAssembly } from "./intercept/webassembly";
import { mirrorTimeline } from "./marks/mirror";
import { isPage } from "./platform";
import type { Config, WorkerStart } from "./protocol";
import { followWaits } from "./recorder/parking";
import { followStackSwitches } from "./recorder/stack_switching";
import { Session } from "./session";
import { identifyPage, identifyWorker } from "./thread_identity";
import { hostedStart } from "./threads/bootstrap";
import { runAppScript, settleIntoWorker } from "./threads/inside_worker";
import { partWithPage } from "./threads/parting";
import { reachWorkers } from "./threads/spawning";
import { noteWorklets } from "./threads/worklets";

declare const WASMSCOPE_CONFIG: Config;

function install(config: Config, start: WorkerStart | undefined): void {
  const session = new Session(config, isPage ? identifyPage(config) : identifyWorker(config, start));
  const adapters = ADAPTERS.map((create) => create(session));
  Object.defineProperty(globalThis, "wasmscope", {
    value: createGlobalApi(session, adapters),
    configurable: true,
    writable: true,
  });
  const loader = new ModuleLoader(session, adapters);
  interceptWebAssembly(loader);
  followStackSwitches(() => session.recorderIfStarted);
  followWaits(() => session.recorderIfStarted);
  observeContext(session);
  if (config.marks) mirrorTimeline(session);
  session.guard("Following workers", () => reachWorkers(session));
  if (!isPage) {
    settleIntoWorker(session, loader, start);
    return;
  }
  noteWorklets(session);
  partWithPage(session);
  if (window === top && location.protocol !== "about:") session.connect();
}

// A page can get the shim twice: from its own script tag, and injected.
if (!Object.hasOwn(globalThis, "wasmscope")) {
  const start = isPage ? undefined : (WASMSCOPE_CONFIG.worker ?? hostedStart());
  install(WASMSCOPE_CONFIG, start);
  if (start) runAppScript(start);
}
