// Small functions, such as make most of a compiled program's calls. The collector adds probes to all but
// the exports, and the page times the module with them and without.

declare function callHost(value: i32): i32;

const CELL_MASK = 1020;
const LEVELS = 4;
const CALLS_IN_WALK = 31;
const LEAVES_IN_STEP = 3;

// The engine cannot inline all of this.
function walk(index: i32, levels: i32): i32 {
  if (!levels) return load<i32>((index << 2) & CELL_MASK);
  return walk(2 * index, levels - 1) + walk(2 * index + 1, levels - 1);
}

export function callFunctions(calls: i32): i32 {
  let sum = 0;
  for (let call = 0; call < calls; call += CALLS_IN_WALK) sum += walk(call, LEVELS);
  return sum;
}

// It inlines these three, until probes make them too long for that.
function cellAt(index: i32): i32 {
  return load<i32>((index << 2) & CELL_MASK);
}

function addToCell(index: i32, value: i32): void {
  const address = (index << 2) & CELL_MASK;
  store<i32>(address, load<i32>(address) + value);
}

function blend(first: i32, second: i32): i32 {
  return (first ^ (second >>> 3)) * 33;
}

export function callLeaves(calls: i32): i32 {
  let sum = 0;
  for (let call = 0; call < calls; call += LEAVES_IN_STEP) {
    sum = blend(sum, cellAt(call + 100));
    addToCell(call, sum);
  }
  return sum;
}

export function callImport(calls: i32): i32 {
  let sum = 0;
  for (let call = 0; call < calls; call++) sum = callHost(sum);
  return sum;
}
