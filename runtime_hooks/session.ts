// This thread's part of a recording: what adapters and the app's API talk to.

import tickerScript from "worker:./recorder/ticker.ts";
import { Calibration } from "./calibration/calibration";
import { measureClockStep } from "./calibration/clock_step";
import { Filter } from "./filter";
import { FunctionTable } from "./function_table";
import {
  delay,
  hasSharedMemory,
  isPage,
  NativeWorker,
  nowUs,
  performanceNow,
  randomKey,
  setTimer,
  startOwnWorker,
} from "./platform";
import { type Config, type Message, type RecordingIdentity, type Slice, WIRE_VERSION } from "./protocol";
import { createRecorder, type Recorder } from "./recorder/recorder";
import type { TickerStart } from "./recorder/ticker";
import type { ThreadIdentity } from "./thread_identity";
import { Timeline } from "./timeline";
import type { FromConnection } from "./transport/connection";
import { Link } from "./transport/link";
import { describeWarning, type Warning } from "./warnings";

const IDLE_FLUSH_MS = 100;
// How long the app's start is held up for a collector or a worker that does not answer.
const PATIENCE_MS = 5000;
const MAX_WARNINGS = 100;

interface Hooks {
  /** The first runtime has been announced. */
  runtime: () => void;
  /** Synchronous, inside a probe: work has begun after a rest. */
  busy: () => void;
  /** Synchronous, maybe inside a probe: must not call into the app. */
  slice: (slice: Slice) => void;
  /** Synchronous: what is counted from now on belongs to another stretch, or is not recorded. */
  boundary: () => void;
  /** From the event loop, after work was done, and before the recording is read or ends. */
  idle: () => void;
  /** From the event loop, after the rules changed. */
  filter: () => void;
  /** The recording is about to end, and messages can still be sent. */
  ending: () => void;
  /** The recording has ended, or the collector is gone for good. */
  stop: () => void;
}

export class Session {
  readonly filter: Filter;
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
    idle: [],
    filter: [],
    ending: [],
    stop: [],
  };
  private readonly warnings = new Set<string>();
  private link: Link | undefined;
  private startedRecorder: Recorder | undefined;
  private ticker: Worker | undefined;
  private waits: Promise<unknown>[] = [];
  private settleConnection = () => {};

  constructor(
    readonly config: Config,
    readonly thread: ThreadIdentity,
  ) {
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

  on<Name extends keyof Hooks>(name: Name, hook: Hooks[Name]): void {
    this.hooks[name].push(hook);
  }

  /** Resolves once the socket and the ticker are up, or known not to be coming. */
  async ready(): Promise<void> {
    this.connect();
    const { waits } = this;
    if (waits.length) await Promise.race([Promise.all(waits), delay(PATIENCE_MS)]);
    this.waits = this.waits.filter((wait) => !waits.includes(wait));
  }

  /** Say that there is something to profile. Until a thread does, the collector stores nothing. */
  announce(runtime: string): void {
    if (this.runtimes.has(runtime)) return;
    this.runtimes.add(runtime);
    this.startedRecorder ??= this.startRecorder();
    const clockStep = measureClockStep();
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
    console.warn(`wasmscope: ${message}`);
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
    this.send({ type: "state", paused });
  }

  /** The page or worker is going away. */
  part(): void {
    if (this.stopped || !this.link) return;
    this.link.part(() => this.end());
  }

  /** End this thread's recording, once the page's other threads have had time to report. */
  async finish(): Promise<void> {
    await delay(2 * IDLE_FLUSH_MS);
    if (!this.stopped) await this.link?.partAndWait(() => this.end());
  }

  connect(): Link {
    if (this.link) return this.link;
    const link = new Link(this.config.endpoint, (message) => this.receive(message));
    this.link = link;
    this.waits = [...this.waits, new Promise<void>((resolve) => (this.settleConnection = resolve))];
    const { name, url } = this.thread;
    const greet = (recording: RecordingIdentity) =>
      link.connect({
        type: "hello",
        version: WIRE_VERSION,
        ...recording,
        thread: randomKey(),
        name,
        isPage,
        url,
        browser: navigator.userAgent,
        timeOrigin: performance.timeOrigin,
        sharedClock: hasSharedMemory,
      });
    if (this.thread.known) greet(this.thread.known);
    else void this.thread.recording.then(greet);
    return link;
  }

  private startRecorder(): Recorder {
    const recorder = createRecorder({
      shared: hasSharedMemory,
      minDurationUs: this.config.minDurationUs,
      performanceNow,
      sliceBegan: () => {
        setTimer(() => this.flushIdle(), IDLE_FLUSH_MS);
        if (!this.stopped) this.runHooks("busy");
      },
      sendSlice: (slice) => {
        for (const hook of this.hooks.slice) this.guard("Reading a slice", () => hook(slice));
        this.send(slice);
      },
      rehearse: (functionId) => this.calibration.whileBusy(this.functions.get(functionId)?.runtime ?? "wasm"),
    });
    if (this.paused || this.stopped) recorder.setPaused(true);
    if (hasSharedMemory && !this.stopped) this.share(recorder.buffer as SharedArrayBuffer);
    return recorder;
  }

  private share(buffer: SharedArrayBuffer): void {
    try {
      const ticker = startOwnWorker(tickerScript, "wasmscope clock");
      ticker.postMessage({ buffer, timeOrigin: performance.timeOrigin } satisfies TickerStart);
      const started = new Promise((resolve) => {
        ticker.onmessage = resolve;
        ticker.onerror = (event) => resolve(event.preventDefault());
      });
      this.ticker = ticker;
      this.waits = [...this.waits, started];
      this.connect().watch(buffer);
    } catch {
      // The recorder reads the real clock whenever there are no ticks, and the link warns.
    }
  }

  private runHooks(name: Exclude<keyof Hooks, "slice">): void {
    for (const hook of this.hooks[name]) this.guard(`The profiler's ${name} step`, hook);
  }

  private flushIdle(): void {
    if (!this.stopped) this.ownWork(() => this.runHooks("idle"));
    this.startedRecorder?.flushIdle();
    if (!this.stopped) this.calibration.whenIdle();
    this.sendFilterUse();
  }

  private sendFilterUse(): void {
    const use = this.filter.takeUse();
    if (use) this.send(use);
  }

  private end(): void {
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
    this.ticker?.terminate();
    this.runHooks("stop");
  }

  private receive(message: FromConnection | { type: "no-worker" }): void {
    switch (message.type) {
      case "connected":
        this.settleConnection();
        break;
      case "failed":
        if (!this.stopped) console.warn(`wasmscope: ${message.reason ?? unreachable(this.config.endpoint)}`);
        this.stop();
        this.link?.close();
        this.settleConnection();
        break;
      case "no-worker":
        // Chromium gives a shared worker no workers of its own, and nothing can be done about it.
        if (NativeWorker) this.warn("no-worker");
        break;
      case "sync":
        this.flushIdle();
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
  const { origin } = new URL(endpoint);
  return `no collector answers at ${origin}, so the app runs unprofiled. Start \`collector serve\` and reload.`;
}
