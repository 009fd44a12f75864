// Reads the recorder's memory: on its own thread, or from the transport worker if it is shared.
import * as layout from "../assembly/recorder/layout";
import type { Slice } from "../protocol";

// Where a node keeps each counter, by its name in collector/model/counters.py.
const COUNTERS = {
  calls: layout.NODE_CALLS,
  resumes: layout.NODE_RESUMES,
  self_us: layout.NODE_SELF,
  clock_reads: layout.NODE_CLOCK_READS,
};
const HEAP_COUNTERS = {
  allocations: layout.HEAP_ALLOCATIONS,
  allocated_bytes: layout.HEAP_ALLOCATED,
  freed_bytes: layout.HEAP_FREED,
  estimated_bytes: layout.HEAP_ESTIMATED,
  proxies: layout.HEAP_PROXIES,
  freed_proxies: layout.HEAP_FREED_PROXIES,
};
// A method that is inlined never resumes, so below zero that field counts its inlined calls.
const COUNTER_NAMES = [...Object.keys(COUNTERS), "inlined", "grown_bytes", "in_probes_us"];
const RESUMES_COLUMN = 1 + COUNTER_NAMES.indexOf("resumes");
const INLINED_COLUMN = 1 + COUNTER_NAMES.indexOf("inlined");
const GROWN_COLUMN = 1 + COUNTER_NAMES.indexOf("grown_bytes");
const COUNTER_OFFSETS = Object.values(COUNTERS);

/** A row of `Slice.counters` is a node's id, and then its counters. */
export function columnsOf({ counterNames }: Pick<Slice, "counterNames">): number {
  return 1 + counterNames.length;
}

export const CALLS_COLUMN = 1 + COUNTER_NAMES.indexOf("calls");
export const OWN_TIME_COLUMN = 1 + COUNTER_NAMES.indexOf("self_us");

export class RecorderMemory {
  readonly counterNames: string[];
  private readonly view: DataView;
  private readonly heapOffsets: number[];

  constructor(private readonly buffer: ArrayBufferLike) {
    this.view = new DataView(buffer);
    const heap = this.int(layout.TRACKS_HEAP) ? HEAP_COUNTERS : {};
    this.counterNames = [...COUNTER_NAMES, ...Object.keys(heap)];
    this.heapOffsets = Object.values(heap);
  }

  int(address: number): number {
    return this.view.getInt32(address, true);
  }

  float(address: number): number {
    return this.view.getFloat64(address, true);
  }

  /** An i64, which stays far below 2 ** 53. */
  count(address: number): number {
    return this.view.getUint32(address, true) + 2 ** 32 * this.int(address + 4);
  }

  timeInProbes(address: number): number {
    return this.count(layout.IN_PROBES + (8 * (address - layout.NODES)) / layout.NODE_SIZE);
  }

  functionOf(node: number): number {
    return this.int(nodeAddress(node) + layout.NODE_FUNCTION);
  }

  /** The running total of a node's counters, as a row of `Slice.counters`. */
  countersOf(node: number): number[] {
    const row = new Float64Array(columnsOf(this));
    this.readRow(nodeAddress(node), row, 0);
    return [...row];
  }

  /** By node, the calls that the recorder will add to it before it sends the slice. */
  recentCalls(): Map<number, number> {
    const calls = new Map<number, number>();
    for (let entry = layout.RECENT; entry < layout.STACK; entry += layout.RECENT_SIZE) {
      const count = this.int(entry + layout.RECENT_CALLS);
      if (count) calls.set(nodeId(this.int(entry + layout.RECENT_NODE)), count);
    }
    return calls;
  }

  /** For each function whose lines are recorded: how often one was entered, and their time with all they called. */
  lineTotals(): Map<number, { hits: number; us: number }> {
    const totals = new Map<number, { hits: number; us: number }>();
    const recent = this.recentCalls();
    const resumed = new Set<number>();
    const below = new Float64Array(this.int(layout.NODE_COUNT));
    for (let node = below.length - 1; node >= 0; node--) {
      const address = nodeAddress(node);
      const parent = nodeId(this.int(address + layout.NODE_PARENT));
      const us = (below[node] ?? 0) + this.count(address + layout.NODE_SELF);
      if (parent < 0) continue;
      below[parent] = (below[parent] ?? 0) + us;
      if (!isLine(this.functionOf(node))) continue;
      const total = totals.get(this.functionOf(parent)) ?? { hits: 0, us: 0 };
      total.hits += this.count(address + layout.NODE_CALLS) + (recent.get(node) ?? 0);
      // A generator enters a line again with each resume.
      if (!resumed.has(parent)) total.hits += this.count(nodeAddress(parent) + layout.NODE_RESUMES);
      resumed.add(parent);
      total.us += us;
      totals.set(this.functionOf(parent), total);
    }
    return totals;
  }

