// Puts the shim into each worker that this thread starts.
import { NativeSharedWorker, NativeWorker, randomKey, replaceConstructor } from "../platform";
import type { WorkerStart } from "../protocol";
import type { Session } from "../session";
import { fileName } from "../urls";
import { blobBootstrap, hostedBootstrap, isHosted, watchObjectUrls } from "./bootstrap";
import { ChildWorker } from "./child_worker";
import { serveChild } from "./services";
import { mayRunWasm } from "./wasm_mentions";

const children = new WeakMap<Worker, ChildWorker>();

export function reachWorkers(session: Session): void {
  const blobs = watchObjectUrls();
  if (NativeWorker) reachDedicatedWorkers(session, NativeWorker, blobs);
  if (NativeSharedWorker) reachSharedWorkers(session, NativeSharedWorker, blobs);
}

type Blobs = ReadonlyMap<string, Blob>;

function reachDedicatedWorkers(session: Session, Native: typeof Worker, blobs: Blobs): void {
  const { config, thread } = session;

  replaceConstructor(globalThis, "Worker", Native, (args, newTarget) => {
    const script = resolve(args[0]);
    if (!script) return Reflect.construct(Native, args, newTarget);
    // In a blob bootstrap, the browser would resolve a relative URL against the blob.
    const plainArgs = [typeof args[0] === "string" ? script.href : args[0], ...args.slice(1)];
    const unprofiled = () => session.warn("worker-unprofiled", { script: label(script), shared: false });
    if (session.patience.isExhausted) unprofiled();
    if (session.stopped || session.patience.isExhausted)
      return Reflect.construct(Native, plainArgs, newTarget);
    const key = thread.childKey();
    const start: WorkerStart = { url: script.href, type: typeOf(args[1]), key };
    if (thread.known) start.recording = thread.known;
    else {
      start.ticket = `wasmscope ${randomKey()}`;
      thread.answerTicket(start.ticket);
    }
    const blob = blobs.get(script.href);
    const bootstrap = isHosted(config, script) ? hostedBootstrap(start) : blobBootstrap(config, start, blob);
    let worker: Worker;
    try {
      worker = Reflect.construct(Native, [bootstrap.url, ...args.slice(1)], newTarget);
    } catch {
      bootstrap.release();
      worker = Reflect.construct(Native, plainArgs, newTarget);
      unprofiled();
      return worker;
    }
    const startPlain = () =>
      Reflect.construct(Native, blob ? [URL.createObjectURL(blob), args[1]] : plainArgs) as Worker;
    const host = {
      startPlain,
      unprofiled,
      lend: (port: MessagePort) => serveChild(session, port),
      terminated: () => session.noteTerminated(key),
      release: bootstrap.release,
    };
    children.set(worker, new ChildWorker(worker, host));
    return worker;
  });

  const { postMessage, terminate } = Native.prototype;
  Object.assign(Native.prototype, {
    postMessage(this: Worker, ...args: unknown[]) {
      const child = children.get(this);
      return child ? child.post(args) : Reflect.apply(postMessage, this, args);
    },
    terminate(this: Worker) {
      const child = children.get(this);
      if (child) void child.terminate();
      else terminate.call(this);
    },
  });
}

/** Pages share a worker by its URL, so every page must give it the same one. A blob cannot be that. */
function reachSharedWorkers(session: Session, Native: typeof SharedWorker, blobs: Blobs): void {
  replaceConstructor(globalThis, "SharedWorker", Native, (args, newTarget) => {
    const script = resolve(args[0]);
    if (!script || !isHosted(session.config, script)) {
      if (script) {
        const name = String(
          Object(args[1]) === args[1] ? ((args[1] as WorkerOptions).name ?? "") : (args[1] ?? ""),
        );
        const warn = () => session.warn("worker-unprofiled", { script: name || label(script), shared: true });
        session.waitFor(
          mayRunWasm(session.config, script.href, blobs.get(script.href)).then((may) => may && warn()),
        );
      }
      return Reflect.construct(Native, args, newTarget);
    }
    const ticket = `wasmscope ${script.href}`;
    session.thread.answerTicket(ticket);
    const { url } = hostedBootstrap({ url: script.href, type: typeOf(args[1]), shared: true, ticket });
    return Reflect.construct(Native, [url, ...args.slice(1)], newTarget);
  });
}

/** Nothing for a URL that the browser will refuse: the app is to get the browser's own error. */
function resolve(given: unknown): URL | undefined {
  const base = globalThis.document?.baseURI ?? location.href;
  if (given === undefined || !URL.canParse(String(given), base)) return undefined;
  const url = new URL(String(given), base);
  return url.origin === origin || url.protocol === "data:" ? url : undefined;
}

function typeOf(options: unknown): WorkerStart["type"] {
  return (options as WorkerOptions | undefined)?.type === "module" ? "module" : "classic";
}

function label(script: URL): string {
  return script.protocol.startsWith("http") ? fileName(script.href) : `${script.protocol}…`;
}
