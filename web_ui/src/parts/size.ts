import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export interface Size {
  width: number;
  height: number;
}

/** The room inside an element, less its scroll bars. */
export function useSize(element: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return;
    const measure = () => {
      const [width, height] = [target.clientWidth, target.clientHeight];
      setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    // Drawing for the new size can change it again, as by a scroll bar, which is an error within this frame.
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(target);
    measure();
    return () => observer.disconnect();
  }, []);
  return size;
}
