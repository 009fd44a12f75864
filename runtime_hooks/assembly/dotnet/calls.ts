// The running calls of methods that have probes.
import {
  CALL,
  CALL_FRAME,
  CALL_RECORD,
  CALL_SITE,
  CALL_SIZE,
  MUTED,
  RECORD_FUNCTION,
  RECORD_METHOD,
  RECORD_NODE,
  RECORD_ROLE,
  RECORD_RUNNING,
  RECORD_SITES,
  START,
  STEP,
} from "./layout";
import { callingSite, enlarge, hasCompiledCode, unwound } from "./mono";
import { beginProbe, endProbe, enterEarly, enterLate, leave, leaveLate, resumeLate } from "./recorder";
import { framedFunctionOf, recordOf, roleOf } from "./records";
import {
  anyWaits,
  beginSettlement,
  close,
  framesOf,
  isSettled,
  open,
  settle,
  settleWaiting,
  waitAt,
} from "./sites";

const FIRST_SIZE = 256 * CALL_SIZE;

// The list. Its first entry stands for no call, and `top` is the address of its last.
let bottom: i32 = 0;
let top: i32 = 0;
let size: i32 = 0;
// A call that would lie at or past this address first calls `attend`.
let limit: i32 = 0;
// The async functions that are about to take their first step, the latest in the low half. A static
// constructor can start another between a stub and its first step.
let starting: u64 = 0;

export function initialize(noRecord: i32): void {
  size = FIRST_SIZE;
  top = bottom = enlarge(0, 0, size);
  limit = bottom + size;
  store<i32>(bottom, noRecord, CALL_RECORD);
}

export function begin(method: i32, frame: i32): void {
  const record = inline.always(recordOf(method));
  const running = load<i32>(record, RECORD_RUNNING);
  const site = load<i32>(callingSite);
  const mustSettle = running && load<i32>(record, RECORD_SITES);
  // A rehearsal tells what a plain call costs. The others are measured as they happen.
  const isPlain = !(site | mustSettle | load<i32>(record, RECORD_ROLE));
  if (!isPlain) beginProbe();
  if (mustSettle) settleRecursion(record);
  if (u32(top + CALL_SIZE) >= u32(limit)) attend();
  const call = top + CALL_SIZE;
  top = call;
  store<i32>(call, record, CALL_RECORD);
  store<i32>(call, site, CALL_SITE);
  store<i32>(call, frame, CALL_FRAME);
  store<i32>(record, running + 1, RECORD_RUNNING);
  if (site) openSite(site);
  const node = isPlain ? enterEarly(load<i32>(record, RECORD_FUNCTION)) : enterByRole(record);
  if (load<i32>(record, RECORD_SITES) && !running && load<i32>(record, RECORD_NODE) !== node)
    move(record, node);
}

function move(record: i32, node: i32): void {
  // Nothing waits beyond the outermost call.
  if (top - CALL_SIZE === bottom) return;
  beginProbe();
  waitAt(record, node);
  endProbe();
}

function openSite(site: i32): void {
  store<i32>(callingSite, 0);
  open(site);
}

/** Gives the node, or 0 if it has none. */
function enterByRole(record: i32): i32 {
  const role = roleOf(record);
  const functionId = load<i32>(record, RECORD_FUNCTION);
  if (role === CALL) return enterLate(functionId);
  if (role === START) starting = (starting << 32) | u64(functionId);
  if (role === START || role === MUTED) return 0;
  if (role !== STEP || i32(starting) !== functionId) return resumeLate(functionId);
  starting >>= 32;
  return enterLate(functionId);
}

export function end(method: i32): void {
  const call = top;
  const record = load<i32>(call, CALL_RECORD);
  const isPlain = !(load<i32>(record, RECORD_ROLE) | load<i32>(call, CALL_SITE));
  const mustSettle = inline.always(settlesAsItEnds(record)) || (call - CALL_SIZE === bottom && anyWaits());
  if (isPlain && !mustSettle && load<i32>(record, RECORD_METHOD) === method) {
    top = call - CALL_SIZE;
    store<i32>(record, load<i32>(record, RECORD_RUNNING) - 1, RECORD_RUNNING);
    leave(load<i32>(record, RECORD_FUNCTION));
  } else {
    endSlowly(method, false);
  }
}

