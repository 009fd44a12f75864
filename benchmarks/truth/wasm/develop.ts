// The phases to tune on, in AssemblyScript. Those of a library only call develop.js.

declare function runDatabase(): i32;
declare function runRust(): i32;

const CELLS = 4096;
const cells = memory.data(4 * CELLS);

function cellAt(index: i32): i32 {
  return load<i32>(cells + 4 * (index & (CELLS - 1)));
}

function setCell(index: i32, value: i32): void {
  store<i32>(cells + 4 * (index & (CELLS - 1)), value);
}

function mix(hash: i32, value: i32): i32 {
  return rotl<i32>(hash ^ (value * 0x2c1b3c6d), 13) * 5 + 0x6b64;
}

export function tinyCalls(): i32 {
  memory.fill(cells, 1, 4 * CELLS);
  let hash = 0;
  for (let step = 0; step < 15_000_000; step++) {
    hash = mix(hash, cellAt(step * 7));
    setCell(step, hash);
  }
  return hash;
}

/** Steps in the Collatz sequences of the first numbers. */
export function loop(): i32 {
  let steps = 0;
  for (let start: u64 = 1; start < 110_000; start++) {
    for (let value = start; value !== 1; steps++) value = value & 1 ? 3 * value + 1 : value >> 1;
  }
  return steps;
}

function fib(n: i32): i32 {
  return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

export function recursion(): i32 {
  return fib(34);
}

export function database(): i32 {
  return runDatabase();
}

export function rust(): i32 {
  return runRust();
}
