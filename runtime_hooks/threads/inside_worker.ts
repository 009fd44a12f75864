// The shim's part in a worker: runs the app's script, and hands in the last counts when the worker ends.
import type { ModuleLoader } from "../intercept/module_loader";
import { say } from "../lending/parent";
import { copyMessage, takeSignal } from "../lending/signals";
import type { WorkerStart } from "../protocol";
import type { Session } from "../session";
import { endRecordingChildren } from "./child_worker";
import { wasmIn } from "./posted_wasm";
import { pretendLocation, resolveUrlsAgainst } from "./worker_location";

interface WorkerScope {
  importScripts(...urls: string[]): void;
  close(): void;
}

const scope = globalThis as unknown as WorkerScope;
const { importScripts: nativeImport, close: nativeClose } = scope;

export function settleIntoWorker(
  session: Session,
  loader: ModuleLoader,
  start: WorkerStart | undefined,
): void {
  scope.close = () => {
    session.guard("Ending a worker's recording", () => session.part());
    nativeClose.call(scope);
  };
  waitForPostedModules(session, loader);
  if (!start) return;
  session.on("runtime", () => say("recording"));
  addEventListener("message", (event) => takeSignal(event) && finish(session), true);
  if (isMoved(start)) resolveUrlsAgainst(start.url);
  pretendLocation(start.url);
}

/** Must come last, and unguarded: what the app's script throws is the app's. */
export function runAppScript(start: WorkerStart): void {
  // A blob inherits the page's CSP, which may be stricter than the one that the app's worker would have had.
  if (isMoved(start) && !mayEvaluate()) {
    say("failed");
    nativeClose.call(scope);
    // Keeps a module bootstrap from going on to the app's script. The parent has stopped listening.
    throw new Error("wasmscope: starting this worker again, without the profiler");
  }
  if (start.type === "classic") importClassic(start.copy ?? start.url);
  else say("started");
}

const startedFromBlob = location.protocol === "blob:";

function isMoved(start: WorkerStart): boolean {
  return startedFromBlob && /^https?:/.test(start.url);
}

function mayEvaluate(): boolean {
  try {
    return Boolean(new Function(""));
  } catch {
    return false;
  }
}

function importClassic(url: string): void {
  let appHasImported = false;
  const { importScripts } = scope;
  scope.importScripts = (...urls) => {
    appHasImported = true;
    importScripts.apply(scope, urls);
  };
  try {
    nativeImport.call(scope, url);
  } catch (error) {
    const isOwn = error instanceof DOMException && error.name === "NetworkError" && !appHasImported;
    if (!(say(isOwn ? "failed" : "started") && isOwn)) throw error;
    nativeClose.call(scope);
    return;
  }
  say("started");
}

async function finish(session: Session): Promise<void> {
  const children = endRecordingChildren();
  session.guard("Ending a worker's recording", () => session.part());
  if (children) await children;
  say("finished");
  nativeClose.call(scope);
}

/**
 * A pthread gets its module in a message, and may never return to the event loop once it runs. So messages
 * wait until the recorder's own workers, which need that loop to start, are up.
 */
function waitForPostedModules(session: Session, loader: ModuleLoader): void {
  const released = new WeakSet<Event>();
  let queue: Promise<unknown> | undefined;
  let seenModule = false;
  const hold = (event: MessageEvent) => {
    if (released.has(event)) return;
    const wasm = seenModule ? undefined : wasmIn(event.data);
    if (wasm === "bytes") {
      session.connect(true);
      void session.recorder;
      queue = session.ready();
    } else if (wasm) queue = loader.prepare(wasm);
    seenModule ||= Boolean(wasm);
    if (!queue) return;
    event.stopImmediatePropagation();
    const copy = copyMessage(event);
    released.add(copy);
    // A task each, so that promises settle between two messages as they would have.
    const delivered: Promise<void> = queue.then(() =>
      inNewTask(
        () => dispatchEvent(copy),
        () => {
          if (queue === delivered) queue = undefined;
        },
      ),
    );
    queue = delivered;
  };
  addEventListener("message", hold, true);
}

function inNewTask(...steps: (() => unknown)[]): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      for (const step of steps) step();
      resolve();
    };
    port2.postMessage(null);
  });
}
