// Stands in for an export that takes one pointer, and tells JavaScript before each call.
// It is wasm because Emscripten's linker accepts nothing else, and JSPI cannot cross a JS frame.

declare function before(): void;
declare function original(argument: i32): i32;

export function wrapper(argument: i32): i32 {
  before();
  return original(argument);
}
