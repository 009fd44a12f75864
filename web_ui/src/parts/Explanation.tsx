import type { ComponentChildren } from "preact";
import { type Failure, unreachable } from "../data/collector";
import { route } from "../state/route";
import { clearScope, scopeOf } from "../state/scope";

/** A message from the collector, with what it put in backticks set as code. */
export function Prose({ text }: { text: string }) {
  return (
    <>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
  );
}

/** Stands in for a view that has nothing to show, and says why. */
export function Explanation({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="explanation" role="status">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function ClearScopeButton() {
  const { base: _, ...scope } = scopeOf(route.value);
  if (Object.values(scope).every((value) => value === undefined)) return null;
  return (
    <button type="button" class="button" onClick={clearScope}>
      Show the whole profile
    </button>
  );
}

/** For a view whose answer has not come. */
export function Unanswered({ failure }: { failure?: Failure }) {
  if (!failure && unreachable.value) return <Explanation title="Waiting for the collector" />;
  if (!failure) return <p class="loading">Loading…</p>;
  return (
    <Explanation
      title={failure.kind === "not-exported" ? "This view is not in the file" : "This view cannot be shown"}
    >
      <p>
        <Prose text={failure.message} />
      </p>
      <ClearScopeButton />
    </Explanation>
  );
}

export function NothingRan() {
  return (
    <Explanation title="No calls here">
      <p>No recorded function ran in the part of the profile that is selected.</p>
      <ClearScopeButton />
    </Explanation>
  );
}
