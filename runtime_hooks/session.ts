// This thread's part of a recording: what adapters and the app's API talk to.

import { Calibration } from "./calibration/calibration";
import { measureClockStep } from "./calibration/clock_step";
import { Filter } from "./filter";
import { FunctionTable } from "./function_table";
import {
  delay,
  hasSharedMemory,
  isPage,
  isWorklet,
  NativeWorker,
  nowUs,
  performanceNow,
  setTimer,
  timeOrigin,
} from "./platform";
import {
  type Config,
  type Hello,
  type Message,
  type RecordingIdentity,
  type Slice,
  WIRE_VERSION,
} from "./protocol";
import { createRecorder, type Recorder } from "./recorder/recorder";
import type { ThreadIdentity } from "./thread_identity";
import { Timeline } from "./timeline";
import type { FromConnection } from "./transport/connection";
import type { Link, Report } from "./transport/link";
import { endsWithin, PATIENCE_MS, Patience } from "./transport/patience";
import { describeWarning, type Warning } from "./warnings";

const IDLE_FLUSH_MS = 100;
const MAX_WARNINGS = 100;

/** `canWait`: the thread returns to its event loop before it runs wasm. */
export type OpenLink = (report: Report, canWait: boolean) => Link;

interface Hooks {
  /** The first runtime has been announced. */
  runtime: () => void;
  /** Synchronous, inside a probe: work has begun after a rest. */
  busy: () => void;
  /** Synchronous, maybe inside a probe: must not call into the app. */
  slice: (slice: Slice) => void;
  /** Synchronous: what is counted from now on belongs to another stretch, or is not recorded. */
  boundary: () => void;
  /** Synchronous: `paused` has changed. */
  paused: () => void;
  /** From the event loop, after work was done, and before the recording is read or ends. */
  idle: () => void;
  /** Synchronous: a thread with no shared memory has reported all that it did, and is about to block. */
  waiting: () => void;
  /** The app has ended the worker with this key. */
  terminated: (thread: string) => void;
  /** From the event loop, after the rules changed. */
  filter: () => void;
  /** Before `ending`, if the thread can wait until all is sent, however much. */
  finishing: () => void;
  /** The recording is about to end, and messages can still be sent. */
  ending: () => void;
  /** The recording has ended, or the collector is gone for good. */
  stop: () => void;
}

export class Session {
  readonly filter: Filter;
  readonly patience: Patience;
  readonly functions = new FunctionTable(this.send.bind(this), this.warn.bind(this));
  readonly timeline = new Timeline(this);
  readonly calibration = new Calibration(this);
  /** The runtimes announced so far: `python`, `dotnet`, `wasm`. */
  readonly runtimes = new Set<string>();
  paused: boolean;
  stopped = false;
  private readonly hooks: { [Name in keyof Hooks]: Hooks[Name][] } = {
    runtime: [],
    busy: [],
    slice: [],
    boundary: [],
    paused: [],
    idle: [],
    waiting: [],
    terminated: [],
    filter: [],
    finishing: [],
    ending: [],
    stop: [],
  };
  private readonly warnings = new Set<string>();
  private link: Link | undefined;
  private startedRecorder: Recorder | undefined;
  private waits: Promise<unknown>[] = [];
  private settleConnection: (() => void) | undefined;
  private settleTicker = () => {};

  constructor(
    readonly config: Config,
    readonly thread: ThreadIdentity,
    private readonly openLink: OpenLink,
  ) {
    this.patience = new Patience(config.endpoint, () => {
      if (isPage) console.warn(`wasmscope: the app goes on unprofiled, because ${this.patience.complaint}`);
    });
    this.filter = new Filter(config.rules);
    this.paused = config.paused;
  }

  /** Created on first use: a thread that runs no wasm pays for no recorder. */
  get recorder(): Recorder {
    this.startedRecorder ??= this.startRecorder();
    return this.startedRecorder;
  }

  get recorderIfStarted(): Recorder | undefined {
    return this.startedRecorder;
  }

  /** The number of the latest message. */
  get lastSent(): number {
    return this.link?.lastSent ?? 0;
  }

