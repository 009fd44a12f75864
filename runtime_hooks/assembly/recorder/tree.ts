// The calling-context tree: a hash table from (parent, function) to node.
import {
  BUCKET_BITS,
  BUCKETS,
  DIRTY,
  DIRTY_COUNT,
  FOLDED_FUNCTION,
  LINE_FUNCTION,
  MAX_CONTEXTS,
  MAX_LINE,
  MAX_NODES,
  NODE_COUNT,
  NODE_DEPTH,
  NODE_DIRTY,
  NODE_FUNCTION,
  NODE_NEXT_IN_BUCKET,
  NODE_PARENT,
  NODE_SIZE,
  NODES,
  NOWHERE,
  REHEARSAL,
  REHEARSAL_END,
  ROOT,
  UNCOUNTED,
} from "./layout";
import { forgetRecent } from "./recent";

let uncountedEnd: i32 = UNCOUNTED;

// The nodes outside the tree pass for dirty, so that they are never listed.
export function initializeTree(): void {
  store<u16>(ROOT, 1, NODE_DIRTY);
  store<u16>(NOWHERE, 1, NODE_DIRTY);
  for (let node = REHEARSAL; node < REHEARSAL_END; node += NODE_SIZE) store<u16>(node, 1, NODE_DIRTY);
}

export function isLine(functionId: i32): bool {
  return u32(functionId - LINE_FUNCTION) <= u32(MAX_LINE);
}

export function depthOf(node: i32): i32 {
  return load<u16>(node, NODE_DEPTH);
}

export function numberOf(node: i32): i32 {
  return (node - NODES) / NODE_SIZE;
}

function bucketOf(parent: i32, functionId: i32): i32 {
  const hash = (parent * 0x61c88647 + functionId) * 0x61c88647;
  return BUCKETS + ((hash >>> (32 - BUCKET_BITS)) << 2);
}

export function childOf(parent: i32, functionId: i32): i32 {
  if (parent !== ROOT && parent < NODES) return uncountedNode(parent, functionId);
  if (parent >= REHEARSAL) return rehearsalNode(parent, functionId);
  const node = findOrAdd(parent, functionId, MAX_CONTEXTS);
  return node ? node : foldedNode(functionId);
}

export function isChild(node: i32, parent: i32, functionId: i32): bool {
  return load<i32>(node, NODE_FUNCTION) === functionId && load<i32>(node, NODE_PARENT) === parent;
}

/** The one node that counts a function wherever its call path cannot be kept. */
export function foldedNode(functionId: i32): i32 {
  const folded = findOrAdd(ROOT, FOLDED_FUNCTION, MAX_NODES);
  const node = findOrAdd(folded, functionId, MAX_NODES);
  return node ? node : folded;
}

function findOrAdd(parent: i32, functionId: i32, nodeLimit: i32): i32 {
  const found = find(parent, functionId);
  const id = load<i32>(NODE_COUNT);
  if (found || id >= nodeLimit) return found;
  const node = NODES + id * NODE_SIZE;
  add(parent, node, functionId);
  store<i32>(NODE_COUNT, id + 1);
  return node;
}

function find(parent: i32, functionId: i32): i32 {
  let node = load<i32>(bucketOf(parent, functionId));
  while (node && !isChild(node, parent, functionId)) node = load<i32>(node, NODE_NEXT_IN_BUCKET);
  return node;
}

function add(parent: i32, node: i32, functionId: i32): void {
  const bucket = bucketOf(parent, functionId);
  adopt(parent, node, functionId);
  store<i32>(node, load<i32>(bucket), NODE_NEXT_IN_BUCKET);
  store<i32>(bucket, node);
}

// A pause follows the stack, since counting may begin in the middle of a call. With nodes, its probes are fast.
function uncountedNode(parent: i32, functionId: i32): i32 {
  const found = find(parent, functionId);
  if (found) return found;
  const node = uncountedEnd;
  if (node === NODES) return NOWHERE;
  uncountedEnd += NODE_SIZE;
  add(parent, node, functionId);
  store<u16>(node, 1, NODE_DIRTY);
  return node;
}

/** While nothing runs: if the nodes of a pause are used up, makes room for the next paths. */
export function recycleUncounted(): void {
  if (uncountedEnd !== NODES) return;
  for (let node = UNCOUNTED; node < NODES; node += NODE_SIZE) {
    const parent = load<i32>(node, NODE_PARENT);
    const functionId = load<i32>(node, NODE_FUNCTION);
    let link = bucketOf(parent, functionId);
    while (load<i32>(link) !== node) link = load<i32>(link) + NODE_NEXT_IN_BUCKET;
    store<i32>(link, load<i32>(node, NODE_NEXT_IN_BUCKET));
    forgetRecent(parent, functionId);
  }
  uncountedEnd = UNCOUNTED;
}

// All rehearsals together have fewer paths than there are nodes for them.
function rehearsalNode(parent: i32, functionId: i32): i32 {
  let node = REHEARSAL + NODE_SIZE;
  for (; node < REHEARSAL_END - NODE_SIZE && load<i32>(node, NODE_PARENT); node += NODE_SIZE) {
    if (isChild(node, parent, functionId)) return node;
  }
  adopt(parent, node, functionId);
  return node;
}

function adopt(parent: i32, node: i32, functionId: i32): void {
  store<i32>(node, functionId, NODE_FUNCTION);
  store<i32>(node, parent, NODE_PARENT);
  store<u16>(node, depthOf(parent) + 1, NODE_DEPTH);
}

/** Add to one of a node's counters, and list the node for the next slice. */
export function addTo(node: i32, counter: i32, amount: i64): void {
  store<i64>(node + counter, load<i64>(node + counter) + amount);
  if (!load<u16>(node, NODE_DIRTY)) listDirty(node);
}

function listDirty(node: i32): void {
  const count = load<i32>(DIRTY_COUNT);
  store<u16>(node, 1, NODE_DIRTY);
  store<i32>(DIRTY + (count << 2), node);
  store<i32>(DIRTY_COUNT, count + 1);
}

export function clearDirty(): void {
  for (let index = load<i32>(DIRTY_COUNT) - 1; index >= 0; index--) {
    store<u16>(load<i32>(DIRTY + (index << 2)), 0, NODE_DIRTY);
  }
  store<i32>(DIRTY_COUNT, 0);
}
