// Hands in a page's last counts as it goes away.
import type { Session } from "../session";

const PART = Symbol.for("wasmscope.part");

export function partWithPage(session: Session): void {
  const part = () => {
    partFrames();
    session.part();
  };
  Object.defineProperty(window, PART, { value: part, configurable: true });
  addEventListener("pagehide", (event) => event.persisted || part());
}

/** A frame's own `pagehide` comes later, and a closing tab may not wait for it. */
function partFrames(): void {
  for (let index = 0; window[index]; index++) {
    try {
      Reflect.get(window[index] as Window, PART)?.();
    } catch {
      // Another origin.
    }
  }
}
