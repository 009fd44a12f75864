// The socket to the collector. It outlives a collector restart, and sends nothing twice.
import tickerScript from "worker:../recorder/ticker.ts";
import { Decoder, Encoder } from "@msgpack/msgpack";
import { delay, performanceNow, setTimer, startOwnWorker, timeOrigin } from "../platform";
import type { Command, Hello, Numbered, Reply } from "../protocol";
import type { TickerStart } from "../recorder/ticker";
import { ActivityChannel } from "./activity_channel";
import { Backlog } from "./backlog";
import { spooledIn } from "./spool";
import { WATCH_INTERVAL_MS, Watchdog } from "./watchdog";

export type ToConnection =
  | Numbered
  | { type: "connect"; url: string; hello: Hello }
  | ({ type: "watch"; spool: SharedArrayBuffer } & TickerStart)
  | { type: "unwatch" };

export type FromConnection =
  | Command
  | { type: "connected" }
  // Also if the ticker could not start. The recorder reads the real clock whenever there are no ticks.
  | { type: "ticking" }
  | { type: "failed"; reason?: string };

const SOCKET_BUFFER_BYTES = 4 << 20;
const PUMP_RETRY_MS = 5;
// A CSP's report of why it refused the socket comes after the socket's own error.
const VIOLATION_WAIT_MS = 50;
const FIRST_RECONNECT_MS = 250;
const LAST_RECONNECT_MS = 3000;

export class Connection {
  private readonly encoder = new Encoder({ ignoreUndefined: true });
  private readonly decoder = new Decoder();
  private readonly backlog = new Backlog();
  // Kept to the end: a restarted collector must learn again what the function ids mean.
  private readonly definitions: Numbered[] = [];
  private target: { url: string; hello: Hello } | undefined;
  private socket: WebSocket | undefined;
  private watchdog: Watchdog | undefined;
  private spool: SharedArrayBuffer | undefined;
  private ticker: Worker | undefined;
  private activity: ActivityChannel | undefined;
  private everConnected = false;
  private closed = false;
  private pumpPending = false;
  private reconnectMs = FIRST_RECONNECT_MS;
  private lastSeq = 0;
  private savedSeq = 0;

  constructor(
    private readonly report: (message: FromConnection) => void,
    private readonly startWorker = startOwnWorker,
  ) {
    addEventListener("securitypolicyviolation", ({ blockedURI, disposition }) => {
      const socket = this.target && new URL(this.target.url).origin;
      if (socket && disposition === "enforce" && blockedURI.startsWith(socket)) this.fail(forbidden(socket));
    });
  }

  get isDrained(): boolean {
    return this.closed || (!this.backlog.isWaiting && !this.socket?.bufferedAmount);
  }

  handle(message: ToConnection): void {
    if (this.closed) return;
    if (message.type === "connect") {
      this.target = message;
      this.open();
    } else if (message.type === "watch") {
      this.watchdog = new Watchdog(message.buffer);
      this.spool = message.spool;
      this.keepWatching(message.spool);
      this.startTicker(message);
    } else if (message.type === "unwatch") {
      this.watchdog = undefined;
      this.ticker?.terminate();
    } else {
      this.lastSeq = message.seq;
      if (message.type === "functions" || message.type === "module") this.definitions.push(message);
      this.backlog.add(message);
      this.pump();
    }
  }

  /** Resolves once the collector has all, with what a thread that has not ended has left in its memory. */
  async close(): Promise<void> {
    while (this.socket && !this.isDrained) await delay(PUMP_RETRY_MS);
    const { socket, target, spool } = this;
    // The second look sees that nothing has moved since the first.
    if (spool) for (let look = 0; look < 2; look++) this.reportIfStuck(spool, true);
    this.handle({ type: "unwatch" });
    this.closed = true;
    this.activity?.close();
    if (!socket || !target) return;
    if (!target.hello.isPage) socket.send(this.encode({ type: "terminated", thread: target.hello.thread }));
    await new Promise((resolve) => {
      socket.addEventListener("close", resolve);
      socket.close();
    });
  }

  private startTicker({ buffer, timeOrigin }: TickerStart): void {
    const report = () => this.report({ type: "ticking" });
    try {
      this.ticker = this.startWorker(tickerScript, "wasmscope clock");
      this.ticker.postMessage({ buffer, timeOrigin } satisfies TickerStart);
      this.ticker.onmessage = report;
      this.ticker.onerror = (event) => {
        event.preventDefault();
        report();
      };
    } catch {
      report();
    }
  }

