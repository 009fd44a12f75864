import { useState } from "preact/hooks";
import { deleteProfile, facts, type Run, renameProfile } from "../data/collector";
import { formatBytes, formatDate, formatUrl } from "../format";
import { FormDialog } from "../parts/Dialog";
import { IconButton } from "../parts/Icon";
import { figureColumn, Table, type TableColumn } from "../parts/Table";
import { linkTo } from "../state/link";
import { adjust, route } from "../state/route";
import { FIGURES, isIncomplete, type NamedRun } from "./runs";

function pick(id: string, on: boolean): void {
  const others = (route.value.picked ?? []).filter((other) => other !== id);
  adjust({ picked: on ? [...others.slice(-1), id] : others });
}

function Badges({ run }: { run: Run }) {
  return (
    <>
      {run.state === "recording" && <span class="badge live">Live</span>}
      {isIncomplete(run) && (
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

function Name({ run }: { run: NamedRun }) {
  const { id, commit, size_bytes, label, series } = run;
  return (
    <>
      <div class="profile-name">
        <a href={linkTo({ profile: id })}>{run.name}</a>
        <Badges run={run} />
      </div>
      <div class="profile-facts" title={run.url}>
        {[
          id,
          commit && `commit ${commit.slice(0, 7)}`,
          formatBytes(size_bytes),
          label && formatUrl(series[0]),
        ]
          .filter(Boolean)
          .join(" · ")}
      </div>
    </>
  );
}

export function ProfileTable({ runs, onChanged }: { runs: NamedRun[]; onChanged: () => void }) {
  const [renaming, setRenaming] = useState<NamedRun>();
  const [deleting, setDeleting] = useState<NamedRun>();
  const { picked = [] } = route.value;
  const columns: TableColumn<NamedRun>[] = [
    {
      name: "pick",
      title: "Compare",
      kind: "pick",
      show: (run) => (
        <input
          type="checkbox"
          aria-label={`Compare ${run.name}`}
          checked={picked.includes(run.id)}
          onChange={(event) => pick(run.id, event.currentTarget.checked)}
        />
      ),
    },
    {
      name: "name",
      title: "Profile",
      kind: "name",
      value: (run) => run.name,
      show: (run) => <Name run={run} />,
    },
    {
      name: "date",
      title: "Recorded",
      kind: "figure date",
      value: (run) => Date.parse(run.started_at),
      show: (run) => formatDate(new Date(run.started_at)),
    },
    ...FIGURES.map(({ name, title, read, format }) => figureColumn<NamedRun>(name, title, read, format)),
    {
      name: "actions",
      title: "Actions",
      kind: "actions",
      show: (run) =>
        facts.value.editable && (
          <>
            <IconButton icon="pencil" label={`Rename ${run.name}`} onClick={() => setRenaming(run)} />
            <IconButton icon="trash" label={`Delete ${run.name}`} onClick={() => setDeleting(run)} />
          </>
        ),
    },
  ];
  return (
    <>
      <Table
        label="Profiles"
        rows={runs}
        columns={columns}
        usualOrder="date"
        keyOf={(run) => run.id}
        isPicked={(run) => picked.includes(run.id)}
      />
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
            <strong>{deleting.name}</strong> ({deleting.id}) will be removed from the disk. This cannot be
            undone.
          </p>
        </FormDialog>
      )}
    </>
  );
}
