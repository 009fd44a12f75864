import { computed, signal } from "@preact/signals";
import { asFailure, unreachable } from "../data/collector";
import { route } from "../state/route";
import { Prose } from "./Explanation";
import { Icon, IconButton } from "./Icon";

const problem = signal("");

function dismiss(): void {
  problem.value = "";
}

// A problem is about what was tried in one view, and ends with that view.
computed(() => JSON.stringify([route.value.profile, route.value.base, route.value.tab])).subscribe(dismiss);

/** Tells the user that something they asked for did not work. */
export function reportProblem(error: unknown): void {
  const { kind, message } = asFailure(error);
  // That has its own banner, for just as long as it lasts.
  problem.value = kind === "unreachable" ? "" : message;
}

/** Does what the user asked for. Its outcome takes the place of any earlier problem. */
export function attempt(action: Promise<unknown>): Promise<void> {
  return action.then(dismiss, reportProblem);
}

export function Alerts() {
  return (
    <>
      {unreachable.value && (
        <div class="banner bad" role="alert">
          <Icon name="warning" />
          <p>
            <strong>The collector does not answer.</strong> What you see may be out of date. Start it again on
            the same port, and this page carries on.
          </p>
        </div>
      )}
      {problem.value && (
        <div class="banner bad" role="alert">
          <Icon name="warning" />
          <p>
            <Prose text={problem.value} />
          </p>
          <IconButton icon="close" label="Dismiss" onClick={dismiss} />
        </div>
      )}
    </>
  );
}
