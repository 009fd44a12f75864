// Runtimes on one thread share the recorder's key map, though each has its own address space.

let saltCount = 0;

/**
 * A number for one runtime to XOR into its pointers. The first four use the two bits that alignment
 * leaves free. Later ones also use the top bits, highest first, which only a very large heap reaches.
 */
export function newKeySalt(): number {
  const number = saltCount++;
  let salt = number & 3;
  for (let bit = 2; number >> bit; bit++) salt |= ((number >> bit) & 1) << (33 - bit);
  return salt;
}
