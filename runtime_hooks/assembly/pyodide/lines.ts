// The callbacks for lines. Their arguments are as in callbacks.ts.
import { REHEARSED_FUNCTION } from "../recorder/layout";
import { expireLines, lineAt } from "./line_cache";
import {
  callHook,
  disable,
  identifyCode,
  integerOf,
  keySalt,
  none,
  reviewLines,
  silenceLines,
} from "./python";
import { endLine, enterLine, lookup, repeatLine, resumeLine, unbind } from "./recorder";
import { EVERY_HIT, LINES_ENDED, LINES_KEY } from "./verdicts";

// A small int of CPython 3.12 and later, on wasm32: after its type, a tag and then one digit.
const INT_TAG = 8;
const INT_DIGIT = 12;
const ONE_POSITIVE_DIGIT = 8;
const INT_FLAG_BITS = 4;

let hitsLeft: i32 = 1;
// What `--events loader` runs at each line of two functions of the import system.
let importHook: i32 = 0;
let firstHooked: i32 = 0;
let secondHooked: i32 = 0;

export function hookLines(hook: i32, first: i32, second: i32): void {
  importHook = hook;
  firstHooked = first;
  secondHooked = second;
}

function argument(args: i32, position: i32): i32 {
  const object = load<i32>(args + 4 * position);
  const isSmall = (load<i32>(object, INT_TAG) & ~INT_FLAG_BITS) === ONE_POSITIVE_DIGIT;
  return isSmall ? load<i32>(object, INT_DIGIT) : integerOf(object);
}

function linesOf(code: i32): i32 {
  const known = lookup((code + LINES_KEY) ^ keySalt);
  if (known) return known;
  identifyCode(code, code ^ keySalt);
  return lookup((code + LINES_KEY) ^ keySalt);
}

export function onLine(_self: i32, args: i32, _count: i32, _keywords: i32): i32 {
  const code = load<i32>(args);
  const isHooked = code === firstHooked || code === secondHooked;
  if (isHooked) callHook(importHook, args, 2);
  const lines = inline.always(linesOf(code));
  if (lines <= 0) {
    // Only if this function is the running one, which an excluded one is not.
    if (lookup(code ^ keySalt) > 0) endLine();
    if (isHooked) return none;
    if (lines !== LINES_ENDED) return disable;
    // DISABLE is not enough. Where a jump or a resume stays within its line, CPython would go on checking.
    silenceLines(code);
    return none;
  }
  enterLine(lines & ~EVERY_HIT, inline.always(argument(args, 1)));
  inline.always(spend(lines));
  return none;
}

function spend(lines: i32): void {
  if (lines < REHEARSED_FUNCTION && --hitsLeft <= 0) hitsLeft = reviewLines();
}

/** A loop within one line raises no LINE event, but `sys.settrace` counts its turns. */
export function onJump(_self: i32, args: i32, _count: i32, _keywords: i32): i32 {
  const code = load<i32>(args);
  const lines = linesOf(code);
  if (lines <= 0) return disable;
  const from = argument(args, 1);
  const to = argument(args, 2);
  if (to > from || lineAt(code, to) !== lineAt(code, from)) return disable;
  repeatLine(lines & ~EVERY_HIT);
  return none;
}

/** After a generator has been resumed. */
export function goOnInLine(args: i32): void {
  const code = load<i32>(args);
  const lines = lookup((code + LINES_KEY) ^ keySalt);
  if (lines === LINES_ENDED) silenceLines(code);
  if (lines <= 0) return;
  resumeLine(lines & ~EVERY_HIT, lineAt(code, argument(args, 1)));
  spend(lines);
}

export function forgetLines(code: i32): void {
  expireLines();
  unbind((code + LINES_KEY) ^ keySalt);
}
