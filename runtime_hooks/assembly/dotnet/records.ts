import { CACHE_SIZE, RECORD_FUNCTION, RECORD_METHOD, RECORD_ROLE, START, UNNAMED } from "./layout";
import { cache, findRecord, identify, keySalt } from "./mono";
import { lookup } from "./recorder";

function slotOf(method: i32): i32 {
  return cache + ((method >>> 1) & (CACHE_SIZE - 4));
}

export function recordOf(method: i32): i32 {
  const record = load<i32>(inline.always(slotOf(method)));
  return load<i32>(record, RECORD_METHOD) === method ? record : cacheRecord(method);
}

function cacheRecord(method: i32): i32 {
  const known = lookup(method ^ keySalt);
  const record = known ? known : findRecord(method);
  store<i32>(slotOf(method), record);
  return record;
}

export function roleOf(record: i32): i32 {
  if (load<i32>(record, RECORD_ROLE) === UNNAMED) identify(record);
  return load<i32>(record, RECORD_ROLE);
}

/** The function whose frame stands for this method, or 0. */
export function framedFunctionOf(record: i32): i32 {
  return inline.always(roleOf(record)) === START ? 0 : load<i32>(record, RECORD_FUNCTION);
}
