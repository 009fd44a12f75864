import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const GAP = 14;

export interface Description {
  title: string;
  figures: [name: string, value: string][];
  footer?: ComponentChildren;
}

export function Tooltip({ x, y, title, figures, footer }: Description & { x: number; y: number }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    const below = y + GAP + box.offsetHeight < innerHeight;
    box.style.left = `${Math.max(4, Math.min(x + GAP, innerWidth - box.offsetWidth - 8))}px`;
    box.style.top = `${below ? y + GAP : y - GAP - box.offsetHeight}px`;
  });
  return (
    <div ref={element} class="tooltip" role="tooltip">
      <strong>{title}</strong>
      <dl>
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {footer && <p>{footer}</p>}
    </div>
  );
}
