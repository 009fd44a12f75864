// Sections, marks and other events, at a bounded rate.
import { clip } from "./function_table";
import { nowUs } from "./platform";
import type { Message, TimelineEvent } from "./protocol";
import type { Warning } from "./warnings";

const BURST_EVENTS = 20_000;
const EVENTS_PER_SECOND = 1000;
const MAX_TIME_US = 1e14;
export const MAX_DETAIL_LENGTH = 16_384;

export interface TimelineHost {
  send(message: Message): void;
  warn(...warning: Warning): void;
  /** A time that separates the calls before it from those after it. */
  boundary(): number;
}

/** Ends an event: now, or at an earlier time that lies between two slices. */
export type EndEvent = (at?: number) => void;

export class Timeline {
  /** Told of each finished event that the page's own timeline lacks. */
  mirror: ((event: TimelineEvent) => void) | undefined;
  // Per kind, so that a flood of exceptions cannot crowd out a section.
  private readonly allowances = new Map<string, { left: number; at: number }>();
  private readonly settlers: (() => void)[] = [];
  private lastId = 0;

  constructor(private readonly host: TimelineHost) {}

  /** Times are in microseconds, as from `nowUs`. */
  add(kind: string, name: string, start: number, duration = 0, detail?: unknown): void {
    const event = this.addObserved(kind, name, start, duration, detail);
    if (event) this.mirror?.(event);
  }

  /** For what has just ended. */
  addEnded(kind: string, name: string, duration: number, detail?: unknown): void {
    this.add(kind, name, nowUs() - duration, duration, detail);
  }

  /** For what the browser reported, and so has on its own timeline. */
  addObserved(
    kind: string,
    name: string,
    start: number,
    duration: number,
    detail?: unknown,
  ): TimelineEvent | undefined {
    // The app chooses the times of its own measures, and they can be absurd.
    if (!(Math.abs(start) < MAX_TIME_US && Math.abs(duration) < MAX_TIME_US) || !this.admit(kind)) return;
    const begin = Math.round(Math.min(start, start + duration));
    const event = { ...describe(kind, name, begin, detail), duration: Math.round(Math.abs(duration)) };
    this.host.send(event);
    return event;
  }

  /** Begin an event whose calls can be told apart exactly. Returns the function that ends it. */
  open(kind: string, name: string, detail?: unknown): EndEvent {
    if (!this.admit(kind)) return () => {};
    const event = { ...describe(kind, name, this.host.boundary(), detail), id: ++this.lastId };
    this.host.send(event);
    let open = true;
    return (at) => {
      if (!open) return;
      open = false;
      const ended = { ...event, duration: Math.max(0, Math.round(at ?? this.host.boundary()) - event.start) };
      this.host.send(ended);
      this.mirror?.(ended);
    };
  }

  /** `settler` ends an event that is only waiting to see whether more work belongs to it. */
  onSettle(settler: () => void): void {
    this.settlers.push(settler);
  }

  /** Before the recording is read or ends. */
  settle(): void {
    for (const settler of this.settlers) settler();
  }

  private admit(kind: string): boolean {
    const at = nowUs();
    const last = this.allowances.get(kind) ?? { left: BURST_EVENTS, at };
    const left = Math.min(BURST_EVENTS, last.left + ((at - last.at) / 1e6) * EVENTS_PER_SECOND);
    this.allowances.set(kind, { left: left >= 1 ? left - 1 : left, at });
    if (left < 1) {
      this.host.warn("event-rate", { kind, perSecond: EVENTS_PER_SECOND });
    }
    return left >= 1;
  }
}

function describe(kind: string, name: string, start: number, detail: unknown): TimelineEvent {
  return { type: "event", kind, name: clip(name), start, detail: detailText(detail) };
}

function detailText(detail: unknown): string | undefined {
  if (detail === undefined || detail === null) return undefined;
  try {
    const isRecord = typeof detail === "object" && !Array.isArray(detail);
    const text = JSON.stringify(isRecord ? detail : { value: detail });
    return text.length <= MAX_DETAIL_LENGTH ? text : JSON.stringify({ omitted: "the detail was too long" });
  } catch {
    return JSON.stringify({ omitted: "the detail was not JSON" });
  }
}
