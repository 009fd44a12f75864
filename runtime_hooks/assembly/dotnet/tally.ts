// Adds the calls of inlined methods to the tree. This module's memory is the recorder's.
import {
  CURRENT,
  LIMIT,
  MAX_DEPTH,
  NODE_CALLS,
  NODE_FUNCTION,
  NODE_PARENT,
  NODE_RESUMES,
  NODES,
  REHEARSAL,
  WAS_IN_PROBE,
} from "../recorder/layout";
import { isRecent, recentEntry, recentNode, remember } from "../recorder/recent";
import { addTo, childOf, depthOf, foldedNode, isChild } from "../recorder/tree";
import { restore } from "./recorder";

/** Gives the node of a running function, past `skipped` later calls of it. 0 during a rehearsal. */
export function runningNodeOf(functionId: i32, skipped: i32): i32 {
  const current = load<i32>(CURRENT);
  if (current >= REHEARSAL) return 0;
  for (let node = current; functionId && node >= NODES; node = load<i32>(node, NODE_PARENT)) {
    if (load<i32>(node, NODE_FUNCTION) === functionId && !skipped--) return node;
  }
  return current;
}

/** Gives the node that was counted. */
export function tally(parent: i32, functionId: i32, calls: i64): i32 {
  const entry = inline.always(recentEntry(parent, functionId));
  const node = inline.always(isRecent(entry, parent, functionId))
    ? recentNode(entry)
    : listedChild(entry, parent, functionId);
  store<i64>(node, load<i64>(node, NODE_CALLS) + calls, NODE_CALLS);
  // What can be inlined never resumes, so this counts down for it. See recorder/memory.ts.
  store<i64>(node, load<i64>(node, NODE_RESUMES) - calls, NODE_RESUMES);
  return node;
}

function listedChild(entry: i32, parent: i32, functionId: i32): i32 {
  const node = depthOf(parent) < MAX_DEPTH - 2 ? childOf(parent, functionId) : foldedNode(functionId);
  addTo(node, NODE_CALLS, 0);
  if (isChild(node, parent, functionId)) remember(entry, parent, functionId, node);
  return node;
}

/** Enters a function without counting a call. */
export function descend(functionId: i32): void {
  const parent = load<i32>(CURRENT);
  const entry = inline.always(recentEntry(parent, functionId));
  if (parent > load<i32>(LIMIT) && inline.always(isRecent(entry, parent, functionId))) {
    store<i32>(CURRENT, recentNode(entry));
  } else {
    store<i32>(WAS_IN_PROBE, 1);
    restore(functionId, false);
  }
}
