export { enterInterpreter, leaveInterpreter, setOpaque } from "./interpreter";
export { enterKey, leaveKey, resumeKey } from "./keyed";
export { bind, lookup, unbind, unbindAll } from "./keys";
export { beginRehearsal, endRehearsal, rehearseClock } from "./rehearsal";
export {
  boundary,
  depth,
  enter,
  flushIdle,
  functionAt,
  initialize,
  leave,
  restore,
  resume,
  setPaused,
  unwindTo,
} from "./stack";
export { beginAbsence, endAbsence, setParked } from "./time";
