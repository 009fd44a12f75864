// Small functions, such as make most of a compiled program's calls. The collector adds probes to all but
// the exports, and the page times the module with them and without.

declare function callHost(value: i32): i32;

const CELL_MASK = 1020;
const LEVELS = 4;
// A walk has 31 steps, and each calls one more function.
const CALLS_IN_WALK = 62;

function cellAt(index: i32): i32 {
  return load<i32>((index << 2) & CELL_MASK);
}

function addToCell(index: i32, value: i32): void {
  const address = (index << 2) & CELL_MASK;
  store<i32>(address, load<i32>(address) + value);
}

// The engine can inline the two above, but not all of this.
function walk(index: i32, levels: i32): i32 {
  if (!levels) return cellAt(index);
  addToCell(index, levels);
  return walk(2 * index, levels - 1) + walk(2 * index + 1, levels - 1);
}

export function callFunctions(calls: i32): i32 {
  let sum = 0;
  for (let call = 0; call < calls; call += CALLS_IN_WALK) sum += walk(call, LEVELS);
  return sum;
}

export function callImport(calls: i32): i32 {
  let sum = 0;
  for (let call = 0; call < calls; call++) sum = callHost(sum);
  return sum;
}
