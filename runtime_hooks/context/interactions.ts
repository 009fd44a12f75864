// Makes a section of each click and key press. It lasts for as long as the work that it set off,
// which Blazor, asyncio and workers all do after the DOM event.
import { nowUs, setTimer } from "../platform";
import type { Session } from "../session";
import type { EndEvent } from "../timeline";
import type { Activity } from "./activity";
import { describeTarget, isToggle, keyName } from "./input_names";

// Work that starts later than this after the last is no longer the interaction's.
const MAX_GAP_US = 100_000;
// A download shows only once it is over, so the verdict waits this long for one.
const PATIENCE_US = 2_000_000;
// Ends an interaction in an app that never rests.
const MAX_LENGTH_US = 30_000_000;
const INPUT_EVENTS = ["pointerdown", "pointerup", "pointercancel", "click", "keydown", "keyup", "input"];

interface Interaction {
  name: string;
  start: number;
  end: number;
  /** Work after `end`, which a download may yet connect to it. */
  later: [start: number, end: number][];
  /** The button or key is still down. */
  held: boolean;
  /** Handlers may still be running. */
  dispatching: number;
  lastEvent: Event;
  close: EndEvent;
}

export class Interactions {
  private current: Interaction | undefined;

  constructor(
    private readonly session: Session,
    private readonly activity: Activity,
  ) {}

  listen(): void {
    const { session } = this;
    const handle = (event: Event) =>
      session.stopped || session.guard("Noting input", () => this.handle(event));
    for (const type of INPUT_EVENTS) addEventListener(type, handle, { capture: true, passive: true });
    this.activity.listener = (start, end) => this.addWork(start, end);
    session.timeline.onSettle(() => this.settle());
  }

  private handle(event: Event): void {
    const isRelease = /up$|cancel$/.test(event.type);
    if (isRelease && !this.current?.held) return;
    const name = isRelease || this.continues(event) ? undefined : interactionName(event);
    // Someone typing a password makes one interaction, which does not give away its length.
    if (name && !(name === this.current?.name && isSecretTyping(event))) this.begin(name, event);
    const { current } = this;
    if (!current) return;
    if (isRelease) current.held = false;
    else if (name && event.type.endsWith("down")) current.held = event.isTrusted;
    current.lastEvent = event;
    current.dispatching++;
    this.extend(current, nowUs());
    setTimer(() => {
      current.dispatching--;
      this.extend(current, nowUs());
    }, 0);
  }

  /** One gesture fires several events, and its handlers may fire more. */
  private continues(event: Event): boolean {
    const { current } = this;
    if (!event.isTrusted && this.session.recorderIfStarted?.depth()) return true;
    if (!current) return false;
    if (current.lastEvent.eventPhase !== Event.NONE) return true;
    if (event.type === "click") return event.isTrusted;
    if (event.type === "input") return current.held || isToggle(event);
    return event instanceof KeyboardEvent && event.repeat;
  }

  private begin(name: string, event: Event): void {
    this.settle();
    const close = this.session.timeline.open("interaction", name, { event: event.type });
    const start = nowUs();
    this.current = {
      name,
      start,
      end: start,
      later: [],
      held: false,
      dispatching: 0,
      lastEvent: event,
      close,
    };
    this.watch(this.current);
  }

  private addWork(start: number, end: number): void {
    const { current } = this;
    if (!current || end <= current.end) return;
    if (start <= current.end + MAX_GAP_US) this.extend(current, end);
    else current.later.push([start, end]);
  }

  private extend(interaction: Interaction, until: number): void {
    interaction.end = Math.max(interaction.end, until);
    interaction.later = interaction.later
      .sort(([one], [other]) => one - other)
      .filter(([start, end]) => {
        if (start > interaction.end + MAX_GAP_US) return true;
        interaction.end = Math.max(interaction.end, end);
        return false;
      });
  }

  private watch(interaction: Interaction): void {
    const check = () => {
      if (this.current !== interaction) return;
      const now = nowUs();
      const atWork = interaction.held || this.activity.isBusyElsewhere || now < interaction.end + PATIENCE_US;
      if (atWork && now < interaction.start + MAX_LENGTH_US) return this.watch(interaction);
      this.settle();
      this.activity.forgetBusyThreads();
    };
    setTimer(check, PATIENCE_US / 4000);
  }

  /** End the open interaction, at the last work that is known to be its own. */
  private settle(): void {
    const { current } = this;
    if (!current) return;
    // Reports the work that this thread has done up to now.
    const now = this.session.boundary();
    this.current = undefined;
    current.close(current.dispatching || this.activity.isBusyElsewhere ? now : Math.min(current.end, now));
  }
}

function interactionName(event: Event): string | undefined {
  const target = describeTarget(event);
  if (event.type === "input") return `${event instanceof InputEvent ? "type in" : "change"} ${target}`;
  if (event.type !== "keydown") return `click ${target}`;
  const key = keyName(event as KeyboardEvent);
  return key && (key === "text" ? `type in ${target}` : `key ${key} on ${target}`);
}

function isSecretTyping(event: Event): boolean {
  const [target] = event.composedPath();
  return event.type !== "pointerdown" && target instanceof HTMLInputElement && target.type === "password";
}
