// What the recorder imports from JavaScript.

export declare function performanceNow(): f64;
export declare function wakeTicker(): void;
/** A slice has begun on an idle thread; it must be flushed even if no further probe runs. */
export declare function sliceBegan(): void;
/** Copy the slice out of memory. */
export declare function sendSlice(): void;
/** Inside this function's enter probe, measure what its probes cost. Gives the time until the next is due. */
export declare function rehearse(functionId: i32): f64;
