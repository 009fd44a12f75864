import { useLayoutEffect, useRef } from "preact/hooks";

export type KeyActions = Record<string, ((event: KeyboardEvent) => void) | undefined>;

export function runKey(actions: KeyActions, event: KeyboardEvent): void {
  const action = actions[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  event.preventDefault();
  action(event);
}

/** Shortcuts that work wherever the focus is, except while typing or in a dialog. */
export function useShortcuts(actions: KeyActions): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const typing = "input:not([type=checkbox]), textarea, select";
      if (event.target instanceof Element && event.target.matches(typing)) return;
      if (!document.querySelector("dialog[open], :popover-open")) runKey(latest.current, event);
    };
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}

/** Does what the key does, in whichever view listens for it. */
export function pressShortcut(key: string): void {
  window.dispatchEvent(new KeyboardEvent("keydown", { key }));
}