  on<Name extends keyof Hooks>(name: Name, hook: Hooks[Name]): void {
    this.hooks[name].push(hook);
  }

  /** Resolves once the socket and the ticker are up, or known not to be coming. */
  async ready(): Promise<void> {
    this.connect(true);
    const { waits } = this;
    const isLate =
      waits.length && !this.patience.isExhausted && !(await endsWithin(Promise.all(waits), PATIENCE_MS));
    if (isLate && this.settleConnection) this.patience.exhaust();
    this.waits = this.waits.filter((wait) => !waits.includes(wait));
  }

  /** Something else that `ready` waits for. */
  waitFor(promise: Promise<unknown>): void {
    this.waits = [...this.waits, promise];
  }

  /** Say that there is something to profile. Until a thread does, the collector stores nothing. */
  announce(runtime: string): void {
    if (this.runtimes.has(runtime)) return;
    this.runtimes.add(runtime);
    this.startedRecorder ??= this.startRecorder();
    const clockStep = isWorklet ? 0 : measureClockStep();
    this.calibration.setClockStep(clockStep);
    this.send({ type: "runtime", name: runtime, clockStep });
    if (this.runtimes.size === 1) this.runHooks("runtime");
  }

  send(message: Message): void {
    if (!this.stopped) this.connect().send(message);
  }

  /** Goes into the profile and to the console, once. */
  warn(...warning: Warning): void {
    const { code, message, fields } = describeWarning(...warning);
    if (this.stopped || this.warnings.has(message) || this.warnings.size >= MAX_WARNINGS) return;
    this.warnings.add(message);
    // The console has had its one line about that.
    if (!this.patience.isExhausted) console.warn(`wasmscope: ${message}`);
    this.send({ type: "warning", code, message, fields: JSON.stringify(fields) });
  }

  /** Run profiler code that must not throw into the app. */
  guard<Result>(what: string, action: () => Result): Result | undefined {
    try {
      return action();
    } catch (error) {
      this.reportFault(what, error);
      return undefined;
    }
  }

  /** The time that `action` takes is the profiler's, and is charged to no function. */
  ownWork<Result>(action: () => Result): Result {
    return this.calibration.ownWork(action);
  }

  reportFault(what: string, error: unknown): void {
    this.warn("profiler-fault", { what, error: String(error) });
  }

  boundary(): number {
    this.runHooks("boundary");
    return this.startedRecorder?.boundary() ?? nowUs();
  }

  setPaused(paused: boolean): void {
    if (this.stopped || paused === this.paused) return;
    this.runHooks("boundary");
    this.paused = paused;
    this.startedRecorder?.setPaused(paused);
    this.runHooks("paused");
    this.send({ type: "state", paused });
  }

  /** Around a wait. With shared memory, the transport worker sees it and reports for this thread. */
  setParked(parked: boolean): void {
    const recorder = this.startedRecorder;
    if (recorder && !hasSharedMemory && !this.stopped) {
      if (parked) recorder.boundary();
      this.tellBusy(!parked);
      this.runHooks(parked ? "waiting" : "busy");
    }
    recorder?.setParked(parked);
  }

  noteTerminated(thread: string): void {
    this.send({ type: "terminated", thread });
    for (const hook of this.hooks.terminated) this.guard("Noting a worker's end", () => hook(thread));
  }

  /** The page or worker is going away. */
  part(): void {
    if (this.stopped || !this.link) return;
    this.link.part(() => this.end());
  }

  /** End this thread's recording, once the page's other threads have had time to report. */
  async finish(): Promise<void> {
    await delay(2 * IDLE_FLUSH_MS);
    const { link } = this;
    if (this.stopped || !link) return;
    this.runHooks("finishing");
    await this.patience.during(() => link.partAndWait(() => this.end())).catch(() => {});
  }

  connect(canWait = false): Link {
    if (this.link) return this.link;
    const link = this.openLink((message) => this.receive(message), canWait);
    this.link = link;
    this.waitFor(new Promise<void>((resolve) => (this.settleConnection = resolve)));
    const greet = (recording: RecordingIdentity) => link.connect(this.hello(recording));
    if (this.thread.known) greet(this.thread.known);
    else void this.thread.recording.then(greet);
    return link;
  }

