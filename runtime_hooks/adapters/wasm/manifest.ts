// What the collector adds to a module: see collector/capture/instrument/probes.py and rewriter.py.
import { nativeWasm } from "../../platform";
import type { HeapProbes, Probes } from "../../recorder/recorder";
import { CUSTOM_SECTION, lastSection } from "./sections";

export const MANIFEST_SECTION = "wasmscope";

export interface Manifest {
  hash: string;
  name: string;
  /** How many the original has, imports included. */
  functions: number;
  /** The id of function 0 that probes written in line have in them. */
  firstId: number;
  /** The imports to record. */
  imports: [index: number, module: string, name: string][];
  guardable: boolean;
  /** Set if its allocator has probes. `isFollowed`: the freeing of its blocks is seen. */
  heap: { isFollowed: boolean } | null;
  /** Set if its probes are written in line. */
  twin: Twin | null;
  /** A small module with the same kind of probes, and without. Base64. */
  rehearsal?: { probed: string; bare: string };
}

/** How to make the form of a module that imports the recorder's memory, and so its own memories too. */
export interface Twin {
  /** In order, the bytes to replace. Base64. */
  edits: [start: number, end: number, replacement: string][];
  memories: { initial: number; maximum: number | null; shared: boolean; is64Bit: boolean }[];
}

/** The twin imports its own memories by their position in `Twin.memories`. */
export const TWIN_IMPORTS = "wasmscope:memories";
export const RECORDER_MEMORY = "recorder";

export const CONNECT = "wasmscope:connect";
export const CONNECT_HEAP = "wasmscope:connect-heap";
export const DISCONNECT = "wasmscope:disconnect";
export const START = "wasmscope:start";
export const REWINDING = "wasmscope:rewinding";

export interface AddedExports {
  [CONNECT](
    enter: Probes["enter"],
    resume: Probes["resume"],
    leave: Probes["leave"],
    setParked: Probes["setParked"],
    firstId: number,
  ): void;
  [CONNECT_HEAP]?(
    grown: HeapProbes["noteGrowth"],
    begin: HeapProbes["beginAllocating"],
    end: HeapProbes["endAllocating"],
    free: HeapProbes["freeBlock"],
    keySalt: number,
  ): void;
  [DISCONNECT](): void;
  [START]?(): void;
  [REWINDING]?(): number;
}

export function isAddedExport(name: string): boolean {
  return name.startsWith("wasmscope:");
}

export function manifestOf(module: WebAssembly.Module): Manifest | undefined {
  const [section] = nativeWasm.Module.customSections(module, MANIFEST_SECTION);
  return section && parseManifest(new Uint8Array(section));
}

/** For a module that is not compiled yet. The manifest comes last, after its name and the name's length. */
export function manifestIn(probed: Uint8Array): Manifest {
  const section = lastSection(probed, CUSTOM_SECTION);
  if (!section) throw new Error("the collector's answer is not a probed module");
  return parseManifest(probed.subarray(section.payload + 1 + MANIFEST_SECTION.length));
}

/** It is ASCII, and a worklet has no `TextDecoder`. */
function parseManifest(json: Uint8Array): Manifest {
  return JSON.parse(json.reduce((text, code) => text + String.fromCharCode(code), ""));
}

/** `WebAssembly.Module.exports` is how linkers see a module, so it lists only the app's own. */
export function hideAddedExports(): void {
  const { exports } = nativeWasm.Module;
  nativeWasm.Module.exports = (module) => exports(module).filter(({ name }) => !isAddedExport(name));
}
