// Finds WebAssembly in a message, wherever a library has put it.
import { nativeWasm } from "../platform";

// Every message is searched until one has some, so the search is short.
const MOST_VALUES = 256;
const MOST_ITEMS = 16;
const MAGIC = [0, 0x61, 0x73, 0x6d];

/** A compiled module, or "bytes" for one that is yet to be compiled. */
export function wasmIn(data: unknown): WebAssembly.Module | "bytes" | undefined {
  const values = [data];
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    if (value instanceof nativeWasm.Module) return value;
    if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) {
      if (startsAsModule(value)) return "bytes";
    } else if (values.length < MOST_VALUES) {
      values.push(...partsOf(value));
    }
  }
  return undefined;
}

function partsOf(value: object): unknown[] {
  if (Array.isArray(value)) return value.slice(0, MOST_ITEMS);
  const parts = [];
  for (const part of value instanceof Map || value instanceof Set ? value.values() : Object.values(value)) {
    if (parts.push(part) === MOST_VALUES) break;
  }
  return parts;
}

function startsAsModule(source: ArrayBuffer | ArrayBufferView): boolean {
  if (source.byteLength < MAGIC.length) return false;
  const [buffer, offset] = ArrayBuffer.isView(source) ? [source.buffer, source.byteOffset] : [source, 0];
  return new Uint8Array(buffer, offset, MAGIC.length).every((byte, at) => byte === MAGIC[at]);
}
