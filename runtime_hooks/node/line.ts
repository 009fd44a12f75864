// A thread's line to the relay. It waits by blocking, so that nothing of ours need keep the event loop alive.
import relayScript from "node-worker:./relay.ts";
import {
  BroadcastChannel,
  isMainThread,
  type MessagePort,
  receiveMessageOnPort,
  Worker,
} from "node:worker_threads";
import { performanceNow } from "../platform";
import {
  answersOf,
  type FromRelay,
  type Joining,
  type Questions,
  type RelayAddress,
  type ToRelay,
} from "./messages";

const NativeWorker = Worker;
const { wait } = Atomics;
/** Only a relay or a collector that is broken takes this long. */
export const RELAY_WAIT_MS = 20_000;

export class Line {
  private readonly channel: BroadcastChannel;
  private readonly answers: BroadcastChannel;
  private readonly bell = new Int32Array(new SharedArrayBuffer(4));
  private readonly isOpen: boolean;
  private lastId = 0;

  constructor(relay: RelayAddress, thread: string, hear: (message: FromRelay) => void) {
    if (isMainThread) startRelay(relay);
    this.channel = new BroadcastChannel(thread);
    this.answers = new BroadcastChannel(answersOf(thread));
    this.channel.onmessage = (event) => hear(event.data);
    this.channel.unref();
    this.answers.unref();
    wait(relay.isUp, 0, 0, RELAY_WAIT_MS);
    const lobby = new BroadcastChannel(relay.lobby);
    lobby.postMessage({ thread, bell: this.bell } satisfies Joining);
    lobby.close();
    this.isOpen = relay.isUp[0] === 1 && wait(this.bell, 0, 0, RELAY_WAIT_MS) !== "timed-out";
  }

  tell(message: ToRelay): void {
    this.channel.postMessage(message);
  }

  /** Nothing if no answer came. */
  ask<Name extends keyof Questions>(
    name: Name,
    about: Parameters<Questions[Name]>[0],
    timeoutMs = RELAY_WAIT_MS,
  ): ReturnType<Questions[Name]> | undefined {
    const id = ++this.lastId;
    this.channel.postMessage({ type: "question", id, name, about });
    for (const end = performanceNow() + timeoutMs; this.isOpen && performanceNow() < end; ) {
      const rung = Atomics.load(this.bell, 0);
      const received = receiveMessageOnPort(this.answers as unknown as MessagePort);
      if (!received) wait(this.bell, 0, rung, end - performanceNow());
      else if (received.message.id === id) return received.message.answer;
    }
    return undefined;
  }
}

function startRelay(address: RelayAddress): void {
  // With no options, it gets neither this shim nor the app's own preloads.
  const env = { WS_NO_BUFFER_UTIL: "1", WS_NO_UTF_8_VALIDATE: "1", NODE_NO_WARNINGS: "1" };
  const relay = new NativeWorker(relayScript, { eval: true, workerData: address, env, execArgv: [] });
  // Its threads are then marked as cut off.
  relay.on("error", () => {});
  relay.unref();
}
