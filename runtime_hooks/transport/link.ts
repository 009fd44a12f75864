// The recorded thread's end of the transport.
import type { Hello, Message, Numbered } from "../protocol";
import { ROUTES } from "../protocol";
import { BACKLOG_BYTES } from "./backlog";
import type { FromConnection, ToConnection } from "./connection";
import { Spool } from "./spool";

export type Report = (message: FromConnection | { type: "no-worker" }) => void;

export abstract class Link {
  protected hello: Hello | undefined;
  protected seq = 0;
  /** False until the other end is known to run. */
  protected isStarted = false;
  private unstartedSpanBytes = 0;
  private readonly spool = new Spool((list) => this.number({ type: "functions", list }));

  constructor(protected readonly endpoint: string) {}

  get lastSent(): number {
    return this.seq;
  }

  connect(hello: Hello): void {
    this.hello = hello;
    this.post({ type: "connect", url: `${this.endpoint.replace(/^http/, "ws")}${ROUTES.socket}`, hello });
  }

  /** Has the other end keep time in the recorder's memory, and read it when this thread is stuck. */
  watch(buffer: SharedArrayBuffer, timeOrigin: number): void {
    this.post({ type: "watch", buffer, spool: this.spool.share(), timeOrigin });
  }

  unwatch(): void {
    this.post({ type: "unwatch" });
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

  /** The thread is going away, and `sendLast` sends its last messages. */
  part(sendLast: () => void): void {
    sendLast();
  }

  /** As `part`, for a thread that can wait until the collector has it all. */
  async partAndWait(sendLast: () => void): Promise<void> {
    sendLast();
  }

  abstract close(): void;

  protected abstract post(message: ToConnection): void;

  private number(message: Message): number {
    const numbered: Numbered = { ...message, seq: ++this.seq };
    if (!this.isStarted && numbered.type === "slice") {
      this.unstartedSpanBytes += numbered.spans.length;
      if (this.unstartedSpanBytes > BACKLOG_BYTES) numbered.spans = new Uint8Array(0);
    }
    this.post(numbered);
    return numbered.seq;
  }
}

export function transferables(message: ToConnection): Transferable[] {
  if (message.type !== "slice") return [];
  return [message.nodes, message.counters, message.spans, message.stack].map((column) => column.buffer);
}
