// Probes for an interpreter's own functions. Below an opaque one, the others are not recorded.
import { enter, leave } from "./stack";

let firstOpaque: i32 = -1;
let secondOpaque: i32 = -1;
let thirdOpaque: i32 = -1;
// Interpreter frames from the opaque one upwards, itself included.
let opaqueDepth: i32 = 0;

export function setOpaque(first: i32, second: i32, third: i32): void {
  firstOpaque = first;
  secondOpaque = second;
  thirdOpaque = third;
}

export function enterInterpreter(functionId: i32): void {
  if (opaqueDepth) {
    opaqueDepth++;
    return;
  }
  enter(functionId);
  if (functionId === firstOpaque || functionId === secondOpaque || functionId === thirdOpaque)
    opaqueDepth = 1;
}

export function leaveInterpreter(functionId: i32): void {
  if (opaqueDepth) opaqueDepth--;
  if (!opaqueDepth) leave(functionId);
}
