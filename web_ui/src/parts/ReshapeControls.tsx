import { NEEDS_COLLECTOR } from "../data/exported";
import { useShortcuts } from "../state/keys";
import { useProfile } from "../state/open_profile";
import { route } from "../state/route";
import { canScope, isFolded, refolded, stepsWith, toggleLibraries, toggleRecursion } from "../state/scope";
import { MetricSwitch } from "./MetricSwitch";

export function ReshapeControls() {
  const { scope } = useProfile();
  const isCollapsed = route.value.steps?.includes("collapse") ?? false;
  const refold = () => scope?.has_libraries && toggleLibraries(scope);
  useShortcuts({ l: refold, r: toggleRecursion });
  const toggles = [
    {
      label: "Fold libraries",
      hint: "Leave out what library code calls, and keep its time (l)",
      on: scope !== undefined && isFolded(scope),
      obstacle: !scope?.has_libraries
        ? "No library code was recorded"
        : !canScope(refolded(scope)) && NEEDS_COLLECTOR,
      toggle: refold,
    },
    {
      label: "Collapse recursion",
      hint: "Merge recursive calls into earlier ones (r)",
      on: isCollapsed,
      obstacle: !isCollapsed && !canScope({ steps: stepsWith("collapse") }) && NEEDS_COLLECTOR,
      toggle: toggleRecursion,
    },
  ];
  return (
    <>
      <MetricSwitch />
      {toggles.map(({ label, hint, on, obstacle, toggle }) => (
        <button
          key={label}
          type="button"
          class="button"
          aria-pressed={on}
          disabled={Boolean(obstacle)}
          title={obstacle || hint}
          onClick={toggle}
        >
          {label}
        </button>
      ))}
    </>
  );
}
