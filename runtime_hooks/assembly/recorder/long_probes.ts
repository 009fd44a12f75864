// For probes that have much to look up before they know their function. What that costs depends on the app,
// so they look for a tick first, and one that they find later has measured their own work.
import { isTicking } from "./clock";
import { setLimit } from "./frames";
import { ALERT, LIMIT, NODE_CALLS, NODE_RESUMES } from "./layout";
import { count, exit } from "./stack";
import { catchUp } from "./time";

export function beginProbe(): void {
  if (load<i32>(LIMIT) === ALERT) chargeApp();
}

function chargeApp(): void {
  if (!isTicking()) return;
  catchUp();
  setLimit();
}

export function enterLate(functionId: i32): void {
  inline.always(count(functionId, NODE_CALLS, true));
}

export function resumeLate(functionId: i32): void {
  inline.always(count(functionId, NODE_RESUMES, true));
}

export function leaveLate(functionId: i32): void {
  inline.always(exit(functionId, true));
}
