// A line is recorded as a call from its function, so that what it calls lies under it.
import { isRegular, topFunction } from "./frames";
import { CURRENT, LINE_FUNCTION, MAX_LINE, MAX_NODES_WITH_LINES, NODE_COUNT, NODES } from "./layout";
import { enter, leave, restore, resume } from "./stack";
import { isLine } from "./tree";

export function hasRoomForLines(): bool {
  return load<i32>(NODE_COUNT) < MAX_NODES_WITH_LINES;
}

export function endLine(): void {
  const top = inline.always(topFunction());
  if (isLine(top)) inline.always(leave(top));
}

// An empty module has a line 0, which is none.
function mayEnter(functionId: i32, line: i32): bool {
  inline.always(endLine());
  const isCounted = isRegular() && load<i32>(CURRENT) >= NODES;
  return isCounted && topFunction() === functionId && u32(line - 1) < u32(MAX_LINE) && hasRoomForLines();
}

export function enterLine(functionId: i32, line: i32): void {
  if (inline.always(mayEnter(functionId, line))) inline.always(enter(LINE_FUNCTION + line));
}

/** For a generator that goes on in the middle of a line, which is no hit. */
export function resumeLine(functionId: i32, line: i32): void {
  if (mayEnter(functionId, line)) restore(LINE_FUNCTION + line, false);
}

/** For a loop within one line. Such a hit costs more than another, so it is counted apart, as a resume. */
export function repeatLine(functionId: i32): void {
  const top = topFunction();
  if (isLine(top) && mayEnter(functionId, top - LINE_FUNCTION)) resume(top);
}
