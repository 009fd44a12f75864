import { NEEDS_COLLECTOR } from "../data/exported";
import { useShortcuts } from "../state/keys";
import { route } from "../state/route";
import { canScope, stepsWith, toggleStep } from "../state/scope";

const TOGGLES = [
  ["fold", "Fold libraries", "Show only the first frame of each run of library code (l)"],
  ["collapse", "Collapse recursion", "Merge recursive calls into the outermost one (r)"],
] as const;

export function ReshapeControls() {
  useShortcuts({ l: () => toggleStep("fold"), r: () => toggleStep("collapse") });
  return (
    <>
      {TOGGLES.map(([step, label, hint]) => {
        const on = route.value.steps?.includes(step) ?? false;
        const possible = on || canScope({ steps: stepsWith(step) });
        return (
          <button
            key={step}
            type="button"
            class="button"
            aria-pressed={on}
            disabled={!possible}
            title={possible ? hint : NEEDS_COLLECTOR}
            onClick={() => toggleStep(step)}
          >
            {label}
          </button>
        );
      })}
    </>
  );
}
