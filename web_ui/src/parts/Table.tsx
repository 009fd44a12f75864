/** A table that is sorted by a click on a heading, and shown a page at a time. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../format";
import { adjust, route } from "../state/route";
import { Icon } from "./Icon";

const PAGE_LENGTH = 100;
const NAMES = new Intl.Collator(undefined, { numeric: true });

export interface TableColumn<Row> {
  name: string;
  title: string;
  hint?: string;
  /** Its class. A figure's, unless given. */
  kind?: string;
  /** Texts are sorted from A to Z, and numbers from the largest. With none, only readers get the title. */
  value?(row: Row): number | string;
  show(row: Row): ComponentChildren;
}

interface TableProps<Row> {
  label: string;
  rows: readonly Row[];
  columns: TableColumn<Row>[];
  /** The column that sorts it until another is chosen. */
  usualOrder: string;
  keyOf(row: Row): string;
  isPicked?(row: Row): boolean;
}

function sorted<Row>(rows: readonly Row[], { value }: TableColumn<Row>, reversed: boolean): Row[] {
  const keyed = rows.map((row) => ({ row, key: value?.(row) ?? 0 }));
  keyed.sort(({ key: a }, { key: b }) => {
    const order = typeof a === "string" ? NAMES.compare(a, String(b)) : Number(b) - a;
    return reversed ? -order : order;
  });
  return keyed.map(({ row }) => row);
}

export function Table<Row>({ label, rows, columns, usualOrder, keyOf, isPicked }: TableProps<Row>) {
  const [length, setLength] = useState(PAGE_LENGTH);
  const { tableSort = usualOrder } = route.value;
  const named = (wanted: string) => columns.find(({ name }) => name === wanted);
  const chosen = named(tableSort.replace(/^-/, ""));
  const by = chosen ?? (named(usualOrder) as TableColumn<Row>);
  const reversed = chosen !== undefined && tableSort.startsWith("-");
  const isText = rows[0] !== undefined && typeof by.value?.(rows[0]) === "string";
  const direction = isText === reversed ? "descending" : "ascending";
  return (
    <div class="card">
      <table class="table" aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ name, title, hint, kind = "figure", value }) => (
              <th key={name} class={kind} aria-sort={name === by.name ? direction : undefined}>
                {value ? (
                  <button
                    type="button"
                    title={hint}
                    onClick={() => adjust({ tableSort: name === by.name && !reversed ? `-${name}` : name })}
                  >
                    {title}
                    {name === by.name && <Icon name="down" />}
                  </button>
                ) : (
                  <span class="for-readers">{title}</span>
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sorted(rows, by, reversed)
            .slice(0, length)
            .map((row) => (
              <tr key={keyOf(row)} class={isPicked?.(row) ? "picked" : ""}>
                {columns.map(({ name, kind = "figure", show }) => (
                  <td key={name} class={kind}>
                    {show(row)}
                  </td>
                ))}
              </tr>
            ))}
        </tbody>
      </table>
      {rows.length > length && (
        <button type="button" class="button more" onClick={() => setLength(length + PAGE_LENGTH)}>
          Show more ({formatCount(rows.length - length)} left)
        </button>
      )}
    </div>
  );
}

/** A column of numbers. */
export function figureColumn<Row>(
  name: string,
  title: string,
  value: (row: Row) => number,
  format: (value: number, row: Row) => string,
  hint?: string,
): TableColumn<Row> {
  return { name, title, hint, value, show: (row) => format(value(row), row) };
}
