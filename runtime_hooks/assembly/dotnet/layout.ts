// What the callbacks keep in the .NET runtime's memory, in bytes. The adapter imports this file too.

// A record, for a method that has probes.
export const RECORD_METHOD = 0; // i32: Mono's method
export const RECORD_ROLE = 4; // i32
export const RECORD_FUNCTION = 8; // i32: 0 if its calls are not counted
export const RECORD_RUNNING = 12; // i32: how many of its calls have yet to return
export const RECORD_SITES = 16; // i32: the first of the sites in its code. A site comes after its parent.
export const RECORD_SETTLED = 20; // i32: the number of the settlement that last visited it
export const RECORD_NODE = 24; // i32: the node that its sites' counts wait to go under, or 0
export const RECORD_NEXT_WAITING = 28; // i32: 0 if it is not in the list of those whose counts may wait
export const RECORD_SIZE = 32;

// A site: one place where a method is inlined. The inlined code itself adds to the count.
export const SITE_CALLS = 0; // i64: those that are not yet in the tree
export const SITE_NEXT = 8; // i32
export const SITE_PARENT = 12; // i32: the site in whose code it lies, if any
export const SITE_RECORD = 16; // i32: of the inlined method
export const SITE_NODE = 20; // i32: its node in the settlement below
export const SITE_SETTLED = 24; // i32
export const SITE_SIZE = 32;

// An entry in the list of running calls.
export const CALL_RECORD = 0; // i32
export const CALL_SITE = 4; // i32: the site that made the call, if any
export const CALL_FRAME = 8; // i32: the interpreter's frame, where the runtime tells
export const CALL_SIZE = 12;

// A description of a type, for --memory.
export const TYPE_FUNCTION = 0; // i32: the frame that its objects are charged to
export const TYPE_FIXED_SIZE = 4; // u32
export const TYPE_LENGTH_AT = 8; // i32: where an array or a string has its length, or 0
export const TYPE_ELEMENT_SIZE = 12; // u32
export const TYPE_BOUNDS_SIZE = 16; // u32: what bounds add to an array that has them
export const TYPE_SIZE = 20;

// The records that were used last, by their method's address.
export const CACHE_SIZE = 4 << 14;

// The roles of a record.
export const CALL = 0;
/** An iterator's MoveNext. */
export const RESUME = 1;
/** An async method's stub. It has no frame; it makes the next STEP count as a call. */
export const START = 2;
/** An async method's MoveNext. */
export const STEP = 3;
/** Its probes do nothing: it is the compiler's plumbing, or the rules changed after it was prepared. */
export const MUTED = 4;
/** It gets a role and a function id when it next runs. */
export const UNNAMED = 5;

/** Bits 2 to 6 of this word of a MonoMethod are not 0 if the runtime generated the method. */
export const METHOD_BITS = 20;
export const WRAPPER_MASK = 0x7c;
