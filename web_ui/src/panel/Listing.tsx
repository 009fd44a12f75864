import { useLayoutEffect, useRef } from "preact/hooks";
import type { Answers } from "../data/answers";

const LINES_BEFORE = 60;
const LINES_AFTER = 240;
const LINES_OF_CONTEXT = 1;

/** The part of a file around a line, scrolled to it. */
export function Listing({ lines, line }: Answers["source"] & { line: number }) {
  const box = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const marked = box.current?.querySelector<HTMLElement>(".marked");
    if (marked) box.current?.scrollTo(0, marked.offsetTop - LINES_OF_CONTEXT * marked.offsetHeight);
  }, [line]);
  const first = Math.max(0, Math.min(line, lines.length) - 1 - LINES_BEFORE);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <figure ref={box} class="source" tabIndex={0} aria-label="Source text">
      <div>
        {lines.slice(first, line + LINES_AFTER).map((tokens, index) => (
          <div
            key={first + index}
            class={first + index + 1 === line ? "line marked" : "line"}
            data-line={first + index + 1}
          >
            {tokens.map(([style, text], place) => (
              <span key={place} class={style}>
                {text}
              </span>
            ))}
          </div>
        ))}
      </div>
    </figure>
  );
}
