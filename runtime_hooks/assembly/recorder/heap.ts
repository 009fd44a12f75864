// Charges the app's memory to the running call. While allocations are dense, small blocks are sampled: one of
// `size` bytes is kept with the chance size / interval, and then stands for `interval` bytes.
import { realTime } from "./clock";
import {
  BLOCK_BUCKET_BITS,
  BLOCK_BUCKETS,
  BLOCK_BYTES,
  BLOCK_KEY,
  BLOCK_NEXT,
  BLOCK_NODE,
  BLOCK_SIZE,
  BLOCKS,
  CURRENT,
  GROWN,
  HEAP_ALLOCATED,
  HEAP_ALLOCATIONS,
  HEAP_COUNTERS,
  HEAP_COUNTERS_SIZE,
  HEAP_ESTIMATED,
  HEAP_FREED,
  LINE_FUNCTION,
  MAX_BLOCKS,
  MAX_LINE,
  NODE_CALLS,
  NODE_FUNCTION,
  NODE_PARENT,
  OUTSIDE_FUNCTION,
  ROOT,
} from "./layout";
import { hasRoomForLines } from "./lines";
import { isAbsent, isPaused, openSlice } from "./time";
import { addTo, childOf, isLine, numberOf } from "./tree";

// Intervals are powers of two.
const DENSE_INTERVAL: u32 = 1024;
const SAMPLES_PER_REVIEW = 1024;
// Every block is kept for as long as they come no faster than this, after a burst.
const MICROSECONDS_PER_SAMPLE: f64 = 3;
const BURST_SAMPLES: f64 = 8192;
const FIRST_SAMPLES: f64 = 32768;
// Neighbours share a bucket, so that freeing what was just allocated misses no cache.
const BUCKET_SHIFT = 6;

let interval: u32 = 1;
let random: u32 = 1;
let allowance: f64 = FIRST_SAMPLES;
let reviewedAt: f64 = 0;
let samples: i32 = 0;
let liveBlocks: i32 = 0;
let everUsedBlocks: i32 = 0;
let unusedBlock: i32 = 0;

/** If so, call `noteAllocation` next. */
export function isSampled(size: u32): bool {
  random ^= random << 13;
  random ^= random >> 17;
  random ^= random << 5;
  return ((random >> 8) & (interval - 1)) < size;
}

/** The running function, or 0 if that or its line needs no finding out. */
export function functionWithoutLine(): i32 {
  const functionId = load<i32>(load<i32>(CURRENT), NODE_FUNCTION);
  return isLine(functionId) || isAbsent() || isPaused() ? 0 : functionId;
}

/** The node to charge: the running call or, if it is not 0, this line of it. 0 if the app is not being recorded. */
export function ownerAt(line: i32): i32 {
  if (isAbsent() || isPaused()) return 0;
  openSlice();
  const node = load<i32>(CURRENT);
  if (node === ROOT) return childOf(ROOT, OUTSIDE_FUNCTION);
  const isOnLine = isLine(load<i32>(node, NODE_FUNCTION));
  if (line <= 0 || line > MAX_LINE || !hasRoomForLines()) return node;
  return childOf(isOnLine ? load<i32>(node, NODE_PARENT) : node, LINE_FUNCTION + line);
}

/** `key` is the block's address, mixed with something of its heap's if the thread has several. */
export function noteAllocation(key: i32, size: u32, line: i32): void {
  // Its freeing may have gone unseen.
  noteFree(key);
  const node = ownerAt(line);
  if (!node) return;
  const bytes = charge(node, size);
  if (liveBlocks < MAX_BLOCKS) remember(key, node, bytes);
}

/** For a block whose freeing cannot be seen, so it is never live. A `typeId` makes a child of the running call its owner. */
export function noteUnfollowed(size: u32, typeId: i32): void {
  const running = ownerAt(0);
  if (!running) return;
  const node = typeId ? childOf(running, typeId) : running;
  addToHeap(node, HEAP_FREED, charge(node, size));
}

