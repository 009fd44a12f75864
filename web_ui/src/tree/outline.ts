/** Which rows of a tree are on show, and in what order. The tree and its figures come from the collector. */

import { at, type Tree } from "../data/answers";

export const NONE = -1;

export type Order = (nodes: Int32Array) => Int32Array;

type Listing = (node: number) => Int32Array;

/** By node. */
export interface Matches {
  /** MATCH where the function matches, else ON_THE_WAY for what lies above or below a match. */
  marks: Uint8Array;
  nodes: Int32Array;
}

export const MATCH = 2;
const ON_THE_WAY = 1;

export interface Rows {
  nodes: number[];
  levels: number[];
  /** Among the siblings on show, from 1. */
  positions: number[];
  siblings: number[];
}

export class Outline {
  // The children of node n are childList[childStart[n + 1] .. childStart[n + 2]), so NONE has the roots.
  private readonly childStart: Int32Array;
  private readonly childList: Int32Array;
  private readonly nodeByKey = new Map<number, number>();

  constructor(readonly tree: Tree) {
    const { parent } = tree;
    const start = new Int32Array(parent.length + 3);
    for (let node = 0; node < parent.length; node++) (start[(parent[node] as number) + 3] as number)++;
    for (let slot = 1; slot < start.length; slot++) (start[slot] as number) += start[slot - 1] as number;
    this.childList = new Int32Array(parent.length);
    for (let node = 0; node < parent.length; node++) {
      this.childList[(start[(parent[node] as number) + 2] as number)++] = node;
    }
    this.childStart = start;
  }

  children(node: number): Int32Array {
    return this.childList.subarray(this.childStart[node + 1], this.childStart[node + 2]);
  }

  parent(node: number): number {
    return this.tree.parent[node] ?? NONE;
  }

  isTruncated(node: number): boolean {
    return at(this.tree.truncated, node) !== 0;
  }

  canOpen(node: number): boolean {
    return this.childStart[node + 1] !== this.childStart[node + 2] || this.isTruncated(node);
  }

  keyOf(node: number): number {
    const key = at(this.tree.key, node);
    this.nodeByKey.set(key, node);
    return key;
  }

  /** NONE for a key that this tree does not hold. */
  nodesOf(keys: readonly number[]): number[] {
    const unknown = new Set(keys.filter((key) => !this.nodeByKey.has(key)));
    if (unknown.size) {
      for (const key of unknown) this.nodeByKey.set(key, NONE);
      this.tree.key.forEach((key, node) => {
        if (unknown.has(key)) this.nodeByKey.set(key, node);
      });
    }
    return keys.map((key) => this.nodeByKey.get(key) ?? NONE);
  }

  /** The nodes and all above them. */
  withAncestors(nodes: Iterable<number>): Set<number> {
    const found = new Set<number>();
    for (const start of nodes) {
      for (let node = start; node !== NONE && !found.has(node); node = this.parent(node)) found.add(node);
    }
    return found;
  }

  /** The fewest keys from which `withAncestors` gives the open nodes back. */
  deepestKeys(open: ReadonlySet<number>): number[] {
    const parents = new Set([...open].map((node) => this.parent(node)));
    return [...open].filter((node) => !parents.has(node)).map((node) => this.keyOf(node));
  }

  /** The node and what lies below it, level by level, as far as `keep` allows and up to `limit`. */
  below(node: number, keep: (node: number) => boolean, limit = Number.POSITIVE_INFINITY): number[] {
    const found = [node];
    let room = limit;
    for (const next of found) {
      const children = this.children(next);
      // An only child adds one row, so a deep chain does not use up the limit.
      for (const child of children)
        if (keep(child) && (children.length === 1 || room-- > 0)) found.push(child);
    }
    return found;
  }

  /** The functions from a root down to the node. */
  chain(node: number): number[] {
    return [...this.withAncestors([node])].reverse().map((step) => at(this.tree.function, step));
  }

  /** Follows the heaviest child for as long as it weighs more than what the node keeps to itself. */
  hotPathEnd(from: number, weight: (node: number) => number): number {
    for (let node = from; ; ) {
      let heaviest = NONE;
      let inChildren = 0;
      for (const child of this.children(node)) {
        inChildren += weight(child);
        if (heaviest === NONE || weight(child) > weight(heaviest)) heaviest = child;
      }
      if (heaviest === NONE) return node;
      if (node !== NONE && weight(heaviest) <= Math.max(0, weight(node) - inChildren)) return node;
      node = heaviest;
    }
  }

  /** Only top-down do callers count as matches: elsewhere every function has a root of its own. */
  match(functions: Uint8Array): Matches {
    const { parent, function: functionOf, view } = this.tree;
    const marks = new Uint8Array(parent.length);
    const found = new Int32Array(parent.length);
    const everywhere = view === "top-down";
    let count = 0;
    for (let node = 0; node < parent.length; node++) {
      const above = parent[node] as number;
      if (functions[functionOf[node] as number] && (everywhere || above === NONE)) {
        marks[node] = MATCH;
        found[count++] = node;
      } else if (above !== NONE && marks[above]) {
        marks[node] = ON_THE_WAY;
      }
    }
    // Children come after their parents, so one pass backwards reaches every ancestor.
    for (let node = parent.length - 1; node >= 0; node--) {
      const above = parent[node] as number;
      if (marks[node] && above !== NONE && !marks[above]) marks[above] = ON_THE_WAY;
    }
    return { marks, nodes: found.subarray(0, count) };
  }

  /** Gives a node's children as they are shown. Each list is sorted once, however often rows open and close. */
  listing(order: Order, matches?: Matches): Listing {
    const known = new Map<number, Int32Array>();
    return (node) => {
      const children = this.children(node);
      const listed =
        known.get(node) ?? order(matches ? children.filter((child) => matches.marks[child]) : children);
      known.set(node, listed);
      return listed;
    };
  }

  rows(open: ReadonlySet<number>, listing: Listing): Rows {
    const rows: Rows = { nodes: [], levels: [], positions: [], siblings: [] };
    const listed = (node: number) => ({ nodes: listing(node), done: 0 });
    const stack = [listed(NONE)];
    for (let level = stack.at(-1); level; level = stack.at(-1)) {
      const node = level.nodes[level.done++];
      if (node === undefined) {
        stack.pop();
        continue;
      }
      rows.nodes.push(node);
      rows.levels.push(stack.length);
      rows.positions.push(level.done);
      rows.siblings.push(level.nodes.length);
      if (open.has(node)) stack.push(listed(node));
    }
    return rows;
  }
}

/** The `count` heaviest nodes, heaviest first, without sorting them all. */
export function heaviest(
  nodes: ArrayLike<number>,
  count: number,
  weight: (node: number) => number,
): number[] {
  const best: number[] = [];
  let lightest = Number.NEGATIVE_INFINITY;
  for (let place = 0; place < nodes.length; place++) {
    const node = nodes[place] as number;
    const own = weight(node);
    if (own <= lightest) continue;
    insertByWeight(best, node, weight);
    if (best.length > count) best.pop();
    if (best.length === count) lightest = weight(best[count - 1] as number);
  }
  return best;
}

function insertByWeight(sorted: number[], node: number, weight: (node: number) => number): void {
  sorted.splice(sorted.findLastIndex((other) => weight(other) >= weight(node)) + 1, 0, node);
}
