// Makes a section of each animation frame. The app's callbacks are not wrapped: one of ours is requested ahead of
// them and one after, so a frame also holds the promise jobs that its callbacks set off.
import type { Session } from "../session";
import type { EndEvent } from "../timeline";

const FRAME = "frame";
// In the source of the callback with which Playwright polls a page that it drives.
const DRIVER_POLL = "builtins.requestAnimationFrame";

/** `isWanted` says whether frames are recorded yet. */
export function observeFrames(session: Session, isWanted: () => boolean): void {
  if (typeof requestAnimationFrame !== "function") return;
  const request = requestAnimationFrame.bind(globalThis);
  const cancel = cancelAnimationFrame.bind(globalThis);
  const isDriven = globalThis.navigator?.webdriver;
  // The app's requests for the coming frame, and ours around them.
  const pending = new Set<number>();
  let first: number | undefined;
  let last: number | undefined;
  let close: EndEvent | undefined;

  const end = () => {
    session.guard("Ending a frame", () => close?.());
    close = undefined;
  };
  const begin = () => {
    end();
    first = last = undefined;
    if (pending.size && !session.paused && !session.stopped && isWanted())
      close = session.guard("Beginning a frame", () => session.timeline.open(FRAME, FRAME));
    pending.clear();
  };
  const isTheApps = (callback: unknown) =>
    typeof callback === "function" &&
    !(isDriven && Function.prototype.toString.call(callback).includes(DRIVER_POLL));

  globalThis.requestAnimationFrame = new Proxy(requestAnimationFrame, {
    apply(native, self, args) {
      if (session.stopped || (self ?? globalThis) !== globalThis || !isTheApps(args[0]))
        return Reflect.apply(native, self, args);
      first ??= request(begin);
      const id = Reflect.apply(native, self, args);
      pending.add(id);
      if (last !== undefined) cancel(last);
      last = request(end);
      return id;
    },
  });
  globalThis.cancelAnimationFrame = new Proxy(cancelAnimationFrame, {
    apply(native, self, args) {
      pending.delete(args[0]);
      // Some apps cancel every id up to the latest.
      if (args[0] === first) first = undefined;
      return Reflect.apply(native, self, args);
    },
  });
}
