// Inlined methods count their own calls, at their sites. This moves those counts into the tree.
//
// That costs more than the counting did. So a method's counts wait, for as long as it is called on one path.
import {
  RECORD_NEXT_WAITING,
  RECORD_NODE,
  RECORD_SETTLED,
  RECORD_SITES,
  SITE_CALLS,
  SITE_NEXT,
  SITE_NODE,
  SITE_PARENT,
  SITE_RECORD,
  SITE_SETTLED,
} from "./layout";
import { descend, leaveLate, runningNodeOf, tally } from "./recorder";
import { framedFunctionOf } from "./records";

const NO_MORE = 1;

let settlement: i32 = 0;
let firstWaiting: i32 = NO_MORE;

export function beginSettlement(): void {
  settlement++;
}

export function isSettled(record: i32): bool {
  return load<i32>(record, RECORD_SETTLED) === settlement;
}

/** As a call begins at `node`. With 0, its counts do not wait. */
export function waitAt(record: i32, node: i32): void {
  stopWaiting(record);
  store<i32>(record, node, RECORD_NODE);
  if (!node || load<i32>(record, RECORD_NEXT_WAITING)) return;
  store<i32>(record, firstWaiting, RECORD_NEXT_WAITING);
  firstWaiting = record;
}

function stopWaiting(record: i32): void {
  const node = load<i32>(record, RECORD_NODE);
  if (!node) return;
  store<i32>(record, 0, RECORD_NODE);
  beginSettlement();
  settleUnder(record, node);
}

export function anyWaits(): bool {
  return firstWaiting !== NO_MORE;
}

export function settleWaiting(): void {
  while (anyWaits()) {
    const record = firstWaiting;
    firstWaiting = load<i32>(record, RECORD_NEXT_WAITING);
    store<i32>(record, 0, RECORD_NEXT_WAITING);
    stopWaiting(record);
  }
}

/** The counts in a running method's code belong to its latest call. `skipped` later frames have its function. */
export function settle(record: i32, skipped: i32): void {
  const root = runningNodeOf(inline.always(framedFunctionOf(record)), skipped);
  if (root) settleUnder(record, root);
}

function settleUnder(record: i32, root: i32): void {
  store<i32>(record, settlement, RECORD_SETTLED);
  for (let site = load<i32>(record, RECORD_SITES); site; site = load<i32>(site, SITE_NEXT)) {
    if (load<i64>(site, SITE_CALLS)) inline.always(settleSite(site, root));
  }
}

function settleSite(site: i32, root: i32): i32 {
  const parent = load<i32>(site, SITE_PARENT);
  let node = root;
  if (parent) {
    node =
      load<i32>(parent, SITE_SETTLED) === settlement ? load<i32>(parent, SITE_NODE) : revisit(parent, root);
  }
  const functionId = inline.always(functionOf(site));
  if (functionId) node = tally(node, functionId, load<i64>(site, SITE_CALLS));
  store<i64>(site, 0, SITE_CALLS);
  store<i32>(site, node, SITE_NODE);
  store<i32>(site, settlement, SITE_SETTLED);
  return node;
}

// For a site whose call began before the last settlement.
function revisit(site: i32, root: i32): i32 {
  return settleSite(site, root);
}

function functionOf(site: i32): i32 {
  return inline.always(framedFunctionOf(load<i32>(site, SITE_RECORD)));
}

/** Gives frames to an inlined method and those around it, while it makes a call. */
export function open(site: i32): void {
  const parent = load<i32>(site, SITE_PARENT);
  if (parent) open(parent);
  const functionId = inline.always(functionOf(site));
  if (functionId) descend(functionId);
}

export function close(innermost: i32): void {
  for (let site = innermost; site; site = load<i32>(site, SITE_PARENT)) {
    const functionId = inline.always(functionOf(site));
    if (functionId) leaveLate(functionId);
  }
}

/** How many of the frames that `open` gives are this function's. */
export function framesOf(innermost: i32, functionId: i32): i32 {
  let frames = 0;
  for (let site = innermost; site; site = load<i32>(site, SITE_PARENT)) {
    frames += i32(functionOf(site) === functionId);
  }
  return frames;
}
