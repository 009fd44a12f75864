// Supplied by the adapter, and exported again: only a wasm function can be put in the runtime's table.

export declare function onInline(state: i32, method: i32, header: i32, error: i32): i32;
export declare function onTranslate(state: i32, method: i32, header: i32, context: i32, error: i32): i32;
export declare function onPrepare(method: i32): i32;
