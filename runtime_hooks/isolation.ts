// Shared memory that is there for the profiler's sake: kept from the app, and given up if it breaks the page.
import { isPage, nativeFetch, setTimer } from "./platform";
import { type Config, EDIT_HEADER, ISOLATION_PATH } from "./protocol";
import type { Session } from "./session";
import { withoutQuery } from "./urls";

const FRAME_CHECK_MS = 300;

/** An app that finds shared memory may take another path than it does unprofiled. */
export function hideSharedMemory({ isolation }: Config): void {
  if (!isolation?.isHidden || (isolation.by === "flag" && globalThis.crossOriginIsolated)) return;
  Reflect.deleteProperty(globalThis, "SharedArrayBuffer");
  Object.defineProperty(globalThis, "crossOriginIsolated", { get: () => false, configurable: true });
}

/** Returns what to call with each pop-up's URL. */
export function watchIsolation(session: Session): (url: string) => void {
  const { isolation, hosted } = session.config;
  if (!isPage || !isolation?.mayEnd) return () => {};
  let hasEnded = false;
  const giveUp = (url: string) => {
    if (hasEnded || !/^https?:/.test(url) || new URL(url).origin === hosted) return;
    hasEnded = true;
    const request = { method: "POST", headers: { [EDIT_HEADER]: "end" }, body: withoutQuery(url) };
    void nativeFetch(ISOLATION_PATH, request).then(() => {
      session.warn("isolation-blocked", { url: request.body });
      // Not once the user may have work to lose.
      if (!navigator.userActivation?.hasBeenActive) top?.location.reload();
    });
  };
  const onError = ({ target }: Event) => {
    const { src, href } = target as Partial<HTMLImageElement & HTMLLinkElement>;
    giveUp(String(src ?? href));
  };
  addEventListener("error", onError, true);
  // A frame that is blocked raises no event.
  const frames = document.getElementsByTagName("iframe");
  const lookAtFrames = () => {
    for (const frame of frames) giveUp(frame.src);
    if (!hasEnded) setTimer(lookAtFrames, FRAME_CHECK_MS);
  };
  lookAtFrames();
  return giveUp;
}