  readSlice(): Slice {
    const firstNode = this.int(layout.NODES_BEFORE);
    const spanCount = this.int(layout.SPAN_COUNT);
    return {
      type: "slice",
      start: this.float(layout.SLICE_START),
      end: this.float(layout.NOW),
      firstNode,
      nodes: this.readNodes(firstNode),
      counterNames: this.counterNames,
      counters: this.readCounters(),
      firstSpan: this.float(layout.SPANS_BEFORE),
      spanCount,
      spans: new Uint8Array(this.buffer, layout.SPANS, spanCount * layout.SPAN_SIZE).slice(),
      stack: this.readStack(),
      health: {
        repaired: this.float(layout.REPAIRED),
        tooDeep: this.float(layout.TOO_DEEP),
        ticking: this.float(layout.TICKING_TIME),
        stalled: this.float(layout.STALLED_TIME),
        longestStall: this.float(layout.LONGEST_STALL),
      },
    };
  }

  private readNodes(first: number): Int32Array {
    const nodes = new Int32Array(2 * (this.int(layout.NODE_COUNT) - first));
    for (let at = 0, node = first; at < nodes.length; node++) {
      nodes[at++] = nodeId(this.int(nodeAddress(node) + layout.NODE_PARENT));
      nodes[at++] = this.functionOf(node);
    }
    return nodes;
  }

  private readCounters(): Float64Array {
    const columns = columnsOf(this);
    const counters = new Float64Array(columns * this.int(layout.DIRTY_COUNT));
    for (let row = 0, entry = layout.DIRTY; row < counters.length; row += columns, entry += 4) {
      this.readRow(this.int(entry), counters, row);
    }
    return counters;
  }

  private readRow(address: number, counters: Float64Array, row: number): void {
    let at = row;
    const node = nodeId(address);
    counters[at++] = node;
    for (const offset of COUNTER_OFFSETS) counters[at++] = this.count(address + offset);
    at = row + GROWN_COLUMN;
    counters[at++] = this.count(layout.GROWN + 8 * node);
    counters[at++] = this.timeInProbes(address);
    const heap = layout.HEAP_COUNTERS + node * layout.HEAP_COUNTERS_SIZE;
    for (const offset of this.heapOffsets) counters[at++] = this.count(heap + offset);
    const resumes = counters[row + RESUMES_COLUMN] ?? 0;
    if (resumes >= 0) return;
    counters[row + RESUMES_COLUMN] = 0;
    counters[row + INLINED_COLUMN] = -resumes;
  }

  private readStack(): Float64Array {
    const framed = [];
    let top = layout.ROOT;
    for (let level = 1; level <= this.int(layout.FRAME_COUNT); level++) {
      const frame = layout.STACK + level * layout.FRAME_SIZE;
      top = this.int(frame + layout.FRAME_NODE);
      if (!isInTree(top)) return new Float64Array(framed);
      framed.push(nodeId(top), this.float(frame + layout.FRAME_START));
    }
    const unframed = [];
    for (
      let node = this.int(layout.CURRENT);
      node > top && isInTree(node);
      node = this.int(node + layout.NODE_PARENT)
    ) {
      unframed.push(this.float(layout.NOW), nodeId(node));
    }
    return new Float64Array(framed.concat(unframed.reverse()));
  }
}

/** The others are for a pause or a rehearsal. */
function isInTree(address: number): boolean {
  return address >= layout.NODES && address < layout.REHEARSAL;
}

export function isLine(functionId: number): boolean {
  return functionId >= layout.LINE_FUNCTION && functionId <= layout.LINE_FUNCTION + layout.MAX_LINE;
}

function nodeId(address: number): number {
  return isInTree(address) ? (address - layout.NODES) / layout.NODE_SIZE : -1;
}

function nodeAddress(node: number): number {
  return layout.NODES + node * layout.NODE_SIZE;
}
