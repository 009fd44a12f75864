// Applies the collector's edits to a module's bytes.

export type Edit = [start: number, end: number, replacement: ArrayLike<number>];

/** `edits` are in the order of the bytes, and do not overlap. */
export function edited(bytes: Uint8Array, edits: Edit[]): Uint8Array<ArrayBuffer> {
  const growth = edits.reduce(
    (sum, [start, end, replacement]) => sum + replacement.length - (end - start),
    0,
  );
  const copy = new Uint8Array(bytes.length + growth);
  let [read, written] = [0, 0];
  for (const [start, end, replacement] of edits) {
    copy.set(bytes.subarray(read, start), written);
    copy.set(replacement, written + start - read);
    written += start - read + replacement.length;
    read = end;
  }
  copy.set(bytes.subarray(read), written);
  return copy;
}
