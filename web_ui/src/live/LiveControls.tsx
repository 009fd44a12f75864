import { useState } from "preact/hooks";
import type { Filter, Status } from "../data/answers";
import { checkFilters, Failure, setFilters, setRecording } from "../data/collector";
import { attempt } from "../parts/Alerts";
import { FormDialog } from "../parts/Dialog";
import { Icon, IconButton } from "../parts/Icon";
import { useShortcuts } from "../state/keys";
import { useProfile } from "../state/open_profile";

interface LiveProps {
  live: NonNullable<Status["live"]>;
  onChanged: () => void;
}

function stateOf({ paused, pending }: LiveProps["live"]): [text: string, tone: string] {
  if (pending) return [`${paused ? "Stopping" : "Starting"} once the page is free`, "warn"];
  return paused ? ["Stopped", ""] : ["Live", "live"];
}

export function LiveBadge({ live }: Pick<LiveProps, "live">) {
  const [text, tone] = stateOf(live);
  return (
    <span class={`badge ${tone}`} role="status">
      {text}
    </span>
  );
}

export function LiveControls({ live, onChanged }: LiveProps) {
  const { id } = useProfile();
  const [filtering, setFiltering] = useState(false);
  const toggle = () => attempt(setRecording(id, live.paused).then(onChanged));
  useShortcuts({ p: toggle });
  return (
    <>
      <button type="button" class="button" onClick={toggle}>
        <Icon name={live.paused ? "play" : "stop"} /> {live.paused ? "Start" : "Stop"}
      </button>
      <button type="button" class="button" onClick={() => setFiltering(true)}>
        <Icon name="filter" /> Filters{live.filters.length > 0 && ` (${live.filters.length})`}
      </button>
      {filtering && <FilterDialog live={live} onChanged={onChanged} onClose={() => setFiltering(false)} />}
    </>
  );
}

function FilterDialog({ live, onChanged, onClose }: LiveProps & { onClose: () => void }) {
  const { id } = useProfile();
  const [filters, setDraft] = useState(live.filters.length ? live.filters : [{ pattern: "", include: true }]);
  const edit = (place: number, change: Partial<Filter>) =>
    setDraft(filters.map((filter, index) => (index === place ? { ...filter, ...change } : filter)));
  // A pattern may be meant for code that has not run yet, so a second try applies it all the same.
  const [doubted, setDoubted] = useState<Filter[]>();
  const apply = async () => {
    const written = filters.filter(({ pattern }) => pattern.trim());
    const added = written.filter(({ pattern }) => !live.filters.some((old) => old.pattern === pattern));
    const unmatched = doubted === filters ? [] : await checkFilters(id, added);
    if (unmatched.length) {
      setDoubted(filters);
      throw new Failure("refused", `${unmatched.join(" ")} Only functions recorded so far were searched.`);
    }
    await setFilters(id, written);
    onChanged();
  };
  return (
    <FormDialog
      title="What to record"
      action={doubted === filters ? "Apply anyway" : "Apply"}
      onClose={onClose}
      onSubmit={apply}
    >
      <p class="muted">
        The last rule that matches a function wins. If the first rule includes, all else is excluded. Python
        follows the new rules at once, with no reload.
      </p>
      {filters.map(({ pattern, include }, place) => (
        <div class="filter-row" key={place}>
          <select
            aria-label={`Kind of rule ${place + 1}`}
            value={include ? "include" : "exclude"}
            onChange={(event) => edit(place, { include: event.currentTarget.value === "include" })}
          >
            <option value="include">Include</option>
            <option value="exclude">Exclude</option>
          </select>
          <input
            aria-label={`Pattern ${place + 1}`}
            placeholder="myapp.grid"
            spellcheck={false}
            value={pattern}
            onInput={(event) => edit(place, { pattern: event.currentTarget.value })}
          />
          <IconButton
            icon="trash"
            label={`Remove rule ${place + 1}`}
            onClick={() => setDraft(filters.toSpliced(place, 1))}
          />
        </div>
      ))}
      <button
        type="button"
        class="link"
        onClick={() => setDraft([...filters, { pattern: "", include: false }])}
      >
        Add a rule
      </button>
    </FormDialog>
  );
}
