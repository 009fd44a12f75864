// The recorded thread's end of the transport.
import workerScript from "worker:./worker.ts";
import { encode } from "@msgpack/msgpack";
import { startOwnWorker } from "../platform";
import type { Hello, Message } from "../protocol";
import { Connection, type FromConnection, type ToConnection } from "./connection";

// Browsers refuse a beacon of more than 64 KB.
const MAX_BEACON_BYTES = 60_000;

export class Link {
  private worker: Worker | undefined;
  private inThread: Connection | undefined;
  // Held until it is known whether the worker may run.
  private held: ToConnection[] | undefined = [];
  private parting: Message[] | undefined;
  private hello: Hello | undefined;
  private seq = 0;

  constructor(
    private readonly endpoint: string,
    private readonly report: (message: FromConnection | { type: "no-worker" }) => void,
  ) {
    try {
      this.worker = startOwnWorker(workerScript, "wasmscope transport");
      this.worker.onmessage = ({ data }: MessageEvent<FromConnection | { type: "started" }>) =>
        data.type === "started" ? this.release() : report(data);
      this.worker.onerror = (event) => {
        event.preventDefault();
        if (this.held) this.continueInThread();
      };
    } catch {
      queueMicrotask(() => this.continueInThread());
    }
  }

  connect(hello: Hello): void {
    this.hello = hello;
    this.post({ type: "connect", url: `${this.endpoint.replace(/^http/, "ws")}socket`, hello });
  }

  watch(buffer: SharedArrayBuffer): void {
    this.post({ type: "watch", buffer });
  }

  send(message: Message): void {
    this.parting?.push(message);
    this.post({ ...message, seq: ++this.seq });
  }

  /** The worker dies with the page, so what `sendLast` sends also goes by beacon. */
  part(sendLast: () => void): void {
    const after = this.seq;
    const messages: Message[] = [];
    this.parting = messages;
    sendLast();
    this.parting = undefined;
    const numbered = messages.map((message, index) => ({ ...message, seq: after + index + 1 }));
    const body = encode({ hello: this.hello, after, messages: numbered }, { ignoreUndefined: true });
    if (body.length <= MAX_BEACON_BYTES) navigator.sendBeacon(`${this.endpoint}parting`, body.slice());
  }

  close(): void {
    this.worker?.terminate();
    this.worker = this.inThread = this.held = undefined;
  }

  private post(message: ToConnection): void {
    if (this.held) this.held.push(message);
    else if (this.inThread) this.inThread.handle(message);
    else this.worker?.postMessage(message, this.parting ? [] : transferables(message));
  }

  private release(): void {
    const { held = [] } = this;
    this.held = undefined;
    for (const message of held) this.post(message);
  }

  private continueInThread(): void {
    this.worker = undefined;
    this.inThread = new Connection(this.report);
    this.release();
    this.report({ type: "no-worker" });
  }
}

function transferables(message: ToConnection): Transferable[] {
  if (message.type !== "slice") return [];
  return [message.nodes, message.counters, message.spans, message.stack].map((column) => column.buffer);
}
