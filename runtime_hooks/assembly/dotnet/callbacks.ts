// Mono profiler callbacks. This module's memory is the .NET runtime's.
import { CALL, EXCLUDED, METHOD_BITS, ROLE_BITS, START, STEP, UNNAMED, WRAPPER_MASK } from "./bindings";
import {
  collecting,
  framesEnd,
  framesStart,
  handlerFrameSlot,
  identify,
  keySalt,
  probedFlags,
  select,
  stackPointer,
  thrown,
  unprobedFlags,
  unwound,
} from "./mono";
import { enter, leave, lookup, resume } from "./recorder";

const ROLE_MASK = (1 << ROLE_BITS) - 1;
const CONTEXT_FRAME = 20;
// An entry in the list of running frames: the interpreter frame's address, then the function id.
const ENTRY_FUNCTION = 4;
const ENTRY_SIZE = 8;

// The async functions that are about to take their first step, the latest in the low half. A static
// constructor can start another between a stub and its first step.
let starting: u64 = 0;
let framesUsed: i32 = 0;

function bindingOf(method: i32): i32 {
  const known = lookup(method ^ keySalt);
  if (known) return known;
  // A wrapper is never bound: it can be freed, and its address given to another method.
  return load<i32>(method, METHOD_BITS) & WRAPPER_MASK ? EXCLUDED : select(method);
}

function namedBindingOf(method: i32): i32 {
  const binding = bindingOf(method);
  return binding === UNNAMED ? identify(method) : binding;
}

// The function whose frame stands for this method, or 0.
function framedFunctionOf(method: i32): i32 {
  const binding = namedBindingOf(method);
  return binding > 0 && (binding & ROLE_MASK) !== START ? binding >> ROLE_BITS : 0;
}

// Returns the function that got a frame, or 0.
function begin(method: i32): i32 {
  const binding = namedBindingOf(method);
  if (binding < 0) return 0;
  const functionId = binding >> ROLE_BITS;
  const role = binding & ROLE_MASK;
  if (role === CALL) {
    enter(functionId);
  } else if (role === START) {
    starting = (starting << 32) | u64(functionId);
    return 0;
  } else if (role === STEP && i32(starting) === functionId) {
    starting >>= 32;
    enter(functionId);
  } else {
    resume(functionId);
  }
  return functionId;
}

export function filter(_profiler: i32, method: i32): i32 {
  return bindingOf(method) === EXCLUDED ? unprobedFlags : probedFlags;
}

export function onThrow(_profiler: i32, exception: i32): void {
  thrown(exception);
}

export function onCollection(_profiler: i32, phase: i32, generation: i32, _isSerial: i32): void {
  collecting(phase, generation);
}

// For a runtime that reports each frame that an exception unwinds.

export function onEnter(_profiler: i32, method: i32, _context: i32): void {
  begin(method);
}

export function onLeave(_profiler: i32, method: i32, _context: i32): void {
  const functionId = framedFunctionOf(method);
  if (functionId) leave(functionId);
}

export function onUnwind(_profiler: i32, method: i32, _exception: i32): void {
  const functionId = framedFunctionOf(method);
  if (functionId) unwound(functionId);
}

// For a runtime that reports only the frame that handles it. Deeper frames have lower addresses.

export function onEnterTracked(_profiler: i32, method: i32, context: i32): void {
  const functionId = begin(method);
  if (!functionId) return;
  const entry = framesStart + framesUsed;
  framesUsed += ENTRY_SIZE;
  if (entry >= framesEnd) return;
  store<i32>(entry, context ? load<i32>(context, CONTEXT_FRAME) : -1);
  store<i32>(entry, functionId, ENTRY_FUNCTION);
}

export function onLeaveTracked(_profiler: i32, method: i32, _context: i32): void {
  const functionId = framedFunctionOf(method);
  if (!functionId) return;
  framesUsed = max<i32>(framesUsed - ENTRY_SIZE, 0);
  leave(functionId);
}

export function onHandler(_profiler: i32, _method: i32, _exception: i32): void {
  const handler = load<u32>(stackPointer() + handlerFrameSlot);
  for (; framesUsed; framesUsed -= ENTRY_SIZE) {
    const entry = framesStart + framesUsed - ENTRY_SIZE;
    if (entry >= framesEnd || load<u32>(entry) >= handler) return;
    unwound(load<i32>(entry, ENTRY_FUNCTION));
  }
}
