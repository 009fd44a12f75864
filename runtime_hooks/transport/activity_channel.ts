// How the threads of one page tell each other when they work.

/** `gone` also holds for its workers, and for good. */
export type ThreadState = "busy" | "resting" | "gone";
/** Times are in microseconds. */
export type ActivityReport = { thread: string; state: ThreadState } | { start: number; end: number };

const NativeChannel: typeof BroadcastChannel | undefined = globalThis.BroadcastChannel;

export class ActivityChannel {
  private channel: BroadcastChannel | undefined;
  private readonly originUs: number;

  /** Reports are sent in Unix time, and are told and heard on the clock that began at `timeOrigin`. */
  constructor(recording: string, timeOrigin: number) {
    this.channel = NativeChannel && new NativeChannel(`wasmscope ${recording}`);
    this.originUs = timeOrigin * 1000;
  }

  listen(hear: (report: ActivityReport) => void): void {
    this.channel?.addEventListener("message", ({ data }: MessageEvent<ActivityReport>) =>
      hear("thread" in data ? data : { start: data.start - this.originUs, end: data.end - this.originUs }),
    );
  }

  tellState(thread: string, state: ThreadState): void {
    this.channel?.postMessage({ thread, state });
  }

  tellWork(start: number, end: number): void {
    this.channel?.postMessage({ start: start + this.originUs, end: end + this.originUs });
  }

  close(): void {
    this.channel?.close();
    this.channel = undefined;
  }
}
