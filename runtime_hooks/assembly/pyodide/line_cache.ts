// CPython finds an instruction's line by reading its function's whole table up to there.
import { LINE_CACHE_BYTES } from "./verdicts";

declare function lineAtOffset(code: i32, offset: i32): i32;
/** Zeroed memory, which the modules of one interpreter share: LINE_CACHE_BYTES of entries, and then the era. */
declare const address: i32;

const ENTRY_CODE = 0;
const ENTRY_OFFSET = 4;
const ENTRY_ERA = 8;
const ENTRY_LINE = 12;
const ENTRY_SIZE = 16;

export function lineAt(code: i32, offset: i32): i32 {
  const entry = address + (((code >> 1) + (offset << 3)) & (LINE_CACHE_BYTES - ENTRY_SIZE));
  const era = load<i32>(address, LINE_CACHE_BYTES);
  const isStale =
    (load<i32>(entry, ENTRY_CODE) ^ code) |
    (load<i32>(entry, ENTRY_OFFSET) ^ offset) |
    (load<i32>(entry, ENTRY_ERA) ^ era);
  if (isStale) {
    store<i32>(entry, code, ENTRY_CODE);
    store<i32>(entry, offset, ENTRY_OFFSET);
    store<i32>(entry, era, ENTRY_ERA);
    store<i32>(entry, lineAtOffset(code, offset), ENTRY_LINE);
  }
  return load<i32>(entry, ENTRY_LINE);
}

/** When any code object is freed, since another may get its address. */
export function expireLines(): void {
  store<i32>(address, load<i32>(address, LINE_CACHE_BYTES) + 1, LINE_CACHE_BYTES);
}
