import { useLayoutEffect, useRef } from "preact/hooks";
import { useAnswerOf } from "../data/ask";
import type { FunctionInfo } from "../data/function_table";
import { Prose } from "../parts/Explanation";
import { useProfile } from "../state/open_profile";
import { route } from "../state/route";

const LINES_BEFORE = 60;
const LINES_AFTER = 240;
const LINES_OF_CONTEXT = 1;

export function Source({ info: { sourceKey, line, noSource } }: { info: FunctionInfo }) {
  const { id, status } = useProfile();
  const question = sourceKey ? { subject: sourceKey, base: route.value.base } : undefined;
  const { data, failure, stale } = useAnswerOf(id, status.functions_version, "source", question);
  const box = useRef<HTMLElement>(null);
  const lines = sourceKey && !stale ? data?.lines : undefined;
  useLayoutEffect(() => {
    const marked = box.current?.querySelector<HTMLElement>(".marked");
    if (marked) box.current?.scrollTo(0, marked.offsetTop - LINES_OF_CONTEXT * marked.offsetHeight);
  }, [sourceKey, line, lines === undefined]);

  if (sourceKey && stale) return <div class="source" />;
  if (!lines?.length) {
    const reason =
      failure?.kind === "not-exported" ? `This file leaves it out. ${failure.message}` : failure?.message;
    return (
      <p class="muted">
        <Prose text={(sourceKey && reason) || noSource} />
      </p>
    );
  }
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
