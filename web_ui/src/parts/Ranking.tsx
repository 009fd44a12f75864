import type { ComponentChildren } from "preact";

export interface RankedItem {
  label: ComponentChildren;
  /** The length of its bar, from 0 to 1. */
  share: number;
  figure: string;
  detail?: string;
  onClick?: () => void;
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
