// The calls of this slice, in a table where one cache line is all that a probe needs. The tree's own table
// takes several. A node that is found here is already listed for the next slice.
import {
  DIRTY,
  DIRTY_COUNT,
  NODE_CALLS,
  NODE_FUNCTION,
  NODE_PARENT,
  RECENT,
  RECENT_BITS,
  RECENT_CALLS,
  RECENT_FUNCTION,
  RECENT_MULTIPLIER,
  RECENT_NODE,
  RECENT_PARENT,
  RECENT_SIZE,
} from "./layout";

// In an entry's parent, whose address never has this bit.
const EXPIRED = 1;

export function recentEntry(parent: i32, functionId: i32): i32 {
  const scattered = (functionId * RECENT_MULTIPLIER) >>> (28 - RECENT_BITS);
  return (parent ^ scattered) & (((1 << RECENT_BITS) - 1) * RECENT_SIZE);
}

export function isRecent(entry: i32, parent: i32, functionId: i32): bool {
  return !(
    (load<i32>(entry, RECENT + RECENT_PARENT) ^ parent) |
    (load<i32>(entry, RECENT + RECENT_FUNCTION) ^ functionId)
  );
}

/** Also true of a call that was in the table until the last slice ended. The caller must then list its node. */
export function isRecentOrRevived(entry: i32, parent: i32, functionId: i32): bool {
  if (isRecent(entry, parent | EXPIRED, functionId)) store<i32>(entry, parent, RECENT + RECENT_PARENT);
  return isRecent(entry, parent, functionId);
}

export function recentNode(entry: i32): i32 {
  return load<i32>(entry, RECENT + RECENT_NODE);
}

export function remember(entry: i32, parent: i32, functionId: i32, node: i32): void {
  moveCallsToNode(entry);
  store<i32>(entry, parent, RECENT + RECENT_PARENT);
  store<i32>(entry, functionId, RECENT + RECENT_FUNCTION);
  store<i32>(entry, node, RECENT + RECENT_NODE);
}

export function forgetRecent(parent: i32, functionId: i32): void {
  const entry = recentEntry(parent, functionId);
  if (isRecent(entry, parent | (load<i32>(entry, RECENT + RECENT_PARENT) & EXPIRED), functionId))
    remember(entry, 0, 0, 0);
}

export function moveCallsToNode(entry: i32): void {
  const calls = load<i32>(entry, RECENT + RECENT_CALLS);
  if (!calls) return;
  store<i32>(entry, 0, RECENT + RECENT_CALLS);
  const node = recentNode(entry);
  store<i64>(node, load<i64>(node, NODE_CALLS) + i64(calls), NODE_CALLS);
}

export function emptyRecent(): void {
  for (let index = 0; index < load<i32>(DIRTY_COUNT); index++) {
    const node = load<i32>(DIRTY + (index << 2));
    const entry = recentEntry(load<i32>(node, NODE_PARENT), load<i32>(node, NODE_FUNCTION));
    moveCallsToNode(entry);
    store<i32>(entry, load<i32>(entry, RECENT + RECENT_PARENT) | EXPIRED, RECENT + RECENT_PARENT);
  }
}
