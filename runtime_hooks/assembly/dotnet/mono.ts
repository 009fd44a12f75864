// What the adapter supplies. Its functions are JavaScript, except `stackPointer`, so they are for rare events.

export declare function hasProbes(method: i32): bool;
export declare function findRecord(method: i32): i32;
export declare function identify(record: i32): void;
/** Gives a block of `size` bytes that starts with the `used` bytes of `block`. */
export declare function enlarge(block: i32, used: i32, size: i32): i32;
export declare function unwound(functionId: i32): void;
export declare function thrown(exception: i32): void;
export declare function collecting(phase: i32, generation: i32): void;
export declare function stackPointer(): i32;

export declare const keySalt: i32;
/** Mono's instrumentation flags for a method with probes, and for any other. */
export declare const probedFlags: i32;
export declare const unprobedFlags: i32;
/** See `handler_frame` in the collector's locator. */
export declare const handlerFrameSlot: i32;
/** See `raisers` in the collector's hooks. */
export declare const enterRaiser: i32;
export declare const cache: i32;
/** The address of a word in which inlined code keeps its site while it makes a call. */
export declare const callingSite: i32;
export declare const hasCompiledCode: bool;
