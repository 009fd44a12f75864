// Imported straight from the recorder's instance, so a call goes from wasm to wasm.

export declare function enter(functionId: i32): void;
export declare function resume(functionId: i32): void;
export declare function leave(functionId: i32): void;
export declare function lookup(key: i32): i32;
export declare function unbind(key: i32): void;
export declare function enterKey(key: i32): i32;
export declare function resumeKey(key: i32): i32;
export declare function leaveKey(key: i32): i32;
