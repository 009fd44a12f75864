// biome-ignore-all lint/a11y/useSemanticElements: a virtualised treegrid cannot be a table
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus, through aria-activedescendant
import { useMemo, useRef } from "preact/hooks";
import { at } from "../data/answers";
import { useFirstFocus } from "../parts/focus";
import { Icon } from "../parts/Icon";
import { useSize } from "../parts/size";
import { runKey } from "../state/keys";
import { useProfile } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { columnsOf, NAME, orderOf, type Sorting, sortingOf } from "./columns";
import type { Navigation } from "./navigation";
import { NONE } from "./outline";
import { HEADER_HEIGHT, useReveal, useScroll } from "./scrolling";
import { ROW_HEIGHT, rowId, TreeRow } from "./TreeRow";

const EXTRA_ROWS = 8;
const INDENT = 14;
// The width that a name needs. The minor columns and the indentation give way to it.
const NAME_WIDTH = 290;

export function TreeGrid({ navigation }: { navigation: Navigation }) {
  const { outline, open, matches, selected, landing } = navigation;
  const { tree } = outline;
  const { functions } = useProfile();
  const grid = useRef<HTMLDivElement>(null);
  const size = useSize(grid);

  const allColumns = useMemo(() => columnsOf(tree), [tree]);
  const sorting = sortingOf(route.value.sort, tree, allColumns);
  const listing = useMemo(
    () => outline.listing(orderOf(sorting, tree, allColumns, functions), matches),
    [outline, matches, sorting.name, sorting.reversed, functions],
  );
  const rows = useMemo(() => outline.rows(open, listing), [listing, open]);
  const selectedRow = useMemo(() => rows.nodes.indexOf(selected), [rows, selected]);

  const scroll = useScroll(grid, size.height, rows.nodes.length);
  const landingRow = () => Math.max(0, rows.nodes.indexOf(outline.nodesOf([landing.key])[0] ?? NONE));
  useReveal(scroll, landingRow, [landing]);
  useReveal(scroll, () => selectedRow, [at(tree.key, selected), selectedRow >= 0, route.value.sort]);

  const roomy = size.width - allColumns.reduce((sum, { width }) => sum + width, 0) >= NAME_WIDTH + 4 * INDENT;
  const columns = roomy
    ? allColumns
    : allColumns
        .filter(({ minor }) => !minor)
        .map((column) => ({ ...column, width: Math.min(column.width, column.title.length > 10 ? 124 : 92) }));
  const page = Math.max(1, Math.floor((size.height - HEADER_HEIGHT) / ROW_HEIGHT));
  const top = Math.min(Math.floor(scroll.top / ROW_HEIGHT), Math.max(0, rows.nodes.length - page));
  const first = Math.max(0, top - EXTRA_ROWS);
  const shown = rows.nodes.slice(first, top + page + EXTRA_ROWS).map((_, index) => first + index);
  // The selected row stays in the page, so that a screen reader does not lose it.
  if (selectedRow >= 0 && !shown.includes(selectedRow))
    shown[selectedRow < first ? "unshift" : "push"](selectedRow);
  const nameRoom = size.width - columns.reduce((sum, { width }) => sum + width, 0);
  const indentation = fitIndentation(
    rows.levels.slice(top, top + page + 1),
    Math.max(nameRoom - NAME_WIDTH, 70),
  );

  useFirstFocus(grid);

  const moveTo = (row: number) =>
    navigation.select(rows.nodes[Math.max(0, Math.min(row, rows.nodes.length - 1))] ?? NONE);
  const isOpen = open.has(selected) && outline.canOpen(selected);
  const toggle = () =>
    selected !== NONE && outline.canOpen(selected) && navigation.setOpen(selected, !isOpen);
  const keys = {
    ArrowDown: () => moveTo(selectedRow < 0 ? top : selectedRow + 1),
    ArrowUp: () => moveTo(selectedRow < 0 ? top : selectedRow - 1),
    PageDown: () => moveTo(selectedRow + page),
    PageUp: () => moveTo(selectedRow - page),
    Home: () => moveTo(0),
    End: () => moveTo(rows.nodes.length),
    ArrowRight: () => (isOpen || selected === NONE ? moveTo(selectedRow + 1) : toggle()),
    ArrowLeft: () => (isOpen ? toggle() : navigation.select(outline.parent(selected))),
    Enter: () => (route.value.function === undefined ? moveTo(selectedRow) : toggle()),
    " ": toggle,
    "*": () => selected !== NONE && navigation.openAll(selected),
  };

  return (
    <div
      ref={grid}
      class={`tree ${roomy ? "" : "narrow"}`}
      role="treegrid"
      aria-label="Call tree"
      aria-busy={navigation.isLoading}
      aria-rowcount={rows.nodes.length + 1}
      aria-activedescendant={selectedRow < 0 ? undefined : rowId(selectedRow)}
      tabIndex={0}
      data-main-view
      style={{ "--columns": `minmax(0, 1fr) ${columns.map(({ width }) => `${width}px`).join(" ")}` }}
      onScroll={scroll.follow}
      onKeyDown={(event) => event.target === grid.current && runKey(keys, event)}
    >
      <div class="tree-header" role="row" aria-rowindex={1} style={{ height: `${HEADER_HEIGHT}px` }}>
        <Heading name={NAME} title="Function" hint="Sort by name" sorting={sorting} />
        {columns.map(({ name, title, hint }) => (
          <Heading key={name} name={name} title={title} hint={hint} sorting={sorting} />
        ))}
      </div>
      <div class="tree-rows" role="rowgroup" style={{ height: `${rows.nodes.length * ROW_HEIGHT}px` }}>
        {size.height > 0 &&
          shown.map((row) => (
            <TreeRow
              key={row}
              row={row}
              rows={rows}
              columns={columns}
              navigation={navigation}
              {...indentation}
            />
          ))}
      </div>
    </div>
  );
}

/** A deep tree slides left and closes up, so that names stay in view at any depth. */
function fitIndentation(levels: number[], room: number): { firstLevel: number; indent: number } {
  const deepest = Math.max(1, ...levels);
  const firstLevel = Math.max(1, Math.min(...levels, deepest - Math.floor(room / INDENT)));
  return { firstLevel, indent: Math.min(INDENT, room / Math.max(1, deepest - firstLevel)) };
}

function Heading({
  name,
  title,
  hint,
  sorting,
}: {
  name: string;
  title: string;
  hint: string;
  sorting: Sorting;
}) {
  const active = sorting.name === name;
  const direction = (name === NAME) === sorting.reversed ? "descending" : "ascending";
  return (
    <div role="columnheader" aria-sort={active ? direction : undefined}>
      <button
        type="button"
        title={hint}
        onClick={() => adjust({ sort: active && !sorting.reversed ? `-${name}` : name })}
      >
        {title}
        {active && <Icon name="down" />}
      </button>
    </div>
  );
}
