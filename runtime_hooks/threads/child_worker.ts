// A worker as its parent sees it. If the bootstrap cannot run, the app's script is started as it would
// have been, behind the same Worker object; so messages wait here until one of the two is known to run.

import { say } from "../lending/parent";
import { copyMessage, signal, takeSignal } from "../lending/signals";
import { setTimer } from "../platform";

// Longer silence means that something answered for the bootstrap with the app's own script.
const START_WAIT_MS = 5000;
// Chromium itself lets a busy worker run for two seconds after `terminate`.
const FINISH_WAIT_MS = 1000;
const LOAD_ERROR_WAIT_MS = 1000;

const { postMessage: nativePost, terminate: nativeTerminate } = globalThis.Worker?.prototype ?? {};

export interface ChildHost {
  startPlain(): Worker;
  /** The plain worker runs, so the fault was the bootstrap's. */
  unprofiled(): void;
  /** Returns what to call when the worker has ended. */
  lend(port: MessagePort): () => void;
  /** The app has ended it while it recorded. */
  terminated(): void;
  release(): void;
}

const recordingChildren = new Set<WeakRef<ChildWorker>>();

/** They would die with this thread, so they hand in their counts first. Nothing if there are none. */
export function endRecordingChildren(): Promise<unknown> | undefined {
  const children = [...recordingChildren].flatMap((child) => child.deref() ?? []);
  return children.length ? Promise.all(children.map((child) => child.terminate())) : undefined;
}

export class ChildWorker {
  private waiting: { message: unknown; transfer: Transferable[] }[] | undefined = [];
  private running: Worker;
  private readonly self = new WeakRef(this);
  private terminated: Promise<void> | undefined;
  private onKilled = () => {};
  private stopLending = () => {};

  constructor(
    private readonly shown: Worker,
    private readonly host: ChildHost,
  ) {
    this.running = shown;
    for (const type of ["message", "messageerror", "error"]) {
      shown.addEventListener(type, (event) => this.receive(event), true);
    }
    setTimer(() => this.deliver(), START_WAIT_MS);
  }

  post(args: unknown[]): void {
    if (this.terminated) return;
    if (!this.waiting || !args.length) {
      Reflect.apply(nativePost, this.running, args);
      return;
    }
    // Cloned at once, as `postMessage` does: the app may change the message, and expects its transfers gone.
    const options = Object(args[1]);
    const transfer = [...(Symbol.iterator in options ? options : (options.transfer ?? []))];
    this.waiting.push(structuredClone({ message: args[0], transfer }, { transfer }));
  }

  /** A worker that records gets a moment to hand in its last counts. The app hears no more from it. */
  terminate(): Promise<void> {
    if (this.terminated) return this.terminated;
    this.terminated = new Promise((resolve) => (this.onKilled = resolve));
    if (recordingChildren.has(this.self)) {
      this.host.terminated();
      nativePost.call(this.running, signal("finish"));
      setTimer(() => this.kill(), FINISH_WAIT_MS);
    } else this.kill();
    return this.terminated;
  }

  private kill(): void {
    nativeTerminate.call(this.running);
    recordingChildren.delete(this.self);
    this.host.release();
    this.stopLending();
    this.onKilled();
  }

  private receive(event: Event): void {
    const said = takeSignal(event);
    const failedToLoad = event.type === "error" && !(event instanceof ErrorEvent && event.message);
    const [port] = said === "borrowing" ? (event as MessageEvent).ports : [];
    if (port) this.stopLending = this.host.lend(port);
    else if (said === "finished") this.kill();
    else if (this.terminated) silence(event);
    else if (this.running === this.shown && (said === "failed" || (this.waiting && failedToLoad))) {
      silence(event);
      this.replace();
    } else {
      if (said === "recording") {
        recordingChildren.add(this.self);
        say("recording");
      }
      this.deliver();
    }
  }

  private deliver(): void {
    const { waiting = [] } = this;
    this.waiting = undefined;
    for (const { message, transfer } of waiting) nativePost.call(this.running, message, { transfer });
  }

  private replace(): void {
    // The bootstrap has ended by itself. WebKit would dispatch no events on a terminated worker.
    this.host.release();
    let loaded = true;
    this.running = this.host.startPlain();
    this.running.onmessage = this.running.onmessageerror = (event) =>
      this.shown.dispatchEvent(copyMessage(event));
    this.running.onerror = (event) => {
      loaded &&= Boolean(event.message);
      const copy = event instanceof ErrorEvent ? new ErrorEvent("error", event) : new Event("error");
      if (!this.shown.dispatchEvent(copy)) event.preventDefault();
    };
    this.deliver();
    setTimer(() => loaded && this.host.unprofiled(), LOAD_ERROR_WAIT_MS);
  }
}

function silence(event: Event): void {
  event.stopImmediatePropagation();
  event.preventDefault();
}
