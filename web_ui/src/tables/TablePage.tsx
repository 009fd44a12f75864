import type { ComponentChildren } from "preact";

/** A view that is one table, with a note on how to read it. */
export function TablePage({ note, children }: { note: string; children: ComponentChildren }) {
  return (
    <div class="scrolling">
      <div class="column table-page">
        {children}
        <p class="muted">{note}</p>
      </div>
    </div>
  );
}
