// When the threads of one page were at work. An interaction lasts as long as that work goes on.
import { nowUs, timeOrigin } from "../platform";
import type { Session } from "../session";
import { ActivityChannel, type ActivityReport, type ThreadState } from "../transport/activity_channel";

// Its last reports come within seconds.
const REMEMBERED_GONE = 256;

export class Activity {
  /** Told of each stretch of work or download, on this thread's clock. */
  listener: ((start: number, end: number) => void) | undefined;
  private readonly busyThreads = new Set<string>();
  private goneThreads: string[] = [];
  private channel: ActivityChannel | undefined;

  constructor(session: Session) {
    const tell = (state: ThreadState) => this.channel?.tellState(session.thread.key, state);
    void session.thread.recording.then(({ recording }) =>
      session.guard("Listening to other threads", () => {
        this.channel = new ActivityChannel(recording, timeOrigin);
        this.channel.listen((report) => this.hear(report));
      }),
    );
    session.on("slice", ({ start, end, counters }) => counters.length && this.note(start, end));
    session.on("busy", () => tell("busy"));
    // After the slice that follows the idle step.
    session.on("idle", () => queueMicrotask(() => tell("resting")));
    session.on("waiting", () => tell("resting"));
    session.on("terminated", (thread) => {
      this.hear({ thread, state: "gone" });
      this.channel?.tellState(thread, "gone");
    });
    session.on("stop", () => {
      tell("resting");
      this.channel?.close();
    });
  }

  /** Another thread has begun work that it has not yet reported. */
  get isBusyElsewhere(): boolean {
    return this.busyThreads.size > 0;
  }

  /** A worker that has crashed never says that it has stopped. */
  forgetBusyThreads(): void {
    this.busyThreads.clear();
  }

  note(start: number, end: number): void {
    this.listener?.(start, end);
    this.channel?.tellWork(start, end);
  }

  private hear(report: ActivityReport): void {
    if (!("thread" in report)) {
      this.listener?.(report.start, Math.min(report.end, nowUs()));
      return;
    }
    const { thread, state } = report;
    if (state === "gone") this.goneThreads = [thread, ...this.goneThreads.slice(0, REMEMBERED_GONE)];
    if (state === "busy") this.busyThreads.add(thread);
    else this.busyThreads.delete(thread);
    for (const busy of this.busyThreads) {
      if (this.goneThreads.some((gone) => busy.startsWith(gone))) this.busyThreads.delete(busy);
    }
  }
}
