// Maps a runtime's own pointers (code objects, methods) to function ids, by linear probing.
// A key is never 0, and a missing key gives 0.
import { KEY_BITS, KEY_SIZE, KEYS } from "./layout";

const MASK = (1 << KEY_BITS) - 1;
const MAX_KEYS = (3 << KEY_BITS) >> 2;
const VALUE = 4;

let keyCount: i32 = 0;

function homeOf(key: i32): i32 {
  return (key * 0x61c88647) >>> (32 - KEY_BITS);
}

function slotOf(key: i32): i32 {
  let slot = homeOf(key);
  for (let found = keyAt(slot); found !== key && found !== 0; found = keyAt(slot)) slot = (slot + 1) & MASK;
  return slot;
}

function keyAt(slot: i32): i32 {
  return load<i32>(slot * KEY_SIZE, KEYS);
}

export function lookup(key: i32): i32 {
  return load<i32>(slotOf(key) * KEY_SIZE, KEYS + VALUE);
}

/** A full map is emptied, so a caller must be able to bind any key again. */
export function bind(key: i32, value: i32): void {
  if (keyCount === MAX_KEYS) unbindAll();
  const slot = slotOf(key);
  if (!keyAt(slot)) keyCount++;
  store<i32>(slot * KEY_SIZE, key, KEYS);
  store<i32>(slot * KEY_SIZE, value, KEYS + VALUE);
}

export function unbind(key: i32): void {
  let gap = slotOf(key);
  if (!keyAt(gap)) return;
  keyCount--;
  // Pull back each later entry whose search would otherwise stop at the gap.
  for (let slot = (gap + 1) & MASK; keyAt(slot); slot = (slot + 1) & MASK) {
    if (((slot - homeOf(keyAt(slot))) & MASK) >= ((slot - gap) & MASK)) {
      store<i64>(gap * KEY_SIZE, load<i64>(slot * KEY_SIZE, KEYS), KEYS);
      gap = slot;
    }
  }
  store<i64>(gap * KEY_SIZE, 0, KEYS);
}

export function unbindAll(): void {
  memory.fill(KEYS, 0, (MASK + 1) * KEY_SIZE);
  keyCount = 0;
}
