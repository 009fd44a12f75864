// Stands in for the two exports by which NumPy tells `tracemalloc` of its buffers. See trigger.ts.

declare function tracked(block: i32, size: i32): void;
declare function untracked(block: i32): void;
declare function originalTrack(domain: i32, block: i32, size: i32): i32;
declare function originalUntrack(domain: i32, block: i32): i32;

const PYTHON_DOMAIN = 0;

export function track(domain: i32, block: i32, size: i32): i32 {
  tracked(block, size);
  return originalTrack(domain, block, size);
}

export function untrack(domain: i32, block: i32): i32 {
  // NumPy takes a block of Python's out of Python's domain to put it in its own, and that frees nothing.
  if (domain !== PYTHON_DOMAIN) untracked(block);
  return originalUntrack(domain, block);
}
