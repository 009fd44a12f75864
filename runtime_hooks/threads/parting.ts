// Hands in a page's last counts as it goes away.
import type { Session } from "../session";

const PART = Symbol.for("wasmscope.part");
const RESTORED = "wasmscope: the recording ended when this page was left. Reload it to start a new one.";

export function partWithPage(session: Session): void {
  const part = () => {
    partFrames();
    session.part();
  };
  Object.defineProperty(window, PART, { value: part, configurable: true });
  // Also into the back/forward cache, from which a page is dropped without another word.
  addEventListener("pagehide", part);
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted && session.runtimes.size) console.warn(RESTORED);
  });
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