  hello(recording: RecordingIdentity): Hello {
    const { key, name, url, browser } = this.thread;
    return {
      type: "hello",
      version: WIRE_VERSION,
      ...recording,
      thread: key,
      name,
      isPage,
      url,
      browser,
      timeOrigin,
      sharedClock: hasSharedMemory,
    };
  }

  private startRecorder(): Recorder {
    const recorder = createRecorder({
      shared: hasSharedMemory,
      tracksHeap: this.config.memory,
      minDurationUs: this.config.minDurationUs,
      performanceNow,
      sliceBegan: () => {
        setTimer(() => this.flushIdle(), IDLE_FLUSH_MS);
        this.tellBusy(true);
        if (!this.stopped) this.runHooks("busy");
      },
      sendSlice: (slice) => {
        for (const hook of this.hooks.slice) this.guard("Reading a slice", () => hook(slice));
        this.send(slice);
      },
      rehearse: (functionId) => this.calibration.whileBusy(this.functions.runtimeOf(functionId)),
    });
    if (this.paused || this.stopped) recorder.setPaused(true);
    if (hasSharedMemory && !this.stopped) this.share(recorder.buffer as SharedArrayBuffer);
    return recorder;
  }

  private share(buffer: SharedArrayBuffer): void {
    this.waitFor(new Promise<void>((resolve) => (this.settleTicker = resolve)));
    this.connect().watch(buffer, timeOrigin);
  }

  private tellBusy(busy: boolean): void {
    if (!isPage && !hasSharedMemory && this.startedRecorder) this.send({ type: "busy", busy });
  }

  private runHooks(name: Exclude<keyof Hooks, "slice" | "terminated">): void {
    for (const hook of this.hooks[name]) this.guard(`The profiler's ${name} step`, hook);
  }

  private flushIdle(): void {
    if (!this.stopped) this.ownWork(() => this.runHooks("idle"));
    this.startedRecorder?.flushIdle();
    this.startedRecorder?.reviewSampling();
    this.tellBusy(false);
    if (!this.stopped) this.calibration.whenIdle();
    this.sendFilterUse();
  }

  private sendFilterUse(): void {
    const use = this.filter.takeUse();
    if (use) this.send(use);
  }

  private end(): void {
    this.calibration.makeUpPostponed();
    this.runHooks("ending");
    this.runHooks("boundary");
    this.sendFilterUse();
    this.startedRecorder?.setPaused(true);
    this.calibration.report();
    this.send({ type: "end", time: this.boundary() });
    this.stop();
  }

  private stop(): void {
    this.stopped = true;
    this.startedRecorder?.setPaused(true);
    this.link?.unwatch();
    this.settleTicker();
    this.runHooks("stop");
  }

  private noteAnswer(): void {
    this.settleConnection?.();
    this.settleConnection = undefined;
  }

  private receive(message: FromConnection | { type: "no-worker" }): void {
    switch (message.type) {
      case "connected":
        this.patience.isExhausted = false;
        this.noteAnswer();
        break;
      case "ticking":
        this.settleTicker();
        break;
      case "failed":
        if (!this.stopped && !this.patience.isExhausted)
          console.warn(`wasmscope: ${message.reason ?? unreachable(this.config.endpoint)}`);
        this.stop();
        this.link?.close();
        this.noteAnswer();
        break;
      case "no-worker":
        // Chromium gives a shared worker no workers of its own, and nothing can be done about it.
        if (NativeWorker) this.warn("no-worker");
        break;
      case "sync":
        this.flushIdle();
        this.calibration.makeUpPostponed();
        if (message.settle) this.timeline.settle();
        this.send({ type: "synced", token: message.token, time: this.boundary() });
        break;
      case "finish":
        this.flushIdle();
        this.end();
        break;
      case "pause":
        this.setPaused(message.paused);
        break;
      case "filter":
        this.filter.setRules(message.rules);
        this.runHooks("filter");
        break;
    }
  }
}

function unreachable(endpoint: string): string {
  const origin = endpoint.split("/", 3).join("/");
  return `no collector answers at ${origin}, so the app runs unprofiled. Start \`collector serve\` and reload.`;
}
