// The recorder's memory, in bytes. Both AssemblyScript and TypeScript import this file.
// collector/capture/instrument/recorder_layout.py has the part that probes written in line use.
// Times are f64 whole microseconds on the thread's `performance.now()` clock.

export const MAX_CONTEXTS = 1 << 19;
// Past MAX_CONTEXTS, each function still gets one node from this reserve.
export const MAX_NODES = MAX_CONTEXTS + (1 << 18);
export const MAX_DEPTH = (1 << 16) - 1;
// For the call paths of a pause. Fewer than MAX_DEPTH, so that none of them is too deep.
export const MAX_UNCOUNTED = 60_000;
export const MAX_SPANS = 1 << 16;
export const BUCKET_BITS = 19;
export const KEY_BITS = 19;
export const RECENT_BITS = 16;
// Once in so many calls of a node, a probe takes the slow path, which checks on the ticker.
export const CHECK_EVERY = 4096;

// The function id of the node that holds what was folded.
export const FOLDED_FUNCTION = 0;
// A node can also stand for a line of its parent's function. Its id is this plus the line's number.
export const LINE_FUNCTION = 1 << 25;
export const MAX_LINE = (1 << 24) - 1;
// With so many nodes, those that are left are kept for calls.
export const MAX_NODES_WITH_LINES = MAX_CONTEXTS - (1 << 17);
// The root that is charged with memory while no recorded function runs.
export const OUTSIDE_FUNCTION = LINE_FUNCTION - 1;
// From here up are the ids that the collector writes into modules. The shim counts its own from 1.
export const FIRST_FIXED_FUNCTION = 1 << 26;
// The first of the ids for what a rehearsal calls.
export const REHEARSED_FUNCTION = FIRST_FIXED_FUNCTION - 64;

// Written by the ticker, on a cache line of their own.
export const TICKED_TIME = 64; // f64, or ASLEEP
export const TICKING_TIME = 72; // f64: how long it has ticked in all
export const STALLED_TIME = 80; // f64: how much of that it spent descheduled
export const LONGEST_STALL = 88; // f64
export const ASLEEP = 0;

// Written by both. A child's address is above its parent's, so one comparison tells a probe whether it
// may be fast: only if the caller's node is above this. It is just below the top frame's node, or ALERT
// when the clock has moved or must be read.
export const LIMIT = 128; // i32
export const ALERT = 0x40000000;
// i32: CHECK_EVERY - 1, but the ticker clears it with each alert. A probe masks its count with it,
// and so sees a tick that came after it had looked at LIMIT.
export const COUNT_MASK = 132;
export const HEARTBEAT = 136; // i32: grows while the recorder wants ticks

// Written by the recorder.
export const CURRENT = 192; // i32: the node that is running. Its calls above the top frame began at NOW.
export const FRAME_COUNT = 196; // i32
export const NOW = 200; // f64: the time up to which the tree has been charged
export const SLICE_START = 208; // f64
export const SPANS_BEFORE = 216; // f64: spans in all earlier slices
export const REPAIRED = 224; // f64
export const TOO_DEEP = 232; // f64: calls made beyond MAX_DEPTH
export const OWN_TIME = 240; // f64: what the profiler has spent on this thread, apart from fast probes
export const NODE_COUNT = 248; // i32
export const NODES_BEFORE = 252; // i32: nodes in all earlier slices
export const DIRTY_COUNT = 256; // i32
export const SPAN_COUNT = 260; // i32
export const ABSENCES = 264; // i32: not 0 while the thread is parked or does the profiler's own work
export const TRACKS_HEAP = 268; // i32: 1 if the memory goes on to HEAP_END
export const PARKED = 300; // i32: 1 while it is in an atomic wait
export const WAS_IN_PROBE = 304; // i32: not 0 if the probe that has gone slow had passed LIMIT

// A node. Links are addresses, and counters only ever grow.
export const NODE_FUNCTION = 0; // i32
export const NODE_DIRTY = 4; // u16: changed in this slice
export const NODE_DEPTH = 6; // u16
export const NODE_CALLS = 8; // i64
export const NODE_RESUMES = 16; // i64
export const NODE_SELF = 24; // i64
export const NODE_CLOCK_READS = 32; // i64: by the probes that ended a stretch of its own time
export const NODE_PARENT = 40; // i32
export const NODE_NEXT_IN_BUCKET = 44; // i32
export const NODE_SIZE = 48;

