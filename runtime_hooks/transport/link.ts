// The recorded thread's end of the transport.

import workerScript from "worker:./worker.ts";
import { encode } from "@msgpack/msgpack";
import { isPage, NativeRequest, nativeFetch, startOwnWorker } from "../platform";
import type { Hello, Message, Numbered } from "../protocol";
import { ROUTES } from "../protocol";
import { BACKLOG_BYTES } from "./backlog";
import { Connection, type FromConnection, type ToConnection } from "./connection";
import { Spool } from "./spool";

const PARTING_WAIT_MS = 2000;
// Browsers refuse a beacon of more than 64 KB.
const MAX_BEACON_BYTES = 60_000;

export class Link {
  private worker: Worker | undefined;
  private inThread: Connection | undefined;
  // Held until it is known whether the worker may run.
  private held: ToConnection[] | undefined = [];
  private heldSpanBytes = 0;
  private parting: Numbered[] | undefined;
  private hello: Hello | undefined;
  private seq = 0;
  private readonly spool = new Spool((list) => this.number({ type: "functions", list }));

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
    this.post({ type: "connect", url: `${this.endpoint.replace(/^http/, "ws")}${ROUTES.socket}`, hello });
  }

  watch(buffer: SharedArrayBuffer): void {
    this.post({ type: "watch", buffer, spool: this.spool.share() });
  }

  send(message: Message): void {
    if (message.type === "function") {
      const { type: _, ...definition } = message;
      this.spool.add(definition);
    } else {
      this.spool.flush();
      this.number(message);
    }
  }

  /** The worker dies with this thread, so what `sendLast` sends also goes by HTTP, as does what still waits. */
  part(sendLast: () => void): void {
    const [url, body] = this.partingRequest(sendLast);
    if (!isPage) postAndWait(url, body);
    else if (body.length <= MAX_BEACON_BYTES) navigator.sendBeacon(url, body);
  }

  /** As `part`, for a thread that can wait until the collector has it all. */
  async partAndWait(sendLast: () => void): Promise<void> {
    const [url, body] = this.partingRequest(sendLast);
    await nativeFetch(url, { method: "POST", body }).catch(() => {});
  }

  private partingRequest(sendLast: () => void): [url: string, body: Uint8Array<ArrayBuffer>] {
    const messages = (this.held ?? []).filter((message) => "seq" in message);
    const after = this.seq - messages.length;
    this.parting = messages;
    sendLast();
    this.parting = undefined;
    const body = encode({ hello: this.hello, after, messages }, { ignoreUndefined: true }).slice();
    return [this.endpoint + ROUTES.parting, body];
  }

  close(): void {
    this.worker?.terminate();
    this.worker = this.inThread = this.held = undefined;
  }

  private number(message: Message): void {
    const numbered = { ...message, seq: ++this.seq };
    if (this.held && numbered.type === "slice") {
      this.heldSpanBytes += numbered.spans.length;
      if (this.heldSpanBytes > BACKLOG_BYTES) numbered.spans = new Uint8Array(0);
    }
    this.parting?.push(numbered);
    this.post(numbered);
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
