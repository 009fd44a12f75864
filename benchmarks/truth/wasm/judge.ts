// The phases to judge by, and never to tune on, in AssemblyScript. Those of a library only call judge.js.

declare function runDatabase(): i32;
declare function runRust(): i32;

const PIXELS = 1 << 14;
const pixels = memory.data(4 * PIXELS);

function channel(pixel: u32, shift: u32): i32 {
  return (pixel >> shift) & 255;
}

function luminance(pixel: u32): i32 {
  return (77 * channel(pixel, 16) + 150 * channel(pixel, 8) + 29 * channel(pixel, 0)) >> 8;
}

function withContrast(level: i32, gain: i32): i32 {
  return min(255, max(0, 128 + (((level - 128) * gain) >> 6)));
}

export function tinyCalls(): i32 {
  for (let at = 0; at < PIXELS; at++) store<u32>(pixels + 4 * at, at * 0x3779b1);
  let sum = 0;
  for (let gain = 0; gain < 500; gain++) {
    for (let at = 0; at < PIXELS; at++) sum += withContrast(luminance(load<u32>(pixels + 4 * at)), gain);
  }
  return sum;
}

/** Steps to draw the Mandelbrot set. */
export function loop(): i32 {
  let steps = 0;
  for (let point = 0; point < 360 * 360; point++) {
    const real = f64(point % 360) / 128 - 2;
    const imaginary = f64(point / 360) / 128 - 1.4;
    for (let x: f64 = 0, y: f64 = 0, left = 300; left && x * x + y * y < 4; left--, steps++) {
      const nextX = x * x - y * y + real;
      y = 2 * x * y + imaginary;
      x = nextX;
    }
  }
  return steps;
}

function queens(board: i32, columns: i32, rising: i32, falling: i32): i32 {
  if (columns === board) return 1;
  let solutions = 0;
  for (let free = board & ~(columns | rising | falling); free; free &= free - 1) {
    const square = free & -free;
    solutions += queens(board, columns | square, (rising | square) << 1, (falling | square) >> 1);
  }
  return solutions;
}

export function recursion(): i32 {
  let solutions = 0;
  for (let turn = 0; turn < 4; turn++) solutions += queens((1 << 12) - 1, 0, 0, 0);
  return solutions;
}

export function database(): i32 {
  return runDatabase();
}

export function rust(): i32 {
  return runRust();
}
