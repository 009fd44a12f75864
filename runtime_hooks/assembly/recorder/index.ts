export { enterInterpreter, leaveInterpreter, setOpaque } from "./interpreter";
export { bind, lookup, unbind, unbindAll } from "./keys";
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
export { enterKey, leaveKey, resumeKey } from "./keyed";
