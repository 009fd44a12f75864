/** Slow frames, the hottest line and who holds memory, in the report's words. */

import type { ComponentChildren } from "preact";
import type { Sentence } from "../data/answers";
import { legend } from "../data/legend";
import type { Route } from "../state/link";
import { useAnswer } from "../state/open_profile";
import { navigate, route } from "../state/route";
import { scopeOf, showFunction } from "../state/scope";

/** Those that lead come before the causes. A memory's growth alone does not. */
export function Findings({ leading }: { leading: boolean }) {
  const { data, stale } = useAnswer("findings", scopeOf(route.value));
  if (!data || !(data.frames.length + data.lines.length + data.memory.length)) return null;
  if (leading !== (data.is_about_memory || data.frames.length + data.lines.length > 0)) return null;
  // Live bytes come last, in the profiles that have them.
  const measure = legend.value.metrics.at(-1)?.name;
  const cards = [
    <Card key="frames" label="Slow frames" sentences={data.frames} within={{}}>
      <button type="button" class="link" onClick={() => navigate({ tab: "frames" })}>
        See the frames
      </button>
    </Card>,
    <Card key="lines" label="Hottest line" sentences={data.lines} within={{ measure: undefined }} />,
    <Card key="memory" label="Memory" sentences={data.memory} within={{ measure }} />,
  ];
  return (
    <div class="wide causes" aria-busy={stale}>
      {data.is_about_memory ? cards.reverse() : cards}
    </div>
  );
}

interface CardProps {
  label: string;
  sentences: Sentence[];
  /** The scope in which a line is then shown. */
  within: Route;
  children?: ComponentChildren;
}

function Card({ label, sentences, within, children }: CardProps) {
  if (!sentences.length) return null;
  return (
    <section class="card findings" aria-label={label}>
      {sentences.map(({ is_detail, parts }, row) => (
        <p key={row} class={is_detail ? "detail" : ""}>
          {parts.map(({ text, kind, function: id, line }, place) =>
            id !== undefined ? (
              <button
                key={place}
                type="button"
                class="link"
                onClick={() => showFunction(id, { ...within, line })}
              >
                {text}
              </button>
            ) : kind === "code" ? (
              <code key={place}>{text}</code>
            ) : kind === "title" ? (
              <strong key={place}>{text}</strong>
            ) : (
              text
            ),
          )}
        </p>
      ))}
      {children && <p class="detail">{children}</p>}
    </section>
  );
}
