// One worker for each process, which owns the sockets of all its recorded threads. It outlives those that are
// terminated, and can still read their memory.
import { rmSync, writeFileSync } from "node:fs";
import { BroadcastChannel, workerData } from "node:worker_threads";
import { WebSocket } from "ws";
import { type HttpReply, NO_ANSWER } from "../transport/requests";
import { FatalSignals } from "./fatal_signals";
import type { Question, RelayAddress, RelayedRequest } from "./messages";
import { RelayedThread } from "./relayed_thread";

// How long a thread gets to return to its event loop, and end its recording itself.
const BEFORE_TERMINATION_MS = 500;
const BEFORE_SIGNAL_MS = 2000;
const SIGNAL_DRAIN_MS = 5000;

Object.assign(globalThis, { WebSocket, addEventListener: () => {} });

const address: RelayAddress = workerData;
const threads = new Set<RelayedThread>();
let dying: Promise<void> | undefined;

const signals = new FatalSignals((die) => {
  dying ??= (async () => {
    await Promise.all([...threads].map((thread) => thread.finish(BEFORE_SIGNAL_MS, "dying")));
    await Promise.race([close(""), new Promise((resolve) => setTimeout(resolve, SIGNAL_DRAIN_MS))]);
    unmark();
    die();
  })();
});

function unmark(): void {
  rmSync(address.marker, { force: true });
}

function within(key: string): RelayedThread[] {
  return [...threads].filter((thread) => thread.key.startsWith(key));
}

async function finish(key: string): Promise<void> {
  await Promise.all(within(key).map((thread) => thread.finish(BEFORE_TERMINATION_MS)));
}

async function close(key: string): Promise<void> {
  await Promise.all(within(key).map((thread) => thread.close()));
}

async function forget(key: string): Promise<void> {
  await close(key);
  for (const thread of within(key)) {
    thread.hangUp();
    threads.delete(thread);
  }
}

async function answer(thread: RelayedThread, question: Question): Promise<unknown> {
  switch (question.name) {
    case "start":
      return thread.start(question.about);
    case "request":
      return request(question.about);
    case "guard":
      return signals.guard(question.about);
    case "finish":
      return finish(question.about);
    case "leave":
      await finish(question.about);
      await close(question.about);
      // So that a signal that the app has sent itself is heard, and the process ends by that.
      await new Promise((resolve) => setTimeout(resolve, 1));
      if (!dying) unmark();
      return dying;
  }
}

async function request({ url, body, timeoutMs }: RelayedRequest): Promise<HttpReply> {
  const form = new FormData();
  for (const [name, file] of body instanceof Map ? body : []) form.append(name, file);
  try {
    const post = body && { method: "POST", body: body instanceof Map ? form : body };
    const response = await fetch(url, { signal: AbortSignal.timeout(timeoutMs), ...post });
    return { status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) };
  } catch {
    return NO_ANSWER;
  }
}

new BroadcastChannel(address.lobby).onmessage = (event) => {
  threads.add(new RelayedThread(event.data, { answer, forget }));
};
try {
  writeFileSync(address.marker, "");
} catch {
  // The recording has ended, and its folder is gone.
}
Atomics.store(address.isUp, 0, 1);
Atomics.notify(address.isUp, 0);
