// The texts that Python compiled. One goes to the collector when a function of it is first recorded.
import type { Session } from "../session";

const MOST_TEXTS = 5000;
const MOST_UNSENT_CHARACTERS = 8 << 20;
// The first letter of a text says whether it is bytes, which the collector decodes.
const BYTES = "b";

export class Sources {
  /** By number, from 1. */
  private readonly keys: string[] = [];
  private readonly numbers = new Map<string, number>();
  private readonly unsent = new Map<string, string>();
  private unsentCharacters = 0;

  constructor(private readonly session: Session) {}

  /** Gives its number, or 0 if there is no more room. */
  add(source: string): number {
    // It depends only on the text, so that threads that run the same code share its functions.
    const key = fingerprint(source);
    const isFull = this.keys.length === MOST_TEXTS || this.unsentCharacters > MOST_UNSENT_CHARACTERS;
    if (!this.numbers.has(key) && !isFull) {
      this.numbers.set(key, this.keys.push(key));
      this.unsent.set(key, source);
      this.unsentCharacters += source.length;
    }
    return this.numbers.get(key) ?? 0;
  }

  /** The key for a function's definition. */
  use(number: number): string | undefined {
    const key = this.keys[number - 1];
    const source = key && this.unsent.get(key);
    if (source) {
      this.unsent.delete(key);
      this.unsentCharacters -= source.length;
      this.send(key, source);
    }
    return key;
  }

  send(key: string, source: string): void {
    const text = source.slice(1);
    if (source.startsWith(BYTES)) {
      const bytes = new Uint8Array(text.length);
      for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
      this.session.send({ type: "python-source", key, bytes });
    } else if (text) this.session.send({ type: "source", key, text });
  }
}

/** The length and the 32-bit FNV-1a hash. */
export function fingerprint(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${text.length}-${(hash >>> 0).toString(16)}`;
}
