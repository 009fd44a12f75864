// Imported straight from the recorder's instance, so a call goes from wasm to wasm.

export declare function enter(functionId: i32): void;
export declare function resume(functionId: i32): void;
export declare function leave(functionId: i32): void;
export declare function enterLine(functionId: i32, line: i32): void;
export declare function resumeLine(functionId: i32, line: i32): void;
export declare function repeatLine(functionId: i32): void;
export declare function endLine(): void;
export declare function isSampled(size: u32): bool;
export declare function functionWithoutLine(): i32;
export declare function noteAllocation(key: i32, size: u32, line: i32): void;
export declare function noteFree(key: i32): void;
export declare function lookup(key: i32): i32;
export declare function unbind(key: i32): void;
export declare function enterKey(key: i32): i32;
export declare function resumeKey(key: i32): i32;
export declare function leaveKey(key: i32): i32;
