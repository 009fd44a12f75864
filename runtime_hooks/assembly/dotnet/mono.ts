// What the adapter supplies. Its functions are JavaScript, except `stackPointer`, so they are for rare events.

/** Both bind the method and return what they bound. */
export declare function select(method: i32): i32;
export declare function identify(method: i32): i32;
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
/** A block of the runtime's memory for the list of running frames. */
export declare const framesStart: i32;
export declare const framesEnd: i32;
