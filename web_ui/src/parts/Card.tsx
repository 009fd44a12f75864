import type { ComponentChildren } from "preact";

export function Card({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: string;
  children: ComponentChildren;
}) {
  return (
    <section class="card" aria-label={title}>
      <div class="card-heading">
        <h2>{title}</h2>
        <span class="muted">{hint}</span>
      </div>
      {children}
    </section>
  );
}
