// Inlined methods count their own calls, at their sites. This moves those counts into the tree.
import {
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

let settlement: i32 = 0;

export function beginSettlement(): void {
  settlement++;
}

export function isSettled(record: i32): bool {
  return load<i32>(record, RECORD_SETTLED) === settlement;
}

/** The counts in a method's code belong to its latest call. `skipped` later frames have its function. */
export function settle(record: i32, skipped: i32): void {
  const root = runningNodeOf(inline.always(framedFunctionOf(record)), skipped);
  if (!root) return;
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
