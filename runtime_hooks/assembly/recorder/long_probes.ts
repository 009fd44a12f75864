// For probes that have much to look up before they know their function. What that costs depends on the app,
// so they look for a tick first, and one that they find later has measured their own work.
import { isTicking } from "./clock";
import { setLimit } from "./frames";
import { ALERT, CURRENT, LIMIT, NODE_CALLS, NODE_RESUMES, WAS_IN_PROBE } from "./layout";
import { count, exit } from "./stack";
import { catchUp } from "./time";

export function beginProbe(): void {
  if (load<i32>(LIMIT) === ALERT && isTicking()) charge();
}

/** For work after which no probe looks for a tick. */
export function endProbe(): void {
  if (load<i32>(LIMIT) !== ALERT || !isTicking()) return;
  store<i32>(WAS_IN_PROBE, 1);
  charge();
}

function charge(): void {
  catchUp();
  setLimit();
}

/** Without `beginProbe`. This and the next two give the node that they entered. */
export function enterEarly(functionId: i32): i32 {
  inline.always(count(functionId, NODE_CALLS, false));
  return load<i32>(CURRENT);
}

export function enterLate(functionId: i32): i32 {
  inline.always(count(functionId, NODE_CALLS, true));
  return load<i32>(CURRENT);
}

export function resumeLate(functionId: i32): i32 {
  inline.always(count(functionId, NODE_RESUMES, true));
  return load<i32>(CURRENT);
}

export function leaveLate(functionId: i32): void {
  inline.always(exit(functionId, true));
}
