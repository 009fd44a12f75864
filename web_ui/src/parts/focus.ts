/** Keeps the keyboard's focus on something that is in the page. */

import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** A tree or chart takes the keys as it appears, unless the user is in the middle of something else. */
export function useFirstFocus(element: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const busy = "input, select, :is(button, .panel *):focus-visible";
    if (!document.activeElement?.matches(busy)) element.current?.focus({ preventScroll: true });
  }, []);
}

export function focusMainView(): void {
  const view = document.querySelector<HTMLElement>("[data-main-view]") ?? document.querySelector("main");
  view?.focus({ preventScroll: true });
}

/** A browser drops the focus when its holder is removed or disabled. It goes to the main view instead. */
export function catchLostFocus(root: HTMLElement): void {
  let holder: Element | undefined;
  root.addEventListener("focusin", ({ target }) => {
    holder = target as Element;
  });
  new MutationObserver(() => {
    const isGone = holder && (!holder.isConnected || holder.matches(":disabled"));
    if (isGone && [holder, document.body, null].includes(document.activeElement)) focusMainView();
  }).observe(root, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}
