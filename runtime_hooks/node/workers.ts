// Gets the shim into the app's worker threads, and follows them to their end.
import threads, { type Worker, type WorkerOptions } from "node:worker_threads";
import { replaceConstructor } from "../platform";
import type { Config } from "../protocol";
import { fileName } from "../urls";
import type { Line } from "./line";
import type { RelayAddress } from "./messages";

const PLACE = "wasmscope";

/** What a thread needs to know to record. */
export interface Place {
  config: Config & { recording: string; pageOrigin: number };
  relay: RelayAddress;
  /** One i32, which is 1 once a thread of the process has loaded wasm. */
  hasWasm: Int32Array;
  key: string;
  name: string;
  url: string;
}

/** Nothing in a thread that Node has started for itself. */
export function placeFromParent(): Place | undefined {
  const place = threads.getEnvironmentData(PLACE) as Place | undefined;
  threads.setEnvironmentData(PLACE, undefined as never);
  return place;
}

export function reachWorkers(place: Place, childKey: () => string, open: () => Line): void {
  const { Worker: NativeWorker } = threads;
  const { terminate } = NativeWorker.prototype;
  const keys = new WeakMap<Worker, string>();

  replaceConstructor(threads, "Worker", NativeWorker, ([script, given, ...rest], newTarget) => {
    const options = given as WorkerOptions | undefined;
    const isFile = !options?.eval && !String(script).startsWith("data:");
    const url = isFile ? String(script).replaceAll("\\", "/") : "";
    const [key, name] = [childKey(), `worker ${options?.name || fileName(url) || "(inline)"}`];
    // The relay must be up before this thread can block, as one that waits for its worker does.
    const line = open();
    threads.setEnvironmentData(PLACE, { ...place, key, name, url } satisfies Place);
    try {
      const worker: Worker = Reflect.construct(NativeWorker, [script, withShim(options), ...rest], newTarget);
      keys.set(worker, key);
      worker.once("exit", () => line.tell({ type: "gone", thread: key }));
      return worker;
    } finally {
      threads.setEnvironmentData(PLACE, undefined as never);
    }
  });
  NativeWorker.prototype.terminate = new Proxy(terminate, {
    apply(_terminate, worker, args) {
      const key = keys.get(worker);
      if (key) open().ask("finish", key);
      return Reflect.apply(terminate, worker, args);
    },
  });
}

/** A worker that is given an environment of its own takes its preloads from that. */
function withShim(options: WorkerOptions | undefined): WorkerOptions | undefined {
  const env = options?.env;
  const preload = `--require ${JSON.stringify(__filename)}`;
  if (!env || typeof env !== "object" || env.NODE_OPTIONS?.includes(preload)) return options;
  return { ...options, env: { ...env, NODE_OPTIONS: `${preload} ${env.NODE_OPTIONS ?? ""}` } };
}
