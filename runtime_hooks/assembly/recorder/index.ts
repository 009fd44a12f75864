export { abandonAllocators, beginAllocating, endAllocating, freeBlock } from "./allocators";
export {
  addToHeap,
  functionWithoutLine,
  isSampled,
  noteAllocation,
  noteFree,
  noteGrowth,
  noteUnfollowed,
  ownerAt,
  release,
  reviewSampling,
} from "./heap";
export { enterInterpreter, leaveInterpreter, setOpaque } from "./interpreter";
export { enterKey, leaveKey, resumeKey } from "./keyed";
export { bind, lookup, unbind, unbindAll } from "./keys";
export { endLine, enterLine, hasRoomForLines, repeatLine, resumeLine } from "./lines";
export { beginProbe, endProbe, enterEarly, enterLate, leaveLate, resumeLate } from "./long_probes";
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
