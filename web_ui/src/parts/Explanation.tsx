import type { ComponentChildren } from "preact";
import { type Failure, unreachable } from "../data/collector";
import { exportedStart, isExport, keyOf } from "../data/exported";
import { useProfile } from "../state/open_profile";
import { route } from "../state/route";
import { clearScope, replaceStep, scopeOf } from "../state/scope";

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
  if (keyOf("", scopeOf(route.value)) === keyOf("", exportedStart ?? {})) return null;
  return (
    <button type="button" class="button" onClick={clearScope}>
      {isExport ? "Show all that the file holds" : "Show the whole profile"}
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

/** For an empty tree. If a focus is the cause, `children` give way to that. */
export function NothingRan({
  title = "No calls here",
  children,
}: {
  title?: string;
  children?: ComponentChildren;
}) {
  const { scope } = useProfile();
  const step = scope?.unmatched;
  if (!step) {
    return (
      <Explanation title={title}>
        <p>{children ?? "No recorded function ran in the part of the profile that is selected."}</p>
        <ClearScopeButton />
      </Explanation>
    );
  }
  const [action, , id] = step.split(":");
  return (
    <Explanation title="The focus matches nothing">
      <p>{scope.notes.at(-1)}</p>
      {action === "focus" && (
        <button type="button" class="button" onClick={() => replaceStep(step, `focus-function:${id}`)}>
          Focus on the function
        </button>
      )}
      <button type="button" class="button" onClick={() => replaceStep(step)}>
        Remove the focus
      </button>
    </Explanation>
  );
}
