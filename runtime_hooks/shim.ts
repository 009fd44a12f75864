// The injected script. The collector wraps it in a function whose parameter is the configuration.

import { ADAPTERS, probingServices } from "./adapters/registry";
import { observeContext } from "./context";
import { createGlobalApi } from "./global_api";
import { ModuleLoader } from "./intercept/module_loader";
import { interceptWebAssembly } from "./intercept/webassembly";
import { hideSharedMemory } from "./isolation";
import { meetParent, parentLender } from "./lending/parent";
import { mirrorTimeline } from "./marks/mirror";
import { isPage } from "./platform";
import type { Config, WorkerStart } from "./protocol";
import { followWaits } from "./recorder/parking";
import { followStackSwitches } from "./recorder/stack_switching";
import { type OpenLink, Session } from "./session";
import { identifyPage, identifyWorker } from "./thread_identity";
import { hostedStart } from "./threads/bootstrap";
import { runAppScript, settleIntoWorker } from "./threads/inside_worker";
import { partWithPage } from "./threads/parting";
import { reachWorkers } from "./threads/spawning";
import { noteUnreachedScopes } from "./threads/unreached";
import { reachWorklets } from "./threads/worklets";
import { BorrowedLink } from "./transport/borrowed_link";
import { OwnLink } from "./transport/own_link";

declare const WASMSCOPE_CONFIG: Config;

function linkOpener({ endpoint }: Config): OpenLink {
  return (report, canWait) => {
    const parent = canWait ? undefined : parentLender();
    if (!parent) return new OwnLink(endpoint, report);
    const { port1, port2 } = new MessageChannel();
    void parent.ask("transport", port2, [port2]).catch(() => report({ type: "failed" }));
    return new BorrowedLink(endpoint, report, port1);
  };
}

function install(config: Config, start: WorkerStart | undefined): void {
  hideSharedMemory(config);
  if (start) meetParent();
  const thread = isPage ? identifyPage(config) : identifyWorker(config, start);
  const session = new Session(config, thread, linkOpener(config));
  const adapters = ADAPTERS.map((create) => create(session));
  Object.defineProperty(globalThis, "wasmscope", {
    value: createGlobalApi(session, adapters),
    configurable: true,
    writable: true,
  });
  const loader = new ModuleLoader(session, adapters);
  interceptWebAssembly(loader);
  followStackSwitches(() => session.recorderIfStarted);
  followWaits((parked) => session.setParked(parked));
  observeContext(session);
  if (config.marks) mirrorTimeline(session);
  session.guard("Following workers", () => reachWorkers(session));
  if (!isPage) {
    settleIntoWorker(session, loader, start);
    return;
  }
  session.guard("Following frames and worklets", () =>
    reachWorklets(session, noteUnreachedScopes(session), probingServices(session)),
  );
  partWithPage(session);
  if (window === top && location.protocol !== "about:") session.connect();
}

// A page can get the shim twice: from its own script tag, and injected.
if (!Object.hasOwn(globalThis, "wasmscope")) {
  const start = isPage ? undefined : (WASMSCOPE_CONFIG.worker ?? hostedStart());
  install(WASMSCOPE_CONFIG, start);
  if (start) runAppScript(start);
}
