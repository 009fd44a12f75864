// Messages that the collector has not yet saved, within a fixed amount of memory.
// Under pressure the timeline goes first, then the boundaries between slices. Counts never do.
import type { Numbered, Slice } from "../protocol";
import { columnsOf } from "../recorder/memory";
import { describeWarning } from "../warnings";

export const BACKLOG_BYTES = 12 << 20;
const NO_SPANS = new Uint8Array(0);
const MESSAGE_OVERHEAD = 200;
const RUNNING_TOTALS = new Set(["dropped", "costs", "busy"]);
const DISPENSABLE = new Set(["event", "source", "python-source"]);
// Each of those types may pass the limit by this part of it. In WebKit nothing leaves while the page is busy,
// so a long task's slices would otherwise crowd out the click that is reported after it.
const RESERVE_SHARE = 1 / 8;

type NumberedSlice = Slice & { seq: number };

export class Backlog {
  private sent: Numbered[] = [];
  private waiting: Numbered[] = [];
  private sentBytes = 0;
  private waitingBytes = 0;
  private readonly reserveUsed = new Map<string, number>();
  private mergeAbove: number;
  private droppedEvents = 0;
  private hasDroppedSamples = false;

  constructor(private readonly limit = BACKLOG_BYTES) {
    this.mergeAbove = 2 * limit;
  }

  get isWaiting(): boolean {
    return this.waiting.length > 0;
  }

  add(message: Numbered): void {
    if (this.waitingBytes > this.limit) {
      if (message.type === "slice") message.spans = NO_SPANS;
      if (message.type === "samples") {
        this.dropSamples(message.seq);
        return;
      }
      if (DISPENSABLE.has(message.type) && !this.takeFromReserve(message)) {
        this.drop(message.seq);
        return;
      }
    }
    this.waiting.push(message);
    this.waitingBytes += sizeOf(message);
    if (this.waitingBytes > this.mergeAbove) this.mergeWaitingSlices();
  }

  /** Hand messages to `send` for as long as it returns true and the collector keeps saving. */
  drain(send: (message: Numbered) => boolean): void {
    let count = 0;
    for (const message of this.waiting) {
      if (this.sentBytes > this.limit || !send(message)) break;
      count++;
      this.waitingBytes -= sizeOf(message);
      // Spans are too bulky to keep for a second try. The collector notices the gap.
      if (message.type === "slice") message.spans = NO_SPANS;
      this.sent.push(message);
      this.sentBytes += sizeOf(message);
    }
    this.waiting.splice(0, count);
    if (!this.isWaiting) this.reserveUsed.clear();
  }

  forgetUpTo(seq: number): void {
    this.sent = this.sent.filter((message) => message.seq > seq);
    this.sentBytes = totalSize(this.sent);
  }

  /** After a reconnection: what followed `received` never arrived, so it waits again. */
  rewindTo(received: number): void {
    this.waiting = this.sent.filter((message) => message.seq > received).concat(this.waiting);
    this.sent = this.sent.filter((message) => message.seq <= received);
    this.waitingBytes = totalSize(this.waiting);
    this.sentBytes = totalSize(this.sent);
  }

  /** False if the message does not fit. */
  private takeFromReserve(message: Numbered): boolean {
    const used = (this.reserveUsed.get(message.type) ?? 0) + sizeOf(message);
    if (used > RESERVE_SHARE * this.limit) return false;
    this.reserveUsed.set(message.type, used);
    return true;
  }

  /** The count is a running total, so only its latest value needs to wait. */
  private drop(seq: number): void {
    if (this.waiting.at(-1)?.type === "dropped") this.waiting.pop();
    else this.waitingBytes += MESSAGE_OVERHEAD;
    this.waiting.push({ type: "dropped", count: ++this.droppedEvents, seq });
  }

  private dropSamples(seq: number): void {
    if (this.hasDroppedSamples) return;
    this.hasDroppedSamples = true;
    this.waitingBytes += MESSAGE_OVERHEAD;
    this.waiting.push({ type: "warning", ...describeWarning("samples-lost"), fields: "{}", seq });
  }

  private mergeWaitingSlices(): void {
    const merged = mergeSlices(this.waiting.filter((message) => message.type === "slice"));
    const latest = new Map(this.waiting.map((message) => [message.type, message]));
    this.waiting = this.waiting.flatMap((message): Numbered[] => {
      if (message.type === "slice") return message.seq === merged?.seq ? [merged] : [];
      return RUNNING_TOTALS.has(message.type) && message !== latest.get(message.type) ? [] : [message];
    });
    this.waitingBytes = totalSize(this.waiting);
    this.mergeAbove = Math.max(2 * this.limit, this.waitingBytes + this.limit);
  }
}

function mergeSlices(slices: NumberedSlice[]): NumberedSlice | undefined {
  const [first, last] = [slices[0], slices.at(-1)];
  if (!first || !last || first === last) return first;
  const columns = columnsOf(last);
  const nodeCount = last.firstNode + last.nodes.length / 2;
  const nodes = new Int32Array(2 * (nodeCount - first.firstNode));
  const taken = new Uint8Array(nodeCount);
  const rows = slices.reduce((sum, slice) => sum + slice.counters.length / columns, 0);
  const counters = new Float64Array(columns * Math.min(nodeCount, rows));
  let filled = 0;
  for (const slice of slices.toReversed()) {
    nodes.set(slice.nodes, 2 * (slice.firstNode - first.firstNode));
    for (let row = 0; row < slice.counters.length; row += columns) {
      const node = slice.counters[row] ?? 0;
      if (taken[node]) continue;
      taken[node] = 1;
      counters.set(slice.counters.subarray(row, row + columns), filled);
      filled += columns;
    }
  }
  const { start, firstNode } = first;
  return { ...last, start, firstNode, nodes, counters: counters.slice(0, filled), merged: true };
}

function totalSize(messages: Numbered[]): number {
  return messages.reduce((sum, message) => sum + sizeOf(message), 0);
}

function sizeOf(message: Numbered): number {
  if (message.type === "functions") return MESSAGE_OVERHEAD * message.list.length;
  if (message.type === "source" || message.type === "attachment")
    return MESSAGE_OVERHEAD + message.text.length;
  if (message.type === "python-source") return MESSAGE_OVERHEAD + message.bytes.length;
  if (message.type === "samples") return MESSAGE_OVERHEAD + message.event.length;
  if (message.type === "event") return MESSAGE_OVERHEAD + message.name.length + (message.detail?.length ?? 0);
  if (message.type !== "slice") return MESSAGE_OVERHEAD;
  const { nodes, counters, spans, stack } = message;
  return MESSAGE_OVERHEAD + nodes.byteLength + counters.byteLength + spans.byteLength + stack.byteLength;
}
