// A lookup and its probe in one call between modules. Each gives what `lookup` does, and probes only
// if that is a function's id.
import { lookup } from "./keys";
import { enter, leave, resume } from "./stack";

export function enterKey(key: i32): i32 {
  const functionId = inline.always(lookup(key));
  if (functionId > 0) inline.always(enter(functionId));
  return functionId;
}

export function resumeKey(key: i32): i32 {
  const functionId = inline.always(lookup(key));
  if (functionId > 0) inline.always(resume(functionId));
  return functionId;
}

export function leaveKey(key: i32): i32 {
  const functionId = inline.always(lookup(key));
  if (functionId > 0) inline.always(leave(functionId));
  return functionId;
}
