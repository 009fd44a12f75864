import { NEEDS_COLLECTOR } from "../data/exported";
import type { FunctionTable } from "../data/function_table";
import { formatDuration, formatMoment } from "../format";
import { Prose } from "../parts/Explanation";
import { IconButton } from "../parts/Icon";
import { useProfile } from "../state/open_profile";
import { navigate, route } from "../state/route";
import {
  canScope,
  changeScope,
  clearScope,
  refolded,
  replaceStep,
  scopeOf,
  toggleLibraries,
} from "../state/scope";
import { ScopePickers } from "./ScopePickers";
import type { View } from "./views";

type Chip = [kind: string, text: string, remove: () => void];

function stepChip(step: string, functions: FunctionTable): Chip {
  const [action = "", ...parts] = step.split(":");
  const remove = () => replaceStep(step);
  if (action === "fold") return ["Folded", "library frames", remove];
  if (action === "collapse") return ["Collapsed", "recursion", remove];
  if (action === "hide-namespace") return ["Hidden", `${parts.join(":")}.*`, remove];
  return [action === "hide" ? "Hidden" : "Focus", functions.get(Number(parts.at(-1))).name, remove];
}

/** Everything that narrows or reshapes the view, each with a way to undo it, and what that leaves out. */
export function ScopeBar({ view }: { view: View }) {
  const { functions, status, scope } = useProfile();
  const { range, section, steps = [] } = route.value;
  const hasFigures = view.heeds === "steps";
  const chips: Chip[] = [];
  if (range) {
    const length = range[1] - range[0];
    const text = `${formatDuration(length)} from ${formatMoment(range[0], length / 10)}`;
    const name = status.sections.find(({ ranges }) =>
      ranges.some(([from, to]) => from === range[0] && to === range[1]),
    );
    chips.push(["Time", name ? `${name.name} · ${text}` : text, () => changeScope({ range: undefined })]);
  }
  if (hasFigures) chips.push(...steps.map((step) => stepChip(step, functions)));
  const remarks = [
    ...(scope?.warnings ?? []).map((text) => ({ text, tone: "warn" })),
    ...(scope?.notes ?? []).map((text) => ({ text, tone: scope?.unmatched ? "warn" : "muted" })),
  ];
  return (
    <section class="scope" aria-label="Selection">
      <ScopePickers />
      {chips.map(([kind, text, remove], place) => (
        <span class="chip" key={`${place} ${kind} ${text}`}>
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
      <span class="scope-hint muted">
        {view.folds && scope?.is_folded && (
          <>
            <span class="clipped">Libraries are folded into the code that calls them.</span>
            {canScope(refolded(scope)) && (
              <button type="button" class="link" onClick={() => toggleLibraries(scope)}>
                Unfold
              </button>
            )}
          </>
        )}
        {!hasFigures && (
          <span class="clipped">
            {status.info.clock === "sampled"
              ? "Each bar is a run of samples, and may hold many calls."
              : "Real timestamps, with the probes’ cost in them."}{" "}
            {!range &&
              section === undefined &&
              "Click an interaction, or drag along the ruler, to narrow the other views."}
          </span>
        )}
      </span>
      {hasFigures && !scopeOf(route.value).measure && <RawSwitch />}
      {hasFigures &&
        remarks.map(({ text, tone }) => (
          <p key={text} class={`remark ${tone}`}>
            <Prose text={text} />
          </p>
        ))}
    </section>
  );
}

function RawSwitch() {
  const { probe_us, info } = useProfile().status;
  const { raw } = route.value;
  if (info.clock === "sampled") return <span class="muted clipped">Times are sampled</span>;
  if (probe_us === null) return <span class="muted clipped">Times are not corrected</span>;
  const isPossible = canScope({ raw: !raw });
  return (
    <button
      type="button"
      class="button"
      aria-pressed={raw === true}
      disabled={!isPossible}
      title={isPossible ? "Leave the probes’ cost in the times" : NEEDS_COLLECTOR}
      onClick={() => navigate({ raw: raw ? undefined : true })}
    >
      Raw times
    </button>
  );
}
