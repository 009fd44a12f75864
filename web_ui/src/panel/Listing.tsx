import { useLayoutEffect, useRef } from "preact/hooks";
import type { Answers } from "../data/answers";
import type { LineFigure } from "./line_figures";

const LINES_BEFORE = 60;
const LINES_AFTER = 240;
const LINES_OF_CONTEXT = 1;
// A hot line is in the midst of its function, and is read with what leads up to it.
const LINES_ABOVE_HOT = 5;

interface ListingProps {
  lines: Answers["source"]["lines"];
  line: number;
  figures?: Map<number, LineFigure>;
}

/** The part of a file around a line, scrolled to it. */
export function Listing({ lines, line, figures }: ListingProps) {
  const box = useRef<HTMLElement>(null);
  const context = figures?.has(line) ? LINES_ABOVE_HOT : LINES_OF_CONTEXT;
  useLayoutEffect(() => {
    const marked = box.current?.querySelector<HTMLElement>(".marked");
    if (marked) box.current?.scrollTo(0, marked.offsetTop - context * marked.offsetHeight);
  }, [line, context]);
  const hitsWidth = Math.max(0, ...[...(figures?.values() ?? [])].map(({ hits }) => hits.length));
  const first = Math.max(0, Math.min(line, lines.length) - 1 - LINES_BEFORE);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <figure ref={box} class="source" tabIndex={0} aria-label="Source text">
      <div style={{ "--hits": hitsWidth }}>
        {lines.slice(first, line + LINES_AFTER).map((tokens, index) => (
          <div
            key={first + index}
            class={first + index + 1 === line ? "line marked" : "line"}
            data-line={first + index + 1}
          >
            {figures && <Gutter figure={figures.get(first + index + 1)} />}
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

function Gutter({ figure }: { figure?: LineFigure }) {
  return (
    <span class="gutter" title={figure?.hint} style={{ "--share": figure?.heat ?? 0 }}>
      <span class="amount">{figure?.amount}</span>
      <span class="hits">{figure?.hits}</span>
    </span>
  );
}
