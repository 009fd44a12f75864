// Connects the probes on a module's memories: those on growth and, under `--memory`, on its allocator.
import { newKeySalt } from "../../recorder/key_salt";
import type { Session } from "../../session";
import { type AddedExports, CONNECT_HEAP, type Manifest } from "./manifest";

export class Heaps {
  /** By memory: modules that are linked together free each other's blocks. */
  private readonly salts = new WeakMap<object, number>();
  private readonly collected: FinalizationRegistry<string>;

  constructor(private readonly session: Session) {
    this.collected = new FinalizationRegistry((module) => session.warn("heap-collected", { module }));
    session.on("idle", () => session.recorderIfStarted?.abandonAllocators());
  }

  connect(
    { name, heap }: Manifest,
    added: AddedExports,
    importedMemory: WebAssembly.Memory | undefined,
  ): void {
    const { noteGrowth, beginAllocating, endAllocating, freeBlock } = this.session.recorder;
    let salt = 0;
    if (heap) {
      const exported = Object.values(added).find((value) => value instanceof WebAssembly.Memory);
      const memory: object = importedMemory ?? exported ?? added;
      if (!this.salts.has(memory)) {
        this.salts.set(memory, newKeySalt());
        if (heap.isFollowed) this.collected.register(memory, name);
      }
      salt = this.salts.get(memory) ?? salt;
    }
    added[CONNECT_HEAP]?.(noteGrowth, beginAllocating, endAllocating, freeBlock, salt);
  }
}
