import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../format";

const MORE_AT_ONCE = 100;

export interface RankedItem {
  label: ComponentChildren;
  /** The length of its bar, from 0 to 1. */
  share: number;
  figure: string;
  detail?: string;
  onClick?: () => void;
}

/** The first few of a long ranking, and the rest on request. */
export function LongRanking({ items, first }: { items: RankedItem[]; first: number }) {
  const [limit, setLimit] = useState(first);
  return (
    <>
      <Ranking items={items.slice(0, limit)} />
      {items.length > limit && (
        <button type="button" class="link" onClick={() => setLimit(limit + MORE_AT_ONCE)}>
          Show more ({formatCount(items.length - limit)} left)
        </button>
      )}
    </>
  );
}

/** A short list, largest first, with a bar behind each line. */
export function Ranking({ items }: { items: RankedItem[] }) {
  return (
    <ol class="ranking">
      {items.map(({ label, share, figure, detail, onClick }, index) => {
        const Line = onClick ? "button" : "div";
        return (
          <li key={index}>
            <Line class="ranked" type={onClick && "button"} onClick={onClick}>
              <span class="ranked-label" style={{ "--share": Math.min(share || 0, 1) }}>
                {label}
              </span>
              <span class="ranked-detail">{detail}</span>
              <span class="ranked-figure">{figure}</span>
            </Line>
          </li>
        );
      })}
    </ol>
  );
}
