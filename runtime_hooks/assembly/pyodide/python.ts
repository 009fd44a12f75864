// Imported from JavaScript. The two `identify` functions are the slow path, taken on first sight.

export declare function identifyCode(code: i32, key: i32): i32;
export declare function identifyBuiltin(callable: i32, key: i32): i32;
/** See `Delegators` in adapters/pyodide/frames.ts. */
export declare function enterDelegators(code: i32): i32;
export declare function leaveDelegators(): i32;
/** The lines' budget is used up. Gives how many more hits it allows. */
export declare function reviewLines(): i32;
export declare function silenceLines(code: i32): void;
export declare function integerOf(object: i32): i32;
export declare function callHook(hook: i32, args: i32, count: i32): void;
export declare function callHost(args: i32, count: i32): i32;

export declare const none: i32;
export declare const disable: i32;
export declare const builtinFunctionType: i32;
export declare const builtinMethodType: i32;
export declare const methodDescriptorType: i32;
export declare const boundMethodType: i32;
/** Mixed into each key, to tell apart the addresses of two interpreters on one thread. */
export declare const keySalt: i32;
