import type { Component as Row } from "../data/table_rows";
import { formatCalls, formatShare, formatTime } from "../format";
import { NothingRan, Unanswered } from "../parts/Explanation";
import { figureColumn, Table, type TableColumn } from "../parts/Table";
import { useAnswer } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { choosing, scopeOf } from "../state/scope";
import { TablePage } from "./TablePage";

export function ComponentsView() {
  const { data, failure, stale } = useAnswer("components", scopeOf(route.value));
  if (!data || stale) return <Unanswered failure={failure} />;
  if (!data.rows.length) return <NothingRan title="No component ran here" />;
  const columns: TableColumn<Row>[] = [
    {
      name: "name",
      title: "Component",
      kind: "name",
      value: (row) => row.name,
      show: (row) => (
        <button type="button" class="link" onClick={() => adjust(choosing(row.function))}>
          {row.name}
        </button>
      ),
    },
    figureColumn(
      "renders",
      "Renders",
      (row) => row.renders,
      (count) => formatCalls(count, data.is_lower_bound),
    ),
    figureColumn(
      "rendering",
      "Rendering",
      (row) => row.render_us,
      (us, row) => formatTime(us, row.is_render_rough),
    ),
    figureColumn(
      "total",
      "Total",
      (row) => row.total_us,
      (us, row) => formatTime(us, row.is_total_rough),
    ),
    figureColumn(
      "share",
      "Share",
      (row) => row.total_us,
      (us) => formatShare(us, data.whole_us),
    ),
  ];
  return (
    <TablePage note="Rendering is the time in BuildRenderTree. Total is the time in any of the component’s methods, its event handlers too.">
      <Table
        label="Components"
        rows={data.rows}
        columns={columns}
        usualOrder="total"
        keyOf={(row) => row.name}
      />
    </TablePage>
  );
}
