/** The view state of this tab, kept in step with its URL and its history. */

import { signal } from "@preact/signals";
import { linkTo, parseRoute, type Route } from "./link";
import { withStorage } from "./storage";

// Browsers refuse to rewrite the URL as often as a zoom gesture changes it, so the URL can lag.
const URL_PAUSE_MS = 350;
// The lagging fragment and the true one, as the page was left.
const UNWRITTEN = "wasmscope-unwritten";
let urlTimer: number | undefined;

function firstFragment(): string {
  const [written, latest] = withStorage(() => sessionStorage.getItem(UNWRITTEN))?.split(" ") ?? [];
  withStorage(() => sessionStorage.removeItem(UNWRITTEN));
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (latest && written === location.hash && arrival?.type !== "navigate")
    history.replaceState(null, "", latest);
  return location.hash;
}

export const route = signal(parseRoute(firstFragment()));

/** False if the URL was up to date. */
function writeUrl(): boolean {
  const link = linkTo(route.peek());
  if (link === location.hash) return false;
  history.replaceState(null, "", link);
  return true;
}

function keepWriting(): void {
  urlTimer = writeUrl() ? window.setTimeout(keepWriting, URL_PAUSE_MS) : undefined;
}

/** A small change, which the Back button does not stop at. */
export function adjust(change: Route): void {
  route.value = { ...route.peek(), ...change };
  if (urlTimer === undefined) keepWriting();
}

/** A step that the Back button undoes. */
export function navigate(change: Route, from: Route = route.peek()): void {
  writeUrl();
  route.value = { ...from, ...change };
  history.pushState(null, "", linkTo(route.peek()));
}

// So that Back, from where a link leads, finds the last change.
window.addEventListener(
  "click",
  ({ target }) => target instanceof Element && target.closest("a") && writeUrl(),
);

window.addEventListener("pagehide", () => {
  if (urlTimer !== undefined)
    withStorage(() => sessionStorage.setItem(UNWRITTEN, `${location.hash} ${linkTo(route.peek())}`));
});

window.addEventListener("hashchange", ({ newURL }) => {
  // Not `location`: a delayed write of the old state may have come between the click and this event.
  route.value = parseRoute(new URL(newURL).hash);
  if (location.href !== newURL) history.replaceState(null, "", newURL);
});
