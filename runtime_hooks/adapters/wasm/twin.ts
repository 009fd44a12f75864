// Probes written in line need the recorder's memory, but a module that imports it could run nowhere else.
// So the app holds a module whose probes find an empty memory and take their slow path, and the instances
// on this thread come from a twin of it.
import { hasSharedMemory } from "../../platform";
import { edited } from "../edits";
import { RECORDER_MEMORY, TWIN_IMPORTS, type Twin } from "./manifest";
import { lastSection, START_SECTION } from "./sections";

type Bytes = Uint8Array<ArrayBuffer>;

const NativeMemory = WebAssembly.Memory;
const decodeBase64 = globalThis.atob?.bind(globalThis);
// (module (memory 0) (memory 0))
const TWO_MEMORIES = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 5, 5, 2, 0, 0, 0, 0];

/** Without shared memory every probe reads the clock, and none is fast. */
export function canProbeInLine(): boolean {
  return hasSharedMemory && WebAssembly.validate(new Uint8Array(TWO_MEMORIES));
}

export function twinBytes(probed: Bytes, { edits }: Twin): Bytes {
  return edited(
    probed,
    edits.map(([start, end, replacement]) => [start, end, bytesOf(replacement)]),
  );
}

/** Nothing if it has no start function. */
export function withoutStart(probed: Bytes): Bytes | undefined {
  const start = lastSection(probed, START_SECTION);
  return start && edited(probed, [[start.header, start.end, new Uint8Array()]]);
}

/** For one instance. */
export function twinImports({ memories }: Twin, recorderMemory: WebAssembly.Memory): WebAssembly.Imports {
  const own = memories.map(({ initial, maximum, shared, is64Bit }) => {
    const pages = is64Bit ? BigInt : Number;
    const sizes = { initial: pages(initial), ...(maximum !== null && { maximum: pages(maximum) }) };
    return new NativeMemory({
      ...sizes,
      shared,
      address: is64Bit ? "i64" : "i32",
    } as WebAssembly.MemoryDescriptor);
  });
  return { [TWIN_IMPORTS]: { ...Object.fromEntries(own.entries()), [RECORDER_MEMORY]: recorderMemory } };
}

export function bytesOf(base64: string): Bytes {
  const text = decodeBase64(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