// More counters of a node, all i64. They lie apart, so that they take no memory until they are used.
export const HEAP_ALLOCATIONS = 0;
export const HEAP_ALLOCATED = 8;
export const HEAP_FREED = 16; // Of what this node allocated, whoever freed it
export const HEAP_ESTIMATED = 24; // The part of HEAP_ALLOCATED that sampled blocks stand for
export const HEAP_PROXIES = 32;
export const HEAP_FREED_PROXIES = 40;
export const HEAP_COUNTERS_SIZE = 48;

// A live block of the app's heap.
export const BLOCK_KEY = 0; // i32
export const BLOCK_NEXT = 4; // i32: in its bucket, or among the unused
export const BLOCK_NODE = 8; // i32
export const BLOCK_BYTES = 12; // u32: those that it stands for
export const BLOCK_SIZE = 16;
export const MAX_BLOCKS = 1 << 20;
export const BLOCK_BUCKET_BITS = 20;

// A frame of the shadow stack. Frame 0 holds ROOT, so frame FRAME_COUNT is always the top.
export const FRAME_NODE = 0; // i32
export const FRAME_FUNCTION = 4; // i32
export const FRAME_START = 8; // f64
export const FRAME_SIZE = 16;

// An entry of the table of recent calls.
export const RECENT_PARENT = 0; // i32
export const RECENT_FUNCTION = 4; // i32
export const RECENT_CALLS = 8; // i32: those that are not yet in the node, fewer than CHECK_EVERY
export const RECENT_NODE = 12; // i32
export const RECENT_SIZE = 16;
export const RECENT_MULTIPLIER = 0x61c88647;

// A span: u32 node id, u32 end counted from SLICE_START, u64 (duration << 16 | depth).
export const SPAN_SIZE = 16;
// A key map entry: i32 key (0 if free), i32 value.
export const KEY_SIZE = 8;

// Two nodes outside the tree: the parent of the roots, and the same while paused.
export const ROOT = 512;
export const NOWHERE = ROOT + NODE_SIZE;
export const RECENT = 1024;
export const STACK = RECENT + (RECENT_SIZE << RECENT_BITS);
export const SPANS = STACK + (MAX_DEPTH + 1) * FRAME_SIZE;
export const KEYS = SPANS + MAX_SPANS * SPAN_SIZE;
export const BUCKETS = KEYS + (1 << KEY_BITS) * KEY_SIZE;
export const DIRTY = BUCKETS + (1 << BUCKET_BITS) * 4;
// The nodes of a pause, which are never sent. They lie below the tree's, so that a probe in line which
// remembers one goes slow once counting has begun.
export const UNCOUNTED = DIRTY + MAX_NODES * 4;
export const NODES = UNCOUNTED + MAX_UNCOUNTED * NODE_SIZE;
// The nodes of a rehearsal, which are in no tree. The first is the caller of the others.
export const REHEARSAL = NODES + MAX_NODES * NODE_SIZE;
export const REHEARSAL_END = REHEARSAL + 64 * NODE_SIZE;
// For each node an i64: the bytes by which it made wasm memories grow.
export const GROWN = REHEARSAL_END;
// For each node, and those of a rehearsal, an i64: the part of NODE_SELF that ticks found in a probe.
export const IN_PROBES = GROWN + MAX_NODES * 8;
export const HEAP_COUNTERS = IN_PROBES + ((REHEARSAL_END - NODES) / NODE_SIZE) * 8;
export const BLOCK_BUCKETS = HEAP_COUNTERS + MAX_NODES * HEAP_COUNTERS_SIZE;
export const BLOCKS = BLOCK_BUCKETS + (4 << BLOCK_BUCKET_BITS);
export const HEAP_END = BLOCKS + MAX_BLOCKS * BLOCK_SIZE;
export const MEMORY_PAGES = (HEAP_COUNTERS >> 16) + 1;
export const MEMORY_PAGES_WITH_HEAP = (HEAP_END >> 16) + 1;
