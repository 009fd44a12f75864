// Catches the texts that MicroPython compiles, which it does not keep: snippets, and the files that it reads.

const SNIPPET_FILE = "<stdin>";
const MAX_SOURCE_BYTES = 2 << 20;
// The first letter of a text, for `Sources`.
const TEXT = "t";
const PATH_BYTES = 4096;

type Import = (...args: number[]) => number;

export class Texts {
  memory: WebAssembly.Memory | undefined;
  /** By file descriptor. */
  private readonly reading = new Map<number, { name: string; chunks: Uint8Array[]; size: number }>();
  /** MicroPython runs a text as soon as it has compiled it. */
  private latest: { name: string; text: string } | undefined;

  /** `length` is in bytes. */
  noteSnippet(address: number, length: number): void {
    if (length <= MAX_SOURCE_BYTES) this.note(SNIPPET_FILE, [this.bytes(address, length)]);
  }

  /** The text that the top level of this file was just compiled from, if it was seen. */
  take(file: string): string | undefined {
    const { latest } = this;
    this.latest = undefined;
    return latest?.name === baseName(file) ? TEXT + latest.text : undefined;
  }

  /** Emscripten's file calls, as they are in `env` and in the WASI namespace. */
  watching(imports: WebAssembly.Imports): WebAssembly.Imports {
    const watchers: Record<string, (result: number, ...args: number[]) => void> = {
      __syscall_openat: (descriptor, _folder, path = 0) => {
        const start = this.bytes(path, PATH_BYTES);
        const name = baseName(new TextDecoder().decode(start.subarray(0, start.indexOf(0))));
        if (descriptor >= 0 && name.endsWith(".py"))
          this.reading.set(descriptor, { name, chunks: [], size: 0 });
      },
      fd_read: (error, descriptor = 0, vectors = 0, _count = 0, total = 0) => {
        const file = this.reading.get(descriptor);
        if (!file || error || !this.memory) return;
        const words = new DataView(this.memory.buffer);
        const length = words.getUint32(total, true);
        file.chunks.push(this.bytes(words.getUint32(vectors, true), length).slice());
        file.size += length;
        if (file.size > MAX_SOURCE_BYTES) this.reading.delete(descriptor);
      },
      fd_close: (_error, descriptor = 0) => {
        const file = this.reading.get(descriptor);
        this.reading.delete(descriptor);
        if (file) this.note(file.name, file.chunks);
      },
    };
    const watched = (namespace: WebAssembly.ModuleImports) => {
      const present = Object.entries(watchers).filter(([name]) => typeof namespace[name] === "function");
      const replaced = present.map(([name, watch]) => [
        name,
        (...args: number[]) => {
          const result = (namespace[name] as Import)(...args);
          watch(result, ...args);
          return result;
        },
      ]);
      return { ...namespace, ...Object.fromEntries(replaced) };
    };
    return Object.fromEntries(Object.entries(imports).map(([name, namespace]) => [name, watched(namespace)]));
  }

  private bytes(address: number, length: number): Uint8Array {
    return new Uint8Array(this.memory?.buffer ?? new ArrayBuffer(0)).subarray(address, address + length);
  }

  private note(name: string, chunks: Uint8Array[]): void {
    const decoder = new TextDecoder();
    this.latest = { name, text: chunks.map((chunk) => decoder.decode(chunk, { stream: true })).join("") };
  }
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