  private keepWatching(spool: SharedArrayBuffer): void {
    this.reportIfStuck(spool);
    if (this.watchdog) setTimer(() => this.keepWatching(spool), WATCH_INTERVAL_MS);
  }

  private open(): void {
    if (!this.target) return;
    const { url, hello } = this.target;
    let socket: WebSocket;
    try {
      socket = new WebSocket(url);
    } catch {
      this.lost();
      return;
    }
    socket.binaryType = "arraybuffer";
    socket.onopen = () => socket.send(this.encode({ ...hello, saved: this.savedSeq }));
    socket.onmessage = (event: MessageEvent<ArrayBuffer>) =>
      this.receive(socket, this.decoder.decode(event.data) as Reply);
    // A socket that a CSP forbids fires only `error`.
    socket.onclose = socket.onerror = () => {
      socket.onclose = socket.onerror = null;
      this.lost();
    };
  }

  private lost(): void {
    this.socket = undefined;
    if (this.closed) return;
    if (!this.everConnected) {
      setTimer(() => this.fail(), VIOLATION_WAIT_MS);
      return;
    }
    setTimer(() => this.open(), this.reconnectMs);
    this.reconnectMs = Math.min(2 * this.reconnectMs, LAST_RECONNECT_MS);
  }

  private fail(reason?: string): void {
    if (this.closed) return;
    this.closed = true;
    this.report(reason ? { type: "failed", reason } : { type: "failed" });
  }

  private receive(socket: WebSocket, reply: Reply): void {
    if (reply.type === "welcome") {
      this.socket = socket;
      this.reconnectMs = FIRST_RECONNECT_MS;
      for (const { seq, ...definition } of this.definitions) {
        if (seq <= reply.received) socket.send(this.encode(definition));
      }
      this.backlog.rewindTo(reply.received);
      this.watchdog?.reset();
      if (!this.everConnected) this.report({ type: "connected" });
      this.everConnected = true;
    } else if (reply.type === "saved") {
      this.savedSeq = reply.seq;
      this.backlog.forgetUpTo(reply.seq);
    } else if (reply.type === "refused") {
      this.fail(reply.reason);
    } else {
      this.report(reply);
    }
    this.pump();
  }

  private pump(): void {
    const { socket } = this;
    if (!socket) return;
    const hasRoom = () => socket.readyState === WebSocket.OPEN && socket.bufferedAmount < SOCKET_BUFFER_BYTES;
    this.backlog.drain((message) => {
      if (!hasRoom()) return false;
      socket.send(this.encode(message));
      return true;
    });
    // A socket does not say when it has room again.
    if (this.backlog.isWaiting && !hasRoom() && !this.pumpPending) {
      this.pumpPending = true;
      setTimer(() => {
        this.pumpPending = false;
        this.pump();
      }, PUMP_RETRY_MS);
    }
  }

  private reportIfStuck(spool: SharedArrayBuffer, isLast = false): void {
    if (!this.target || !this.socket || this.backlog.isWaiting) return;
    if (this.socket.bufferedAmount && !isLast) return;
    const { hello } = this.target;
    const now = performanceNow() + (timeOrigin - hello.timeOrigin);
    const slice = this.watchdog?.look(Math.round(now * 1000));
    const list = slice && spooledIn(spool, this.lastSeq);
    // The next look must then give the whole report again.
    if (slice && !list) this.watchdog?.reset();
    if (!list) return;
    if (list.length) this.socket.send(this.encode({ type: "functions", list }));
    this.socket.send(this.encode({ ...slice, after: this.lastSeq }));
    if (hello.isPage) return;
    this.activity ??= new ActivityChannel(hello.recording, hello.timeOrigin);
    if (slice.counters.length) this.activity.tellWork(slice.start, slice.end);
    this.activity.tellState(hello.thread, slice.stack.length && !slice.parked ? "busy" : "resting");
  }

  private encode(message: object): Uint8Array<ArrayBuffer> {
    // `send` copies the bytes, so the encoder's buffer can be lent to it.
    return this.encoder.encodeSharedRef(message) as Uint8Array<ArrayBuffer>;
  }
}

function forbidden(socketOrigin: string): string {
  return (
    "the page's Content-Security-Policy forbids the collector, so the app runs unprofiled. " +
    `Add \`connect-src ${socketOrigin} ${socketOrigin.replace(/^ws/, "http")}\` and \`worker-src blob:\` to it.`
  );
}