/** Gives the bytes that the block stands for. */
function charge(node: i32, size: u32): u32 {
  const bytes = max<u32>(size, interval);
  addToHeap(node, HEAP_ALLOCATIONS, bytes === size ? 1 : (bytes + (size >> 1)) / size);
  addToHeap(node, HEAP_ALLOCATED, bytes);
  if (bytes !== size) addToHeap(node, HEAP_ESTIMATED, bytes);
  if (++samples === SAMPLES_PER_REVIEW) reviewSampling();
  return bytes;
}

export function noteFree(key: i32): void {
  let link = bucketOf(key);
  for (let block = load<i32>(link); block; block = load<i32>(link)) {
    if (load<i32>(block, BLOCK_KEY) === key) {
      forget(link, block);
      return;
    }
    link = block + BLOCK_NEXT;
  }
}

export function noteGrowth(bytes: f64): void {
  const node = ownerAt(0);
  if (node) addAt(node, GROWN + numberOf(node) * 8, i64(bytes));
}

/** `counter` is an offset among a node's heap counters. */
export function addToHeap(node: i32, counter: i32, amount: u32): void {
  addAt(node, HEAP_COUNTERS + numberOf(node) * HEAP_COUNTERS_SIZE + counter, i64(amount));
}

/** As `addToHeap`, for what has ended, perhaps while no recorded function runs. */
export function release(node: i32, counter: i32, amount: u32): void {
  openSlice();
  addToHeap(node, counter, amount);
}

/** Also when the thread rests. */
export function reviewSampling(): void {
  const now = realTime();
  const earned = (now - reviewedAt) / MICROSECONDS_PER_SAMPLE - f64(samples);
  allowance = max<f64>(0, min<f64>(max<f64>(BURST_SAMPLES, allowance), allowance + earned));
  reviewedAt = now;
  samples = 0;
  interval = max<u32>(allowance >= SAMPLES_PER_REVIEW ? 1 : DENSE_INTERVAL, intervalThatFits());
}

// Each part of the table stands for more bytes than the one before, so that all of it covers more than 4 GB.
function intervalThatFits(): u32 {
  const free = MAX_BLOCKS - liveBlocks;
  if (free > (3 * MAX_BLOCKS) >> 2) return 1;
  if (free > MAX_BLOCKS >> 1) return DENSE_INTERVAL;
  if (free > MAX_BLOCKS >> 2) return 4 * DENSE_INTERVAL;
  return free > MAX_BLOCKS >> 3 ? 16 * DENSE_INTERVAL : 256 * DENSE_INTERVAL;
}

function remember(key: i32, node: i32, bytes: u32): void {
  const block = unusedBlock ? unusedBlock : BLOCKS + everUsedBlocks++ * BLOCK_SIZE;
  unusedBlock = load<i32>(block, BLOCK_NEXT);
  store<i32>(block, key, BLOCK_KEY);
  store<i32>(block, node, BLOCK_NODE);
  store<u32>(block, bytes, BLOCK_BYTES);
  store<i32>(block, load<i32>(bucketOf(key)), BLOCK_NEXT);
  store<i32>(bucketOf(key), block);
  liveBlocks++;
}

function forget(link: i32, block: i32): void {
  store<i32>(link, load<i32>(block, BLOCK_NEXT));
  store<i32>(block, unusedBlock, BLOCK_NEXT);
  unusedBlock = block;
  liveBlocks--;
  release(load<i32>(block, BLOCK_NODE), HEAP_FREED, load<u32>(block, BLOCK_BYTES));
}

function bucketOf(key: i32): i32 {
  return BLOCK_BUCKETS + (((key >>> BUCKET_SHIFT) & ((1 << BLOCK_BUCKET_BITS) - 1)) << 2);
}

function addAt(node: i32, address: i32, amount: i64): void {
  store<i64>(address, load<i64>(address) + amount);
  addTo(node, NODE_CALLS, 0);
}
