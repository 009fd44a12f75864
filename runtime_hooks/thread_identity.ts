// Which recording a thread belongs to. The top page makes one; frames and workers inherit it.
import { delay, randomKey, timeOrigin } from "./platform";
import type { Config, RecordingIdentity, WorkerStart } from "./protocol";
import { fileName } from "./urls";

// Valid JSON, because a page without the shim may parse every message that it gets.
const FRAME_QUESTION = '{"wasmscope":"which recording?"}';
const FRAME_GREETING = '{"wasmscope":"here too"}';
const ANSWER_KEY = "wasmscope:recording";
const SHARED_WITH_FRAMES = Symbol.for(ANSWER_KEY);
const ANSWER_WAIT_MS = 3000;
const NativeChannel = globalThis.BroadcastChannel;
const CHILD_KEY_BYTES = 4;
// The collector takes 128 characters.
const LONGEST_PARENT_KEY = 110;

/** The windows of this page's frames that have the shim. */
export const framesWithShim = new WeakSet<object>();

export class ThreadIdentity {
  /** Set as soon as `recording` is known, for callers that cannot wait. */
  known: RecordingIdentity | undefined;
  readonly recording: Promise<RecordingIdentity>;
  private readonly tickets = new Map<string, BroadcastChannel>();

  constructor(
    readonly name: string,
    readonly url: string,
    recording: RecordingIdentity | Promise<RecordingIdentity>,
    readonly key = randomKey(),
    readonly browser = navigator.userAgent,
  ) {
    if (!(recording instanceof Promise)) this.known = recording;
    this.recording = Promise.resolve(recording).then((known) => {
      this.known = known;
      return known;
    });
  }

  /** For a thread that ends with this one. */
  childKey(): string {
    return this.key.length > LONGEST_PARENT_KEY ? randomKey() : `${this.key}/${randomKey(CHILD_KEY_BYTES)}`;
  }

  /** Tell any worker that asks with this ticket. */
  answerTicket(ticket: string): void {
    if (this.tickets.has(ticket)) return;
    const channel = new NativeChannel(ticket);
    channel.onmessage = ({ data }) => data || this.recording.then((known) => channel.postMessage(known));
    this.tickets.set(ticket, channel);
  }
}

export function identifyPage(config: Config): ThreadIdentity {
  const identity =
    window === top
      ? new ThreadIdentity("main", location.href, fresh(config))
      : new ThreadIdentity(`frame ${frameName()}`, location.href, fromAncestor() ?? askTopPage(config));
  Object.defineProperty(window, SHARED_WITH_FRAMES, { value: identity, configurable: true });
  const isFromAfar = window !== top && !config.recording && !frameElementOrNone();
  if (isFromAfar) parent.postMessage(FRAME_GREETING, "*");
  takeMessages(({ data, source }) => {
    if (data === FRAME_GREETING && source) return Boolean(framesWithShim.add(source));
    if (data !== FRAME_QUESTION) return false;
    void identity.recording.then((known) =>
      (source as Window | null)?.postMessage({ [ANSWER_KEY]: known }, "*"),
    );
    return true;
  });
  return identity;
}

export function identifyWorker(config: Config, start: WorkerStart | undefined): ThreadIdentity {
  const recording = start?.recording ?? (start?.ticket ? askWithTicket(config, start.ticket) : fresh(config));
  const url = start?.url ?? location.href;
  const isFile = /^https?:/.test(url);
  const label = (globalThis as { name?: string }).name || (isFile ? fileName(url) : "(inline)");
  const name = `${start?.shared ? "shared " : ""}worker ${label}`;
  return new ThreadIdentity(name, isFile ? url : "", recording, start?.key);
}

function fresh(config: Config): RecordingIdentity {
  return { recording: config.recording ?? randomKey(), pageOrigin: timeOrigin };
}

function frameElementOrNone(): Element | null {
  try {
    return window.frameElement;
  } catch {
    // Safari, for a parent of another origin.
    return null;
  }
}

function frameName(): string {
  return window.name || fileName(location.href);
}

function fromAncestor(): RecordingIdentity | undefined {
  for (let frame: Window = window; frame !== frame.parent; frame = frame.parent) {
    try {
      const { known } = Reflect.get(frame.parent, SHARED_WITH_FRAMES) as ThreadIdentity;
      if (known) return { ...known };
    } catch {
      // Another origin, or a frame without the shim.
    }
  }
  return undefined;
}

function askTopPage(config: Config): RecordingIdentity | Promise<RecordingIdentity> {
  if (config.recording) return fresh(config);
  return orFresh(config, (resolve) => {
    takeMessages(({ data, source }) => {
      const known: RecordingIdentity | undefined = source === top ? data?.[ANSWER_KEY] : undefined;
      if (known) resolve(known);
      return Boolean(known);
    });
    top?.postMessage(FRAME_QUESTION, "*");
  });
}

function askWithTicket(config: Config, ticket: string): Promise<RecordingIdentity> {
  const channel = new NativeChannel(ticket);
  return orFresh(config, (resolve) => {
    channel.onmessage = ({ data }) => data && resolve(data);
    channel.postMessage(null);
  }).finally(() => channel.close());
}

function orFresh(
  config: Config,
  ask: (resolve: (known: RecordingIdentity) => void) => void,
): Promise<RecordingIdentity> {
  return Promise.race([new Promise(ask), delay(ANSWER_WAIT_MS).then(() => fresh(config))]);
}

/** The app never sees a message for which `take` returns true. */
function takeMessages(take: (event: MessageEvent) => boolean): void {
  addEventListener("message", (event) => take(event) && event.stopImmediatePropagation(), true);
}
