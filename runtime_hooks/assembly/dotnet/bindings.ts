// What the recorder's map holds for a method. Shared by the callbacks and the adapter.
// A positive value is a function id, shifted left to make room for one of the roles below.

/** It has no probes. */
export const EXCLUDED = -1;
/** It has probes, which do nothing, because the rules changed after it was prepared. */
export const MUTED = -2;
/** It has probes, and gets a function id when it first runs. */
export const UNNAMED = -3;

export const ROLE_BITS = 2;
export const CALL = 0;
/** An iterator's MoveNext. */
export const RESUME = 1;
/** An async method's stub. It has no frame; it makes the next STEP count as a call. */
export const START = 2;
/** An async method's MoveNext. */
export const STEP = 3;

/** Bits 2 to 6 of this word of a MonoMethod are not 0 if the runtime generated the method. */
export const METHOD_BITS = 20;
export const WRAPPER_MASK = 0x7c;
