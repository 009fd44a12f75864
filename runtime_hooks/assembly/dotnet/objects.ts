// The callback for each object that Mono allocates. This module's memory is the .NET runtime's.
import {
  TYPE_BOUNDS_SIZE,
  TYPE_ELEMENT_SIZE,
  TYPE_FIXED_SIZE,
  TYPE_FUNCTION,
  TYPE_LENGTH_AT,
} from "./layout";
import { isSampled, lookup, noteUnfollowed } from "./recorder";

/** Gives the description of the object's type, and binds its class to that. 0 if it has none. */
declare function describeTypeOf(object: i32): i32;
declare const keySalt: i32;

const ARRAY_BOUNDS = 8;
const ALIGNMENT = 8;

export function onAllocation(_profiler: i32, object: i32): void {
  // An object starts with its vtable, which starts with its class.
  const known = lookup(load<i32>(load<i32>(object)) ^ keySalt);
  const type = known ? known : describeTypeOf(object);
  if (!type) return;
  let size = load<u32>(type, TYPE_FIXED_SIZE);
  const lengthAt = load<i32>(type, TYPE_LENGTH_AT);
  if (lengthAt) size += load<u32>(object + lengthAt) * load<u32>(type, TYPE_ELEMENT_SIZE);
  const bounds = load<u32>(type, TYPE_BOUNDS_SIZE);
  if (bounds && load<i32>(object, ARRAY_BOUNDS)) size += bounds;
  size = (size + ALIGNMENT - 1) & -ALIGNMENT;
  if (isSampled(size)) noteUnfollowed(size, load<i32>(type, TYPE_FUNCTION));
}
