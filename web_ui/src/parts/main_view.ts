import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/** A tree or chart takes the keys as it appears, unless the user is in the middle of something else. */
export function useFirstFocus(element: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    if (!document.activeElement?.matches("input, select")) element.current?.focus({ preventScroll: true });
  }, []);
}

export function focusMainView(): void {
  document.querySelector<HTMLElement>("[data-main-view]")?.focus();
}
