// Definitions of functions wait here to go in batches, since a message costs more than naming one. Where
// memory is shared they wait in it too, so that a thread that gets stuck can still be reported with names.
import { NativeSharedBuffer } from "../platform";
import type { Defined } from "../protocol";

const BATCH = 64;
const CHARACTERS = 1 << 14;
// Two i32, the number of characters in use and the last batch's `seq`, and then the characters: JSON objects,
// each after a comma.
const SENT = 4;
const TEXT = 8;

export class Spool {
  private waiting: Defined[] = [];
  private shared: ReturnType<typeof viewsOf> | undefined;

  /** `send` gives the message's `seq`. */
  constructor(private readonly send: (list: Defined[]) => number) {}

  /** Gives the memory for `spooledIn`. */
  share(): SharedArrayBuffer {
    this.flush();
    const buffer = new NativeSharedBuffer(TEXT + 2 * CHARACTERS);
    this.shared = viewsOf(buffer);
    return buffer;
  }

  add(definition: Defined): void {
    if (this.waiting.push(definition) === BATCH || !this.copy(definition)) this.flush();
  }

  flush(): void {
    if (!this.waiting.length) return;
    const seq = this.send(this.waiting.splice(0));
    if (!this.shared) return;
    Atomics.store(this.shared.sent, 0, seq);
    Atomics.store(this.shared.used, 0, 0);
  }

  /** False if there is no room. */
  private copy(definition: Defined): boolean {
    if (!this.shared) return true;
    const { used, text } = this.shared;
    const [start, json] = [Atomics.load(used, 0), `,${JSON.stringify(definition)}`];
    if (start + json.length > CHARACTERS) return false;
    for (let at = 0; at < json.length; at++) text[start + at] = json.charCodeAt(at);
    Atomics.store(used, 0, start + json.length);
    return true;
  }
}

/** From another thread. Nothing if the spool changed while it was read, or a batch is still on its way. */
export function spooledIn(buffer: SharedArrayBuffer, receivedSeq: number): Defined[] | undefined {
  const { used, sent, text } = viewsOf(buffer);
  const read = () => new TextDecoder("utf-16le").decode(text.slice(1, Atomics.load(used, 0)));
  const json = read();
  return json === read() && Atomics.load(sent, 0) <= receivedSeq ? JSON.parse(`[${json}]`) : undefined;
}

function viewsOf(buffer: SharedArrayBuffer): { used: Int32Array; sent: Int32Array; text: Uint16Array } {
  const [used, sent] = [new Int32Array(buffer, 0, 1), new Int32Array(buffer, SENT, 1)];
  return { used, sent, text: new Uint16Array(buffer, TEXT) };
}
