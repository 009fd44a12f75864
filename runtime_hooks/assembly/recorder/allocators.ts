// What the wrappers around a module's allocator call: see collector/capture/instrument/heap_probes.py.
// A heap is known by its key salt.
import { isSampled, noteAllocation, noteFree, noteUnfollowed } from "./heap";

const NO_HEAP = -1;

// The heap whose allocator is running. What that allocates for itself is part of the outer block.
let allocating: i32 = NO_HEAP;

/** Pass the result to `endAllocating`. */
export function beginAllocating(heap: i32): i32 {
  const outer = allocating;
  allocating = heap;
  return outer;
}

/** `block` is 0 if it failed, and `resized` is 0 unless it was to take another block's place. */
export function endAllocating(
  outer: i32,
  heap: i32,
  isFollowed: bool,
  resized: i32,
  block: i32,
  size: u32,
): void {
  allocating = outer;
  if (resized && (block || !size)) noteFree(resized ^ heap);
  if (outer === heap || !block || !isSampled(size)) return;
  if (isFollowed) noteAllocation(block ^ heap, size, 0);
  else noteUnfollowed(size, 0);
}

export function freeBlock(heap: i32, block: i32): void {
  if (block) noteFree(block ^ heap);
}

/** After a trap, which no wrapper can catch. */
export function abandonAllocators(): void {
  allocating = NO_HEAP;
}
