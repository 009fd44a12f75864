// Supplied by the adapter.

/** See collector/runtimes/patch.py. */
declare let hook: i32;
declare function hooked(frame: i32, injected: i32): i32;
export declare const keySalt: i32;
/** Names the frame's code, and binds its key. */
export declare function identify(frame: i32): i32;

export function original(frame: i32, injected: i32): i32 {
  hook = -hook;
  return hooked(frame, injected);
}
