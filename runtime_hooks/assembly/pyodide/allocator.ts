// Stands in for the allocator of one of CPython's domains. This module's memory is Pyodide's.
import { lineAt } from "./line_cache";
import { functionWithoutLine, isSampled, lookup, noteAllocation, noteFree } from "./recorder";

declare function nextMalloc(context: i32, size: u32): i32;
declare function nextCalloc(context: i32, count: u32, size: u32): i32;
declare function nextRealloc(context: i32, block: i32, size: u32): i32;
declare function nextFree(context: i32, block: i32): void;
/** 0 while the thread has let go of the GIL. */
declare function threadState(): i32;
declare function offsetInFrame(frame: i32): i32;
declare const keySalt: i32;
/** Where a thread's state has its running frame or, in Python 3.12, a pointer to where that is. */
declare const frameOffset: i32;
declare const isFrameIndirect: bool;
/** Two words that all domains share. The first is not 0 while one calls another, the second the last block. */
declare const shared: i32;

// An interpreter's frame begins with its code, which has tags in the low bits, and the frame before.
const FRAME_BEFORE = 4;
const TAG_BITS = 3;
const MOST_FRAMES = 256;

/** In the running function, which may have called excluded ones. 0 if the recorder knows it already. */
export function runningLine(): i32 {
  const functionId = functionWithoutLine();
  const thread = functionId ? threadState() : 0;
  let frame = thread ? load<i32>(thread + frameOffset) : 0;
  if (frame && isFrameIndirect) frame = load<i32>(frame);
  for (let level = 0; frame && level < MOST_FRAMES; level++) {
    const code = load<i32>(frame) & ~TAG_BITS;
    if (lookup(code ^ keySalt) === functionId) return lineAt(code, offsetInFrame(frame));
    frame = load<i32>(frame, FRAME_BEFORE);
  }
  return 0;
}

function begin(): i32 {
  const wasInside = load<i32>(shared);
  store<i32>(shared, 1);
  return wasInside;
}

function end(wasInside: i32, block: i32, size: u32): i32 {
  if (wasInside) return block;
  store<i32>(shared, 0);
  store<i32>(shared, block, 4);
  if (block && isSampled(size)) noteAllocation(block ^ keySalt, size, runningLine());
  return block;
}

export function malloc(context: i32, size: u32): i32 {
  const wasInside = begin();
  return end(wasInside, nextMalloc(context, size), size);
}

export function calloc(context: i32, count: u32, size: u32): i32 {
  const wasInside = begin();
  return end(wasInside, nextCalloc(context, count, size), count * size);
}

export function realloc(context: i32, old: i32, size: u32): i32 {
  const wasInside = begin();
  const block = nextRealloc(context, old, size);
  if (block && old) noteFree(old ^ keySalt);
  return end(wasInside, block, size);
}

export function free(context: i32, block: i32): void {
  noteFree(block ^ keySalt);
  nextFree(context, block);
}

/** For a block that an extension reports. It may have taken it from Python just before. */
export function track(block: i32, size: u32): void {
  if (block !== load<i32>(shared, 4)) end(0, block, size);
  store<i32>(shared, 0, 4);
}

export function untrack(block: i32): void {
  noteFree(block ^ keySalt);
}
