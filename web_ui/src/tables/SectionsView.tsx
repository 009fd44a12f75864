import type { SectionRuns } from "../data/table_rows";
import { formatCount, formatDuration } from "../format";
import { Unanswered } from "../parts/Explanation";
import { figureColumn, Table, type TableColumn } from "../parts/Table";
import { useAnswer } from "../state/open_profile";
import { showTime } from "../state/scope";
import { TablePage } from "./TablePage";

const COLUMNS: TableColumn<SectionRuns>[] = [
  {
    name: "name",
    title: "Section or interaction",
    kind: "name",
    value: (row) => row.name,
    show: ({ name }) => (
      <button
        type="button"
        class="link"
        title="See what all its runs ran"
        onClick={() => showTime({ section: name })}
      >
        {name}
      </button>
    ),
  },
  figureColumn("runs", "Runs", (row) => row.runs, formatCount),
  figureColumn("total", "Total", (row) => row.total_us, formatDuration),
  figureColumn("median", "Median", (row) => row.median_us, formatDuration),
  figureColumn(
    "p95",
    "p95",
    (row) => row.p95_us,
    formatDuration,
    "The worst, if there are fewer than 20 runs",
  ),
  {
    name: "worst",
    title: "Worst",
    kind: "figure wider",
    value: (row) => row.worst_us,
    show: ({ name, worst_us, worst_occurrence }) => (
      <button
        type="button"
        class="link"
        title="See what it ran"
        onClick={() => showTime({ section: name, occurrence: worst_occurrence })}
      >
        {formatDuration(worst_us)} (run {formatCount(worst_occurrence)})
      </button>
    ),
  },
];

export function SectionsView() {
  const { data, failure } = useAnswer("sections", {});
  if (!data) return <Unanswered failure={failure} />;
  return (
    <TablePage note="These are real times, so they hold waiting and the probes’ cost.">
      <Table
        label="Sections"
        rows={data.rows}
        columns={COLUMNS}
        usualOrder="worst"
        keyOf={(row) => row.name}
      />
    </TablePage>
  );
}
