// What a key is bound to if it has no function id. Both AssemblyScript and TypeScript import this file.

export const EXCLUDED = -1;
// It has no frame, but its calls raise events as those of a recorded function do.
export const REHEARSAL_LOOP = -2;
