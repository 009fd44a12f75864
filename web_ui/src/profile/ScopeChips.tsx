import type { FunctionTable } from "../data/function_table";
import { formatDuration, formatMoment } from "../format";
import { IconButton } from "../parts/Icon";
import { useProfile } from "../state/open_profile";
import { route } from "../state/route";
import { changeScope, clearScope, removeStep } from "../state/scope";

type Chip = [kind: string, text: string, remove: () => void];

function stepChip(step: string, functions: FunctionTable): Chip {
  const [action = "", ...parts] = step.split(":");
  const remove = () => removeStep(step);
  if (action === "fold") return ["Folded", "library frames", remove];
  if (action === "collapse") return ["Collapsed", "recursion", remove];
  if (action === "hide-namespace") return ["Hidden", `${parts.join(":")}.*`, remove];
  return [action === "hide" ? "Hidden" : "Focus", functions.get(Number(parts.at(-1))).name, remove];
}

/** Everything that narrows or reshapes the views, each with a way to undo it. */
export function ScopeChips() {
  const { functions, status } = useProfile();
  const { range, section, thread, steps = [], tab } = route.value;
  const chips: Chip[] = [];
  if (section !== undefined) chips.push(["Section", section, () => changeScope({ section: undefined })]);
  if (range) {
    const length = range[1] - range[0];
    const text = `${formatDuration(length)} from ${formatMoment(range[0], length / 10)}`;
    const name = status.sections.find(({ ranges }) =>
      ranges.some(([from, to]) => from === range[0] && to === range[1]),
    );
    chips.push(["Time", name ? `${name.name} · ${text}` : text, () => changeScope({ range: undefined })]);
  }
  if (thread !== undefined) {
    chips.push(["Thread", status.threads[thread]?.name ?? "?", () => changeScope({ thread: undefined })]);
  }
  chips.push(...steps.map((step) => stepChip(step, functions)));
  // The timeline keeps the bar, so that it does not move under the pointer that selects a range.
  if (!chips.length && tab !== "timeline") return null;
  return (
    <section class="scope" aria-label="Selection">
      {chips.map(([kind, text, remove]) => (
        <span class="chip" key={`${kind} ${text}`}>
          <span class="chip-kind">{kind}</span>
          <span class="clipped" title={text}>
            {text}
          </span>
          <IconButton icon="close" label={`Undo: ${kind} ${text}`} onClick={remove} />
        </span>
      ))}
      {chips.length > 1 && (
        <button type="button" class="link" onClick={clearScope}>
          Clear all
        </button>
      )}
      {!chips.length && (
        <span class="muted">
          Click an interaction, or drag along the ruler, to narrow the other views to that time.
        </span>
      )}
    </section>
  );
}
