// When the threads of one page were at work. An interaction lasts as long as that work goes on.
import { nowUs, randomKey } from "../platform";
import type { Session } from "../session";

/** Unix microseconds, which every thread can read. */
type Report = { thread: string; busy: boolean } | { start: number; end: number };

const NativeChannel: typeof BroadcastChannel | undefined = globalThis.BroadcastChannel;

export class Activity {
  /** Told of each stretch of work or download, on this thread's clock. */
  listener: ((start: number, end: number) => void) | undefined;
  private readonly busyThreads = new Set<string>();
  private readonly thread = randomKey();
  private readonly originUs = performance.timeOrigin * 1000;
  private channel: BroadcastChannel | undefined;

  constructor(session: Session) {
    void session.thread.recording.then(({ recording }) =>
      session.guard("Listening to other threads", () => this.join(`wasmscope ${recording}`)),
    );
    session.on("slice", ({ start, end, counters }) => counters.length && this.note(start, end));
    session.on("busy", () => this.tell({ thread: this.thread, busy: true }));
    // After the slice that follows the idle step.
    session.on("idle", () => queueMicrotask(() => this.tell({ thread: this.thread, busy: false })));
    session.on("stop", () => {
      this.tell({ thread: this.thread, busy: false });
      this.channel?.close();
      this.channel = undefined;
    });
  }

  /** Another thread has begun work that it has not yet reported. */
  get isBusyElsewhere(): boolean {
    return this.busyThreads.size > 0;
  }

  /** A worker that is terminated never says that it has stopped. */
  forgetBusyThreads(): void {
    this.busyThreads.clear();
  }

  note(start: number, end: number): void {
    this.listener?.(start, end);
    this.tell({ start: start + this.originUs, end: end + this.originUs });
  }

  private join(name: string): void {
    if (!NativeChannel) return;
    this.channel = new NativeChannel(name);
    this.channel.onmessage = ({ data }: MessageEvent<Report>) => {
      if (!("thread" in data)) {
        this.listener?.(data.start - this.originUs, Math.min(data.end - this.originUs, nowUs()));
      } else if (data.busy) this.busyThreads.add(data.thread);
      else this.busyThreads.delete(data.thread);
    };
  }

  private tell(report: Report): void {
    this.channel?.postMessage(report);
  }
}
