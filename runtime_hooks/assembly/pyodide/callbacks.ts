// sys.monitoring callbacks. This module's memory is Pyodide's. Each callback is a vectorcall
// function, (self, args, count, keywords) -> object, whose first argument is the code object.
import { REHEARSED_FUNCTION } from "../recorder/layout";
import { forgetLines, goOnInLine } from "./lines";
import {
  boundMethodType,
  builtinFunctionType,
  builtinMethodType,
  callHook,
  callHost,
  disable,
  enterDelegators,
  identifyBuiltin,
  identifyCode,
  keySalt,
  leaveDelegators,
  methodDescriptorType,
  none,
} from "./python";
import { enter, enterKey, leave, leaveKey, lookup, resume, resumeKey, unbind } from "./recorder";
import { EXCLUDED, REHEARSAL_LOOP } from "./verdicts";

export { hookLines, onJump, onLine } from "./lines";

// CPython's objects on wasm32: a reference count, a type, then the type's own fields.
const OBJECT_TYPE = 4;
const BOUND_METHOD_FUNCTION = 8;
const BUILTIN_DEFINITION = 8;
const DESCRIPTOR_DEFINITION = 20;
// The third argument of CALL, C_RETURN and C_RAISE.
const CALLABLE_ARGUMENT = 8;
const ARGUMENT_COUNT_MASK = 0x7fffffff;
const PY_CODE_EVENT_DESTROY = 1;

// The code that runs under frames which raise no events, or 0.
let thrownInto: i32 = 0;

// Positive for a recorded function, negative for an excluded one.
function functionOfCode(args: i32): i32 {
  const code = load<i32>(args);
  const known = lookup(code ^ keySalt);
  return known ? known : identifyCode(code, code ^ keySalt);
}

// The same for the C function being called; 0 if the callable is anything else.
function functionOfCallable(args: i32, caller: i32): i32 {
  let callable = load<i32>(args, CALLABLE_ARGUMENT);
  if (load<i32>(callable, OBJECT_TYPE) === boundMethodType)
    callable = load<i32>(callable, BOUND_METHOD_FUNCTION);
  const type = load<i32>(callable, OBJECT_TYPE);
  const isDescriptor = type === methodDescriptorType;
  if (!isDescriptor && type !== builtinFunctionType && type !== builtinMethodType) return 0;
  // Bound builtins come and go; their PyMethodDef stays.
  const key = load<i32>(callable + (isDescriptor ? DESCRIPTOR_DEFINITION : BUILTIN_DEFINITION)) ^ keySalt;
  const known = lookup(key);
  if (caller === REHEARSAL_LOOP) return REHEARSED_FUNCTION;
  return known ? known : identifyBuiltin(callable, key);
}

// Turns this event off at this instruction. DISABLE is immortal, as None is, so neither is counted.
function never(): i32 {
  return disable;
}

export function onStart(_self: i32, args: i32, _count: i32, _keywords: i32): i32 {
  if (enterKey(load<i32>(args) ^ keySalt) > 0) return none;
  const functionId = functionOfCode(args);
  if (functionId < 0) return never();
  enter(functionId);
  return none;
}

export function onResume(_self: i32, args: i32, _count: i32, _keywords: i32): i32 {
  if (resumeKey(load<i32>(args) ^ keySalt) <= 0) {
    const functionId = functionOfCode(args);
    if (functionId < 0) return never();
    resume(functionId);
  }
  goOnInLine(args);
  return none;
}

export function onLeave(_self: i32, args: i32, _count: i32, _keywords: i32): i32 {
  if (leaveKey(load<i32>(args) ^ keySalt) > 0) {
    if (load<i32>(args) === thrownInto) thrownInto = leaveDelegators();
    return none;
  }
  const functionId = functionOfCode(args);
  if (functionId < 0) return never();
  leave(functionId);
  return none;
}

// PY_THROW, PY_UNWIND, C_RETURN and C_RAISE cannot be disabled.
export function onThrow(self: i32, args: i32, count: i32, keywords: i32): i32 {
  if (functionOfCode(args) > 0) thrownInto = enterDelegators(load<i32>(args));
  onResume(self, args, count, keywords);
  return none;
}

export function onUnwind(self: i32, args: i32, count: i32, keywords: i32): i32 {
  onLeave(self, args, count, keywords);
  return none;
}

export function onCall(_self: i32, args: i32, _count: i32, _keywords: i32): i32 {
  const caller = functionOfCode(args);
  if (caller === EXCLUDED) return never();
  const functionId = functionOfCallable(args, caller);
  if (functionId > 0) enter(functionId);
  return none;
}

export function onCallEnd(_self: i32, args: i32, _count: i32, _keywords: i32): i32 {
  const caller = functionOfCode(args);
  const functionId = caller === EXCLUDED ? 0 : functionOfCallable(args, caller);
  if (functionId > 0) leave(functionId);
  return none;
}

/** A code watcher: the next code object at this address will be another function. */
export function onCodeEvent(event: i32, code: i32): i32 {
  if (event !== PY_CODE_EVENT_DESTROY) return 0;
  unbind(code ^ keySalt);
  forgetLines(code);
  return 0;
}

/** Calls its first argument with the others, as the profiler's own work. */
export function ownWork(_self: i32, args: i32, count: i32, _keywords: i32): i32 {
  callHook(load<i32>(args), args + 4, (count & ARGUMENT_COUNT_MASK) - 1);
  return none;
}

export function host(_self: i32, args: i32, count: i32, _keywords: i32): i32 {
  return callHost(args, count & ARGUMENT_COUNT_MASK);
}
