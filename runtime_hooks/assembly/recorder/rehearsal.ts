// A rehearsal makes calls only to find out what their probes cost. They go through the real probes and
// clock, to nodes that are in no tree.
import { stopTicking } from "./clock";
import { NO_FUNCTION, pushFrame, runningCalls, setLimit } from "./frames";
import { MAX_DEPTH, REHEARSAL, REHEARSED_FUNCTION } from "./layout";
import { enter, leave, unwindTo } from "./stack";
import { beginAbsence, endAbsence } from "./time";

const ROOM = 4096;

let outerLevel: i32 = 0;

/** False if the stack has no room for one. */
export function beginRehearsal(): bool {
  if (runningCalls() > MAX_DEPTH - ROOM) return false;
  beginAbsence();
  outerLevel = runningCalls();
  pushFrame(REHEARSAL, NO_FUNCTION);
  setLimit();
  return true;
}

export function endRehearsal(): void {
  unwindTo(outerLevel);
  endAbsence();
}

/** Calls whose two probes each read the real clock. */
export function rehearseClock(calls: i32): void {
  for (let call = 0; call < calls; call++) {
    stopTicking();
    setLimit();
    enter(REHEARSED_FUNCTION);
    leave(REHEARSED_FUNCTION);
  }
}
