import { signal } from "@preact/signals";
import { asFailure, unreachable } from "../data/collector";
import { Prose } from "./Explanation";
import { Icon, IconButton } from "./Icon";

const problem = signal("");

/** Tells the user that something they asked for did not work. */
export function reportProblem(error: unknown): void {
  problem.value = asFailure(error).message;
}

export function Alerts() {
  const dismiss = () => {
    problem.value = "";
  };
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
