// Imported straight from the recorder's instance, so a call goes from wasm to wasm.

export declare function enter(functionId: i32): void;
export declare function resume(functionId: i32): void;
export declare function leave(functionId: i32): void;
export declare function lookup(key: i32): i32;
