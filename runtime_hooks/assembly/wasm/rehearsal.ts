// Small functions, such as make most of a compiled program's calls. The collector adds probes to all but
// the exports, and the page times the module with them and without.

declare function callHost(value: i32): i32;

const CELLS = 1020;

function cellAt(index: i32): i32 {
  return load<i32>((index << 2) & CELLS);
}

function setCell(index: i32, value: i32): void {
  const address = (index << 2) & CELLS;
  store<i32>(address, load<i32>(address) + value);
}

function order(left: i32, right: i32): i32 {
  const difference = cellAt(left) - right;
  return difference < 0 ? -1 : 1;
}

/** Each turn makes four calls. */
export function callFunctions(calls: i32): i32 {
  let sum = 0;
  for (let call = 0; call < calls; call += 4) {
    sum += cellAt(call);
    setCell(call + 7, call);
    sum += order(call + 3, call);
  }
  return sum;
}

export function callImport(calls: i32): i32 {
  let sum = 0;
  for (let call = 0; call < calls; call++) sum = callHost(sum);
  return sum;
}
