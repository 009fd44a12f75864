// Stands in for `mp_execute_bytecode`. That returns even when its function raises, so every enter has its leave.
import { identify, keySalt, original } from "./interpreter";
import * as layout from "./layout";
import { enter, leave, lookup, resume } from "./recorder";

// How far into a frame its stack pointer points before the first instruction, and never after a yield.
let emptyStack: i32 = 0;
let topLevelName: i32 = 0;

export function learn(emptyStackOffset: i32, topLevelNameId: i32): void {
  emptyStack = emptyStackOffset;
  topLevelName = topLevelNameId;
}

export function execute(frame: i32, injected: i32): i32 {
  const callable = load<i32>(frame, layout.FRAME_FUNCTION);
  const bytecode = load<i32>(callable, layout.FUNCTION_BYTECODE);
  let functionId = lookup((bytecode << layout.KEY_SHIFT) ^ keySalt);
  // New code may lie where freed code did. It always arrives by running its top level.
  if (!functionId || (isStart(frame) && nameOf(callable, bytecode) === topLevelName))
    functionId = identify(frame);
  if (functionId > 0) {
    if (isStart(frame)) enter(functionId);
    else resume(functionId);
  }
  const outcome = original(frame, injected);
  if (functionId > 0) leave(functionId);
  return outcome;
}

function isStart(frame: i32): bool {
  return load<i32>(frame, layout.FRAME_STACK_TOP) - frame === emptyStack;
}

// The name's index follows the signature and the prelude's size.
function nameOf(callable: i32, bytecode: i32): i32 {
  let at = bytecode;
  while (load<i8>(at++) < 0);
  while (load<i8>(at++) < 0);
  let index = 0;
  do index = (index << 7) | (load<u8>(at) & 0x7f);
  while (load<i8>(at++) < 0);
  const names = load<i32>(load<i32>(callable, layout.FUNCTION_CONTEXT), layout.CONTEXT_NAMES);
  return load<u16>(names + 2 * index);
}
