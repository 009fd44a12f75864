import { runtimeOf } from "../data/legend";
import type { ModuleTotals as Row } from "../data/table_rows";
import { formatCalls, formatCount, formatShare, formatTime, UNKNOWN_CALLS } from "../format";
import { NothingRan, Unanswered } from "../parts/Explanation";
import { FunctionName, SampledBadge, Swatch } from "../parts/FunctionName";
import { figureColumn, Table, type TableColumn } from "../parts/Table";
import { useAnswer, useProfile } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { choosing, scopeOf } from "../state/scope";
import { TablePage } from "./TablePage";

export function ModulesView() {
  const { functions } = useProfile();
  const { data, failure, stale } = useAnswer("modules", scopeOf(route.value));
  if (!data || stale) return <Unanswered failure={failure} />;
  if (!data.rows.length) return <NothingRan />;
  const columns: TableColumn<Row>[] = [
    {
      name: "name",
      title: "Module",
      hint: "A package, an assembly or a wasm module",
      kind: "name",
      value: (row) => row.name,
      show: (row) => (
        <span title={`${row.name} · ${runtimeOf(row.runtime).title}`}>
          <Swatch of={row} />
          {row.name} {row.library && <span class="badge">library</span>}
          {row.sampled && <SampledBadge />}
        </span>
      ),
    },
    {
      name: "hottest",
      title: "Hottest function",
      kind: "name",
      value: (row) => functions.get(row.hottest).name,
      show: ({ hottest }) => (
        <button type="button" class="cell-button" onClick={() => adjust(choosing(hottest))}>
          <FunctionName info={functions.get(hottest)} />
        </button>
      ),
    },
    {
      ...figureColumn<Row>("functions", "Functions", (row) => row.functions, formatCount),
      kind: "figure minor",
    },
    figureColumn(
      "calls",
      "Calls",
      (row) => row.calls,
      (calls, row) => (row.sampled ? UNKNOWN_CALLS : formatCalls(calls, data.is_lower_bound)),
    ),
    figureColumn(
      "total",
      "Total",
      (row) => row.total_us,
      (us, row) => formatTime(us, row.is_total_rough),
    ),
    figureColumn(
      "own",
      "Own",
      (row) => row.self_us,
      (us, row) => formatTime(us, row.is_own_rough),
    ),
    {
      ...figureColumn<Row>(
        "share",
        "Share",
        (row) => row.self_us,
        (us) => formatShare(us, data.whole_us),
      ),
      kind: "figure minor",
    },
  ];
  return (
    <TablePage note="Own times add up to the whole, and libraries are never folded here. Total is the time during which any function of the module was on the stack.">
      <Table
        label="Modules"
        rows={data.rows}
        columns={columns}
        usualOrder="own"
        keyOf={(row) => `${row.runtime} ${row.name}`}
      />
    </TablePage>
  );
}
