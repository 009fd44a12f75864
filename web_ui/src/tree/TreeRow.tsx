// biome-ignore-all lint/a11y: the treegrid holds the focus and takes the keys for its rows
import { at } from "../data/answers";
import { formatCount, formatShare, SAMPLED_HINT, UNKNOWN_CALLS } from "../format";
import { FunctionName } from "../parts/FunctionName";
import { Icon } from "../parts/Icon";
import { useProfile } from "../state/open_profile";
import type { TreeColumn } from "./columns";
import type { Navigation } from "./navigation";
import { MATCH, type Rows } from "./outline";

export const ROW_HEIGHT = 26;
export const rowId = (row: number): string => `tree-row-${row}`;

interface TreeRowProps {
  row: number;
  rows: Rows;
  columns: TreeColumn[];
  navigation: Navigation;
  /** The level at the left edge, and the width of each further one. */
  firstLevel: number;
  indent: number;
}

export function TreeRow({ row, rows, columns, navigation, firstLevel, indent }: TreeRowProps) {
  const { functions, status } = useProfile();
  const { outline, matches } = navigation;
  const { tree } = outline;
  const node = at(rows.nodes, row);
  const level = at(rows.levels, row);
  const info = functions.get(at(tree.function, node));
  const isOpen = outline.canOpen(node) ? navigation.open.has(node) : undefined;
  const toggle = () => isOpen !== undefined && navigation.setOpen(node, !isOpen);
  const showsThread = level === 1 && tree.view === "top-down" && status.threads.length > 1 && !tree.base;
  const ran = (figures: Pick<typeof tree, "calls" | "total_us">) =>
    at(figures.calls, node) + at(figures.total_us, node) > 0;

  return (
    <div
      id={rowId(row)}
      class={`tree-row ${matches?.marks[node] === MATCH ? "match" : ""}`}
      role="row"
      aria-rowindex={row + 2}
      aria-level={level}
      aria-posinset={rows.positions[row]}
      aria-setsize={rows.siblings[row]}
      aria-expanded={isOpen}
      aria-selected={node === navigation.selected}
      style={{ top: `${row * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }}
      onClick={() => navigation.select(node)}
      onDblClick={toggle}
    >
      <div role="gridcell" class="tree-name">
        {firstLevel > 1 && (
          <span class="depth" title="Depth">
            {formatCount(level)}
          </span>
        )}
        <span class="indent" style={{ width: `${Math.max(0, level - firstLevel) * indent}px` }} />
        {tree.view !== "flat" && (
          <span
            class="twisty"
            onClick={(event) => {
              event.stopPropagation();
              toggle();
            }}
            onDblClick={(event) => event.stopPropagation()}
          >
            {isOpen !== undefined && <Icon name="chevron" />}
          </span>
        )}
        <FunctionName info={info} />
        {info.mode === "interpreted" && <span class="badge">{info.mode}</span>}
        {showsThread && <span class="badge">{status.threads[at(tree.thread, node)]?.name}</span>}
        {tree.base && ran(tree) !== ran(tree.base) && <span class="badge">{ran(tree) ? "new" : "gone"}</span>}
        {info.file && (
          <span class="location">
            <span>{info.file.split(/[\\/]/).pop() + (info.line ? `:${info.line}` : "")}</span>
          </span>
        )}
      </div>
      {columns.map((column) => {
        const value = column.value(node);
        const isRough = column.isRough?.(node);
        const isUnknown = info.sampled && column.needsCalls;
        const tone = value === 0 ? "zero" : !column.change ? "" : value > 0 ? "more" : "less";
        const share = column.bar ? Math.min(1, Math.abs(value) / (tree.whole_us || 1)) : 0;
        return (
          <div
            key={column.name}
            role="gridcell"
            class={`tree-figure ${column.name} ${tone}`}
            title={
              isUnknown ? SAMPLED_HINT : (column.detail?.(node) ?? (isRough ? column.roughHint : undefined))
            }
            style={{ "--share": share }}
          >
            <span class="value">
              {isUnknown ? UNKNOWN_CALLS : (isRough ? "~" : "") + column.format(value)}
            </span>
            {column.bar && !column.change && <span class="share">{formatShare(value, tree.whole_us)}</span>}
          </div>
        );
      })}
    </div>
  );
}
