// Reads .NET metadata where it lies, in the runtime's memory. Rows count from 1.

import { COLUMNS, type Column, type Heap, Module, Table } from "./schema";

/** "BSJB" */
export const METADATA_SIGNATURE = 0x424a5342;
const WIDE_HEAP_BITS: Record<Heap, number> = { string: 1, guid: 2, blob: 4 };
const TABLE_COUNT = 64;
// The first three fields of a GUID are little-endian.
const GUID_FIELDS = [
  [3, 2, 1, 0],
  [5, 4],
  [7, 6],
  [8, 9],
  [10, 11, 12, 13, 14, 15],
];
const GUID_SIZE = 16;
const utf8 = new TextDecoder();

/** Growing a wasm memory detaches its views, so they are asked for each time. */
export type Bytes = () => Uint8Array;

interface TableLayout {
  start: number;
  rowSize: number;
  offsets: number[];
  widths: number[];
}

export function readUnsigned(bytes: Uint8Array, at: number, width: number): number {
  const low = (bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8);
  return width === 2 ? low : (low | ((bytes[at + 2] ?? 0) << 16) | ((bytes[at + 3] ?? 0) << 24)) >>> 0;
}

export function readText(bytes: Uint8Array, at: number): string {
  let text = "";
  for (let position = at, byte = bytes[at]; byte; byte = bytes[++position]) {
    if (byte > 0x7f) return utf8.decode(bytes.subarray(at, bytes.indexOf(0, position)));
    text += String.fromCharCode(byte);
  }
  return text;
}

/** A cursor over a signature or another blob. */
export class Blob {
  position = 0;

  constructor(readonly bytes: Uint8Array) {}

  get atEnd(): boolean {
    return this.position >= this.bytes.length;
  }

  byte(): number {
    const value = this.bytes[this.position++];
    if (value === undefined) throw new RangeError("a metadata blob ends early");
    return value;
  }

  /** One, two or four bytes, big-endian; the top bits say how many. */
  compressed(): number {
    const first = this.byte();
    if (first < 0x80) return first;
    if (first < 0xc0) return ((first & 0x3f) << 8) | this.byte();
    return ((first & 0x1f) << 24) | (this.byte() << 16) | (this.byte() << 8) | this.byte();
  }

  text(): string {
    return utf8.decode(this.bytes);
  }
}

export class Metadata {
  private readonly streams = new Map<string, number>();
  private readonly counts: number[] = [];
  private readonly layouts: TableLayout[] = [];

  /** Throws if what is at `root` is not metadata in the usual, compressed form. */
  constructor(
    private readonly bytes: Bytes,
    root: number,
  ) {
    if (readUnsigned(bytes(), root, 4) !== METADATA_SIGNATURE) throw new Error("no metadata signature");
    this.findStreams(root);
    this.findTables(this.stream("#~"));
  }

  /** Of this very build of the assembly, as Mono spells it. */
  get guid(): string {
    const start = this.stream("#GUID") + GUID_SIZE * (this.cell(Table.Module, 1, Module.guid) - 1);
    const hex = (at: number) => (this.bytes()[start + at] ?? 0).toString(16).padStart(2, "0");
    return GUID_FIELDS.map((field) => field.map(hex).join(""))
      .join("-")
      .toUpperCase();
  }

  rows(table: number): number {
    return this.counts[table] ?? 0;
  }

  address(table: number, row: number, column: number): number {
    const layout = this.layouts[table];
    if (!layout || row < 1 || row > this.rows(table)) throw new RangeError(`no row ${row} in table ${table}`);
    return layout.start + (row - 1) * layout.rowSize + (layout.offsets[column] ?? 0);
  }

  cell(table: number, row: number, column: number): number {
    return readUnsigned(
      this.bytes(),
      this.address(table, row, column),
      this.layouts[table]?.widths[column] ?? 2,
    );
  }

  text(table: number, row: number, column: number): string {
    return readText(this.bytes(), this.stream("#Strings") + this.cell(table, row, column));
  }

  blob(table: number, row: number, column: number): Blob {
    return this.blobAt(this.cell(table, row, column));
  }

  blobAt(index: number): Blob {
    const rest = new Blob(this.bytes().subarray(this.stream("#Blob") + index));
    const size = rest.compressed();
    return new Blob(rest.bytes.subarray(rest.position, rest.position + size));
  }

  /** In a table sorted by `column`, the last row whose value is at most `value`, or 0. */
  lastRowUpTo(table: number, column: number, value: number): number {
    let low = 0;
    for (let high = this.rows(table); low < high; ) {
      const middle = (low + high + 1) >> 1;
      if (this.cell(table, middle, column) <= value) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** In a table sorted by `column`, the rows that hold `value`. */
  rowsWith(table: number, column: number, value: number): number[] {
    const found = [];
    let row = this.lastRowUpTo(table, column, value);
    while (row > 0 && this.cell(table, row, column) === value) found.unshift(row--);
    return found;
  }

  private stream(name: string): number {
    const start = this.streams.get(name);
    if (start === undefined) throw new Error(`no ${name} stream`);
    return start;
  }

  // At 12 the length of a version string, the string, flags (2), the number of streams (2). Then for each
  // stream its offset (4), its size (4) and its name, padded to four bytes.
  private findStreams(root: number): void {
    const bytes = this.bytes();
    let at = root + 16 + readUnsigned(bytes, root + 12, 4) + 4;
    for (let left = readUnsigned(bytes, at - 2, 2); left > 0; left--) {
      const name = readText(bytes, at + 8);
      this.streams.set(name, root + readUnsigned(bytes, at, 4));
      at += 8 + ((name.length + 4) & ~3);
    }
  }

  // At 6 which heaps are wide, at 8 a bit for each table that is present, at 24 their row counts. Then the rows.
  private findTables(stream: number): void {
    const bytes = this.bytes();
    let at = stream + 24;
    for (let table = 0; table < TABLE_COUNT; table++) {
      const present = ((bytes[stream + 8 + (table >> 3)] ?? 0) >> (table & 7)) & 1;
      this.counts.push(present ? readUnsigned(bytes, at, 4) : 0);
      at += 4 * present;
    }
    for (let table = 0; table <= Table.MethodDebugInformation; table++) {
      if (!this.rows(table)) continue;
      const widths = COLUMNS[table]?.map((column) => this.widthOf(column, bytes[stream + 6] ?? 0));
      if (!widths) throw new Error(`unknown metadata table ${table}`);
      const layout: TableLayout = { start: at, rowSize: 0, offsets: [], widths };
      for (const width of widths) {
        layout.offsets.push(layout.rowSize);
        layout.rowSize += width;
      }
      this.layouts[table] = layout;
      at += layout.rowSize * this.rows(table);
    }
  }

  private widthOf(column: Column, wideHeaps: number): number {
    if (typeof column === "number") return column;
    if (typeof column === "string") return wideHeaps & WIDE_HEAP_BITS[column] ? 4 : 2;
    const tagBits = Math.ceil(Math.log2(column.length));
    return column.some((table) => this.rows(table) >= 1 << (16 - tagBits)) ? 4 : 2;
  }
}
