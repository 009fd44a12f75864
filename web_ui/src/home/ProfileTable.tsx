import { useState } from "preact/hooks";
import { deleteProfile, facts, type Run, renameProfile } from "../data/collector";
import { formatBytes, formatCount, formatDate, formatDuration, formatUrl } from "../format";
import { FormDialog } from "../parts/Dialog";
import { IconButton } from "../parts/Icon";
import { adjust, linkTo, route } from "../state/route";

const PAGE_LENGTH = 100;
const FIGURES = ["Duration", "Busy", "Calls", "Longest task", "Peak memory"];

const nameOf = (run: Run) => run.label || formatUrl(run.series[0]) || run.id;

function pick(id: string, on: boolean): void {
  const others = (route.value.picked ?? []).filter((other) => other !== id);
  adjust({ picked: on ? [...others.slice(-1), id] : others });
}

function Badges({ run }: { run: Run }) {
  return (
    <>
      {run.state === "recording" && <span class="badge live">Live</span>}
      {(run.state === "incomplete" || run.state === "unfinished") && (
        <span class="badge warn" title={run.end_reason}>
          Incomplete
        </span>
      )}
      {run.outliers.length > 0 && (
        <span class="badge warn" title={`Against earlier runs: ${run.outliers.join(", ")}`}>
          {run.outliers[0]}
        </span>
      )}
    </>
  );
}

export function ProfileTable({ runs, onChanged }: { runs: Run[]; onChanged: () => void }) {
  const [length, setLength] = useState(PAGE_LENGTH);
  const [renaming, setRenaming] = useState<Run>();
  const [deleting, setDeleting] = useState<Run>();
  const { picked = [] } = route.value;
  return (
    <div class="card">
      <table class="profiles">
        <thead>
          <tr>
            <th class="pick">
              <span class="for-readers">Compare</span>
            </th>
            <th>Profile</th>
            {FIGURES.map((title) => (
              <th class="figure" key={title}>
                {title}
              </th>
            ))}
            <th class="actions">
              <span class="for-readers">Actions</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {runs.slice(0, length).map((run) => (
            <tr key={run.id} class={picked.includes(run.id) ? "picked" : ""}>
              <td class="pick">
                <input
                  type="checkbox"
                  aria-label={`Compare ${nameOf(run)}`}
                  checked={picked.includes(run.id)}
                  onChange={(event) => pick(run.id, event.currentTarget.checked)}
                />
              </td>
              <td>
                <div class="profile-name">
                  <a href={linkTo({ profile: run.id })}>{nameOf(run)}</a>
                  <Badges run={run} />
                </div>
                <div class="profile-facts" title={run.url}>
                  {[
                    formatDate(new Date(run.started_at)),
                    run.id,
                    run.commit && `commit ${run.commit.slice(0, 7)}`,
                    formatBytes(run.size_bytes),
                    run.label && formatUrl(run.series[0]),
                  ]
                    .filter(Boolean)
                    .join(" · ")}
                </div>
              </td>
              <td class="figure">{formatDuration(run.duration_ms * 1000)}</td>
              <td class="figure">{formatDuration(run.busy_ms * 1000)}</td>
              <td class="figure">{formatCount(run.calls)}</td>
              <td class="figure">{formatDuration(run.longest_task_ms * 1000)}</td>
              <td class="figure">{run.peak_memory_bytes ? formatBytes(run.peak_memory_bytes) : "–"}</td>
              <td class="actions">
                {facts.value.editable && (
                  <>
                    <IconButton
                      icon="pencil"
                      label={`Rename ${nameOf(run)}`}
                      onClick={() => setRenaming(run)}
                    />
                    <IconButton
                      icon="trash"
                      label={`Delete ${nameOf(run)}`}
                      onClick={() => setDeleting(run)}
                    />
                  </>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {runs.length > length && (
        <button type="button" class="button more" onClick={() => setLength(length + PAGE_LENGTH)}>
          Show more ({formatCount(runs.length - length)} left)
        </button>
      )}
      {renaming && (
        <FormDialog
          title="Rename profile"
          action="Rename"
          onClose={() => setRenaming(undefined)}
          onSubmit={(form) => renameProfile(renaming.id, String(form.get("label"))).then(onChanged)}
        >
          <input name="label" aria-label="Name" defaultValue={renaming.label} maxLength={200} />
        </FormDialog>
      )}
      {deleting && (
        <FormDialog
          title="Delete this profile?"
          action="Delete"
          dangerous
          onClose={() => setDeleting(undefined)}
          onSubmit={() => deleteProfile(deleting.id).then(onChanged)}
        >
          <p>
            <strong>{nameOf(deleting)}</strong> ({deleting.id}) will be removed from the disk. This cannot be
            undone.
          </p>
        </FormDialog>
      )}
    </div>
  );
}
