// The recorder's memory, in bytes. Both AssemblyScript and TypeScript import this file.
// Times are f64 whole microseconds on the thread's `performance.now()` clock.

export const MAX_CONTEXTS = 1 << 19;
// Past MAX_CONTEXTS, each function still gets one node from this reserve.
export const MAX_NODES = MAX_CONTEXTS + (1 << 18);
export const MAX_DEPTH = (1 << 16) - 1;
export const MAX_SPANS = 1 << 16;
export const BUCKET_BITS = 19;
export const KEY_BITS = 19;
export const RECENT_BITS = 12;

// The function id of the node that holds what was folded.
export const FOLDED_FUNCTION = 0;

// Written by the ticker, on a cache line of their own.
export const TICKED_TIME = 64; // f64, or ASLEEP
export const TICKING_TIME = 72; // f64: how long it has ticked in all
export const STALLED_TIME = 80; // f64: how much of that it spent descheduled
export const LONGEST_STALL = 88; // f64
export const ASLEEP = 0;

// Written by the recorder.
export const HEARTBEAT = 128; // i32: grows while the recorder wants ticks
export const NOW = 192; // f64: the time up to which the tree has been charged
export const SLICE_START = 200; // f64
export const SPANS_BEFORE = 208; // f64: spans in all earlier slices
export const REPAIRED = 216; // f64
export const TOO_DEEP = 224; // f64: calls made beyond MAX_DEPTH
export const DEPTH = 232; // i32
export const NODE_COUNT = 236; // i32
export const NODES_BEFORE = 240; // i32: nodes in all earlier slices
export const DIRTY_COUNT = 244; // i32
export const SPAN_COUNT = 248; // i32

// A node. Links are addresses, and counters only ever grow.
export const NODE_FUNCTION = 0; // i32
export const NODE_CALLS = 8; // f64
export const NODE_RESUMES = 16; // f64
export const NODE_SELF = 24; // f64
export const NODE_DIRTY = 32; // i32: changed in this slice
export const NODE_ID = 36; // i32
export const NODE_PARENT = 40; // i32
export const NODE_NEXT_IN_BUCKET = 44; // i32
export const NODE_SIZE = 48;

// A frame of the shadow stack. Frame 0 holds ROOT, so frame DEPTH is always the top.
export const FRAME_NODE = 0; // i32
export const FRAME_FUNCTION = 4; // i32
export const FRAME_START = 8; // f64
export const FRAME_SIZE = 16;

// An entry of the table of recent calls.
export const RECENT_PARENT = 0; // i32
export const RECENT_FUNCTION = 4; // i32
export const RECENT_NODE = 8; // i32
export const RECENT_SIZE = 16;

// A span: u32 node id, u32 end counted from SLICE_START, u64 (duration << 16 | depth).
export const SPAN_SIZE = 16;
// A key map entry: i32 key (0 if free), i32 value.
export const KEY_SIZE = 8;

// Two nodes outside the tree: the parent of the roots, and the node of every frame while paused.
export const ROOT = 256;
export const NOWHERE = ROOT + NODE_SIZE;
export const STACK = 1024;
export const RECENT = STACK + (MAX_DEPTH + 1) * FRAME_SIZE;
export const SPANS = RECENT + (RECENT_SIZE << RECENT_BITS);
export const KEYS = SPANS + MAX_SPANS * SPAN_SIZE;
export const BUCKETS = KEYS + (1 << KEY_BITS) * KEY_SIZE;
export const DIRTY = BUCKETS + (1 << BUCKET_BITS) * 4;
export const NODES = DIRTY + MAX_NODES * 4;
export const MEMORY_PAGES = ((NODES + MAX_NODES * NODE_SIZE) >> 16) + 1;
