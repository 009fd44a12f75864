/** Where the tree's rows are scrolled to. */

import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ROW_HEIGHT } from "./TreeRow";

export const HEADER_HEIGHT = 30;

export interface Scroll {
  /** The position to draw rows for, which may be a moment ahead of the element's. */
  readonly top: number;
  follow(): void;
  expect(row: number): void;
  reveal(row: number): void;
}

export function useScroll(grid: RefObject<HTMLElement | null>, height: number, rowCount: number): Scroll {
  const position = useRef(0);
  const [, redraw] = useState({});
  const topShowing = (row: number, top: number, outerHeight: number) => {
    const room = outerHeight - HEADER_HEIGHT;
    const within = (y: number) => Math.max(0, Math.min(y, rowCount * ROW_HEIGHT - room));
    const y = row * ROW_HEIGHT;
    const nearest = Math.min(y, Math.max(within(top), y + ROW_HEIGHT - room));
    return Math.round(within(Math.abs(nearest - within(top)) > 2 * ROW_HEIGHT ? y - room * 0.6 : nearest));
  };
  const follow = () => {
    if (!grid.current || grid.current.scrollTop === position.current) return;
    position.current = grid.current.scrollTop;
    redraw({});
  };
  return {
    get top() {
      return position.current;
    },
    follow,
    expect(row) {
      if (height) position.current = topShowing(row, position.current, height);
    },
    reveal(row) {
      const element = grid.current;
      if (element) element.scrollTop = topShowing(row, element.scrollTop, element.clientHeight);
      follow();
    },
  };
}

/** Scrolls to a row when `causes` change. The rows are drawn for that place at once, and so laid out once. */
export function useReveal(scroll: Scroll, findRow: () => number, causes: unknown[]): void {
  const row = useMemo(() => {
    const found = findRow();
    if (found >= 0) scroll.expect(found);
    return found;
  }, causes);
  useLayoutEffect(() => {
    if (row >= 0) scroll.reveal(row);
  }, causes);
}
