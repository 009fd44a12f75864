// Instantiates this thread's recorder and connects it to the clock and the transport.
import plainBytes from "wasm:recorder/index";
import sharedBytes from "wasm-shared:recorder/index";
import { HEARTBEAT, MEMORY_PAGES, MEMORY_PAGES_WITH_HEAP, TRACKS_HEAP } from "../assembly/recorder/layout";
import { instantiateOwn } from "../platform";
import type { Slice } from "../protocol";
import { RecorderMemory } from "./memory";

/** Real wasm functions: import them into a module, or put them in a table. */
export interface Probes {
  enter(functionId: number): void;
  resume(functionId: number): void;
  /** `hasMoved`: it may be under other callers than when it was entered. */
  restore(functionId: number, hasMoved?: boolean): void;
  leave(functionId: number): void;
  setParked(parked: boolean): void;
  depth(): number;
  functionAt(level: number): number;
  unwindTo(level: number): void;
  lookup(key: number): number;
  bind(key: number, value: number): void;
  unbind(key: number): void;
  unbindAll(): void;
}

/** See heap.ts and allocators.ts in assembly/recorder/. All but `noteGrowth` need a recorder that tracks the heap. */
export interface HeapProbes {
  isSampled(size: number): boolean;
  noteAllocation(key: number, size: number, line: number): void;
  noteFree(key: number): void;
  noteGrowth(bytes: number): void;
  noteUnfollowed(size: number, typeId: number): void;
  beginAllocating(heap: number): number;
  endAllocating(
    outer: number,
    heap: number,
    isFollowed: boolean,
    resized: number,
    block: number,
    size: number,
  ): void;
  freeBlock(heap: number, block: number): void;
  abandonAllocators(): void;
  ownerAt(line: number): number;
  addToHeap(node: number, counter: number, amount: number): void;
  release(node: number, counter: number, amount: number): void;
}

interface Controls {
  hasRoomForLines(): boolean;
  resumeLine(functionId: number, line: number): void;
  reviewSampling(): void;
  initialize(minDurationUs: number): void;
  flushIdle(): void;
  boundary(): number;
  setPaused(paused: boolean): void;
  beginAbsence(): void;
  endAbsence(): void;
  beginRehearsal(): number;
  endRehearsal(): void;
  rehearseClock(calls: number): void;
  setOpaque(first: number, second: number, third: number): void;
  enterInterpreter(functionId: number): void;
  leaveInterpreter(functionId: number): void;
}

export interface RecorderHost {
  shared: boolean;
  tracksHeap?: boolean;
  minDurationUs: number;
  performanceNow(): number;
  /** Call `flushIdle` from the event loop within about 100 ms. */
  sliceBegan(): void;
  sendSlice(slice: Slice): void;
  /** Inside this function's enter probe. Gives the microseconds until it is next called. */
  rehearse(functionId: number): number;
}

export interface Recorder extends Probes, HeapProbes, Omit<Controls, "initialize"> {
  readonly wasmMemory: WebAssembly.Memory;
  readonly buffer: ArrayBufferLike;
  readonly memory: RecorderMemory;
}

export function createRecorder(host: RecorderHost): Recorder {
  const pages = host.tracksHeap ? MEMORY_PAGES_WITH_HEAP : MEMORY_PAGES;
  const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared: host.shared });
  const { buffer } = wasmMemory;
  const ints = new Int32Array(buffer);
  ints[TRACKS_HEAP / 4] = host.tracksHeap ? 1 : 0;
  const memory = new RecorderMemory(buffer);
  let lastSent = { running: false, repaired: 0 };

  function sendSlice(): void {
    const slice = memory.readSlice();
    const state = { running: slice.stack.length > 0, repaired: slice.health.repaired };
    const changed = state.running !== lastSent.running || state.repaired !== lastSent.repaired;
    if (changed || slice.counters.length || slice.nodes.length || slice.spanCount) host.sendSlice(slice);
    lastSent = state;
  }

  const exports = instantiateOwn<Probes & HeapProbes & Controls>(host.shared ? sharedBytes : plainBytes, {
    env: { memory: wasmMemory },
    host: {
      performanceNow: host.performanceNow,
      sliceBegan: host.sliceBegan,
      sendSlice,
      rehearse: host.rehearse,
      wakeTicker: () => Atomics.notify(ints, HEARTBEAT / 4),
    },
  });
  exports.initialize(host.minDurationUs);
  return { ...exports, wasmMemory, buffer, memory };
}