function settlesAsItEnds(record: i32): bool {
  return load<i32>(record, RECORD_SITES) !== 0 && !load<i32>(record, RECORD_NODE);
}

export function endSlowly(method: i32, isUnwound: bool): void {
  beginProbe();
  let call = top;
  while (call !== bottom && load<i32>(load<i32>(call, CALL_RECORD), RECORD_METHOD) !== method)
    call -= CALL_SIZE;
  if (call === bottom) {
    // A compiled method that has caught an exception runs to its end in the interpreter.
    if (hasCompiledCode) return;
    // The recorder counts this as a repair, as it does the frames that are dropped below.
    const functionId = framedFunctionOf(recordOf(method));
    if (functionId) leaveLate(functionId);
    return;
  }
  while (top !== call) drop();
  inline.always(pop(isUnwound));
}

/** Ends the calls in interpreter frames that are deeper than `frame`, which have lower addresses. */
export function unwindBelow(frame: u32): void {
  beginProbe();
  while (top !== bottom && load<u32>(top, CALL_FRAME) < frame) pop(true);
}

function pop(isUnwound: bool): void {
  const site = load<i32>(top, CALL_SITE);
  const functionId = inline.always(framedFunctionOf(load<i32>(top, CALL_RECORD)));
  inline.always(drop());
  if (functionId && isUnwound) unwound(functionId);
  else if (functionId) leaveLate(functionId);
  if (!site) return;
  close(site);
  // What it called may have no probes, and call more. An exception, though, always leaves inlined code.
  if (!isUnwound) store<i32>(callingSite, site);
}

function drop(): void {
  const record = load<i32>(top, CALL_RECORD);
  if (inline.always(settlesAsItEnds(record))) {
    beginSettlement();
    settle(record, 0);
  }
  store<i32>(record, load<i32>(record, RECORD_RUNNING) - 1, RECORD_RUNNING);
  top -= CALL_SIZE;
  if (top === bottom) settleWaiting();
}

/** From the event loop, where any call that is left was abandoned. */
export function dropAll(): void {
  while (top !== bottom) drop();
  store<i32>(callingSite, 0);
}

function settleRecursion(record: i32): void {
  if (load<i32>(record, RECORD_NODE)) {
    waitAt(record, 0);
    return;
  }
  beginSettlement();
  settleRunning(record);
}

function settleRunning(record: i32): void {
  const functionId = framedFunctionOf(record);
  let skipped = 0;
  for (let call = top; load<i32>(call, CALL_RECORD) !== record; call -= CALL_SIZE) {
    skipped += i32(framedFunctionOf(load<i32>(call, CALL_RECORD)) === functionId);
    skipped += framesOf(load<i32>(call, CALL_SITE), functionId);
  }
  settle(record, skipped);
}

/** Brings the tree up to date with all that has been counted. */
export function settleAll(): void {
  settleWaiting();
  beginSettlement();
  for (let call = top; call !== bottom; call -= CALL_SIZE) {
    const record = load<i32>(call, CALL_RECORD);
    if (load<i32>(record, RECORD_SITES) && !isSettled(record) && framedFunctionOf(record))
      settleRunning(record);
  }
}

/** For a caller that may not change the tree now. */
export function settleAtNextCall(): void {
  limit = 0;
}

function attend(): void {
  const isAsked = !limit;
  const used = top + CALL_SIZE - bottom;
  if (used === size) {
    size *= 2;
    bottom = enlarge(bottom, used, size);
    top = bottom + used - CALL_SIZE;
  }
  limit = bottom + size;
  if (!isAsked) return;
  beginProbe();
  settleAll();
  endProbe();
}
