// The relay's side of one recorded thread.
import { BroadcastChannel, type MessagePort, receiveMessageOnPort, Worker } from "node:worker_threads";
import { PARKED } from "../assembly/recorder/layout";
import { RecorderMemory } from "../recorder/memory";
import { Connection, type FromConnection, type ToConnection } from "../transport/connection";
import { answersOf, type FromRelay, type Joining, type Question, type ToRelay } from "./messages";

const POLL_MS = 2;
const AS_WEB_WORKER = `const { parentPort } = require("node:worker_threads");
globalThis.addEventListener = parentPort.addEventListener.bind(parentPort);
globalThis.postMessage = parentPort.postMessage.bind(parentPort);`;

interface Relay {
  answer(thread: RelayedThread, question: Question): Promise<unknown>;
  forget(thread: string): Promise<void>;
}

export class RelayedThread {
  readonly key: string;
  private readonly channel: BroadcastChannel;
  private readonly answers: BroadcastChannel;
  private readonly bell: Int32Array;
  private connection: Connection | undefined;
  private memory: RecorderMemory | undefined;
  private onStarted: ((message: FromConnection) => void) | undefined;
  private closing: Promise<void> | undefined;
  private isHungUp = false;

  constructor(
    { thread, bell }: Joining,
    private readonly relay: Relay,
  ) {
    [this.key, this.bell] = [thread, bell];
    this.channel = new BroadcastChannel(thread);
    this.answers = new BroadcastChannel(answersOf(thread));
    this.channel.onmessage = (event) => this.hear(event.data);
    this.ring();
  }

  start(message: ToConnection): Promise<FromConnection> {
    this.connection ??= new Connection((reported) => this.report(reported), startWebWorker);
    if (message.type === "watch") this.memory = new RecorderMemory(message.buffer);
    const started = new Promise<FromConnection>((resolve) => (this.onStarted = resolve));
    this.connection.handle(message);
    return started;
  }

  /** Asks it to end its recording. One that is in an atomic wait cannot hear, and is not waited for. */
  async finish(patienceMs: number, type: "finish" | "dying" = "finish"): Promise<void> {
    this.tell({ type });
    const mayAnswer = () => this.connection && !this.closing && !this.memory?.int(PARKED);
    for (const end = performance.now() + patienceMs; mayAnswer() && performance.now() < end; )
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }

  /** Resolves once the collector has what the thread has sent, and what is left in its memory. */
  async close(): Promise<void> {
    for (let received = this.next(); received; received = this.next()) this.hear(received.message);
    this.closing ??= this.connection?.close();
    await this.closing;
  }

  hangUp(): void {
    this.isHungUp = true;
    this.channel.close();
    this.answers.close();
  }

  private next(): { message: ToRelay } | undefined {
    return this.isHungUp ? undefined : receiveMessageOnPort(this.channel as unknown as MessagePort);
  }

  private hear(message: ToRelay): void {
    if (message.type === "question") void this.answer(message);
    else if (message.type === "gone") void this.relay.forget(message.thread);
    else {
      this.connection?.handle(message);
      if (message.type === "end") this.closing ??= this.connection?.close();
    }
  }

  private async answer(question: Question): Promise<void> {
    const answer = await this.relay.answer(this, question).catch(() => undefined);
    if (!this.isHungUp) this.answers.postMessage({ id: question.id, answer });
    this.ring();
  }

  private report(message: FromConnection): void {
    const { onStarted } = this;
    if (onStarted && ["connected", "ticking", "failed"].includes(message.type)) {
      this.onStarted = undefined;
      onStarted(message);
    } else this.tell(message);
  }

  private tell(message: FromRelay): void {
    if (!this.isHungUp) this.channel.postMessage(message);
  }

  private ring(): void {
    Atomics.add(this.bell, 0, 1);
    Atomics.notify(this.bell, 0);
  }
}

/** As much of a web worker as the ticker needs. */
function startWebWorker(script: string): globalThis.Worker {
  const worker = new Worker(AS_WEB_WORKER + script, { eval: true }) as Worker & globalThis.Worker;
  worker.on("message", (data) => worker.onmessage?.({ data } as MessageEvent));
  worker.on("error", () => worker.onerror?.(new Event("error") as ErrorEvent));
  return worker;
}
