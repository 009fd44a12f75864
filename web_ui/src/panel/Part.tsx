import type { ComponentChildren } from "preact";

export function Part({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: string;
  children: ComponentChildren;
}) {
  return (
    <section aria-label={title}>
      <div class="part-heading">
        <h3>{title}</h3>
        <span class="path muted" title={hint}>
          <bdi>{hint}</bdi>
        </span>
      </div>
      {children}
    </section>
  );
}
