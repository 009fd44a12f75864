// Imported straight from the instances of the recorder and of tally.ts, so a call goes from wasm to wasm.

export declare function leave(functionId: i32): void;
export declare function beginProbe(): void;
export declare function endProbe(): void;
export declare function enterEarly(functionId: i32): i32;
export declare function enterLate(functionId: i32): i32;
export declare function resumeLate(functionId: i32): i32;
export declare function restore(functionId: i32, hasMoved: bool): void;
export declare function leaveLate(functionId: i32): void;
export declare function lookup(key: i32): i32;
export declare function isSampled(size: u32): bool;
export declare function noteUnfollowed(size: u32, typeId: i32): void;

export declare function runningNodeOf(functionId: i32, skipped: i32): i32;
export declare function tally(parent: i32, functionId: i32, calls: i64): i32;
export declare function descend(functionId: i32): void;
