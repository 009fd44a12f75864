// What a key is bound to if it has no function id. Both AssemblyScript and TypeScript import this file.

export const EXCLUDED = -1;
// A code object has a second key, this far into it. That is bound to the function's id while its lines are
// recorded, with EVERY_HIT set if they are for `--lines`.
export const LINES_KEY = 4;
export const EVERY_HIT = 1 << 30;
// It has no frame, but its calls raise events as those of a recorded function do.
export const REHEARSAL_LOOP = -2;
// For the second key: its lines are no longer recorded, but still raise events.
export const LINES_ENDED = -3;
export const LINE_CACHE_BYTES = 1 << 15;
