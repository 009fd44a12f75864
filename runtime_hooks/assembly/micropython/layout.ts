// Where MicroPython keeps things, from its py/bc.h and py/objfun.h. AssemblyScript and TypeScript both import this.

export const FRAME_FUNCTION = 0;
export const FRAME_STACK_TOP = 8;
export const FUNCTION_CONTEXT = 4;
export const FUNCTION_CHILDREN = 8;
export const FUNCTION_BYTECODE = 12;
export const CONTEXT_GLOBALS = 4;
export const CONTEXT_NAMES = 8;
// Frozen bytecode is not aligned, so this frees the bits that a key's salt uses.
export const KEY_SHIFT = 2;
