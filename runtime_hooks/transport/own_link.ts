// A link to a transport worker of this thread's own, which dies with it.
import workerScript from "worker:./worker.ts";
import { encode } from "@msgpack/msgpack";
import { isPage, NativeRequest, nativeFetch, startOwnWorker } from "../platform";
import { type Numbered, ROUTES } from "../protocol";
import { Connection, type FromConnection, type ToConnection } from "./connection";
import { Link, type Report, transferables } from "./link";

const PARTING_WAIT_MS = 2000;
// Browsers refuse a beacon of more than 64 KB.
const MAX_BEACON_BYTES = 60_000;

export function startTransport(): Worker {
  return startOwnWorker(workerScript, "wasmscope transport");
}

export class OwnLink extends Link {
  private worker: Worker | undefined;
  private inThread: Connection | undefined;
  // Held until it is known whether the worker may run.
  private held: ToConnection[] = [];
  private parting: Numbered[] | undefined;

  constructor(
    endpoint: string,
    private readonly report: Report,
  ) {
    super(endpoint);
    try {
      this.worker = startTransport();
      this.worker.onmessage = ({ data }: MessageEvent<FromConnection | { type: "started" }>) =>
        data.type === "started" ? this.release() : report(data);
      this.worker.onerror = (event) => {
        event.preventDefault();
        if (!this.isStarted) this.continueInThread();
      };
    } catch {
      queueMicrotask(() => this.continueInThread());
    }
  }

  /** What `sendLast` sends also goes by HTTP, as does what still waits. */
  override part(sendLast: () => void): void {
    const [url, body] = this.partingRequest(sendLast);
    if (!isPage) postAndWait(url, body);
    else if (body.length <= MAX_BEACON_BYTES) navigator.sendBeacon(url, body);
  }

  override async partAndWait(sendLast: () => void): Promise<void> {
    const [url, body] = this.partingRequest(sendLast);
    await nativeFetch(url, { method: "POST", body });
  }

  close(): void {
    this.worker?.terminate();
    this.worker = this.inThread = undefined;
    this.release();
  }

  protected post(message: ToConnection): void {
    if ("seq" in message) this.parting?.push(message);
    if (!this.isStarted) this.held.push(message);
    else if (this.inThread) this.inThread.handle(message);
    else this.worker?.postMessage(message, this.parting ? [] : transferables(message));
  }

  private partingRequest(sendLast: () => void): [url: string, body: Uint8Array<ArrayBuffer>] {
    const messages = this.held.filter((message) => "seq" in message);
    const after = this.seq - messages.length;
    this.parting = messages;
    sendLast();
    this.parting = undefined;
    const body = encode({ hello: this.hello, after, messages }, { ignoreUndefined: true }).slice();
    return [this.endpoint + ROUTES.parting, body];
  }

  private release(): void {
    this.isStarted = true;
    for (const message of this.held.splice(0)) this.post(message);
  }

  private continueInThread(): void {
    this.worker = undefined;
    this.inThread = new Connection(this.report);
    this.release();
    this.report({ type: "no-worker" });
  }
}

/** A worker has no beacon, but may block. */
function postAndWait(url: string, body: Uint8Array<ArrayBuffer>): void {
  try {
    const request = new NativeRequest();
    request.open("POST", url, false);
    request.timeout = PARTING_WAIT_MS;
    request.send(body);
  } catch {
    // The collector marks a thread that was at work and did not part.
  }
}
