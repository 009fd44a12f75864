// The size of each linear memory, as a counter. It is read when a slice is sent, so it needs no timer.
import { hasSharedMemory, NativeSharedBuffer, nowUs } from "../../platform";
import type { Session } from "../../session";

interface Counter {
  memory: WeakRef<WebAssembly.Memory>;
  name: string;
  bytes: number;
}

export class MemoryCounters {
  private readonly seen = new WeakSet<WebAssembly.Memory>();
  private readonly uses = new Map<string, number>();
  private counters: Counter[] = [];

  constructor(private readonly session: Session) {
    for (const hook of ["slice", "idle", "ending"] as const) session.on(hook, () => this.read());
  }

  watch(instance: WebAssembly.Instance, imports: WebAssembly.Imports, name: string): void {
    for (const memory of memoriesOf(instance, imports)) {
      if (this.seen.has(memory)) continue;
      this.seen.add(memory);
      const use = (this.uses.get(name) ?? 0) + 1;
      this.uses.set(name, use);
      const counter = { memory: new WeakRef(memory), name: use > 1 ? `${name} (${use})` : name, bytes: 0 };
      this.counters.push(counter);
      this.update(counter);
    }
  }

  private read(): void {
    this.counters = this.counters.filter((counter) => this.update(counter));
  }

  /** False once the memory has been freed. */
  private update(counter: Counter): boolean {
    const buffer = counter.memory.deref()?.buffer;
    const bytes = buffer?.byteLength ?? 0;
    if (bytes !== counter.bytes) {
      const shared = (hasSharedMemory && (buffer as unknown) instanceof NativeSharedBuffer) || undefined;
      this.session.timeline.add("memory", counter.name, nowUs(), 0, { bytes, shared });
    }
    counter.bytes = bytes;
    return buffer !== undefined;
  }
}

/** Reads only plain properties: a getter or a linker's proxy among the imports would run the app's code. */
function memoriesOf(instance: WebAssembly.Instance, imports: WebAssembly.Imports): WebAssembly.Memory[] {
  const values = (owner: unknown): unknown[] =>
    Object.values(Object.getOwnPropertyDescriptors(owner ?? {})).map(({ value }) => value);
  const candidates = [...Object.values(instance.exports), ...values(imports).flatMap(values)];
  return candidates.filter((candidate) => candidate instanceof WebAssembly.Memory);
}
