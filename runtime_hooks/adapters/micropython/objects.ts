// Reads MicroPython's objects from its memory.
import * as layout from "../../assembly/micropython/layout";
import { Bytecode } from "./bytecode";

export const REQUIRED_EXPORTS = [
  "malloc",
  "free",
  "mp_js_do_exec",
  "proxy_convert_mp_to_js_obj_cside",
] as const;
export type CExports = Record<(typeof REQUIRED_EXPORTS)[number], (...args: number[]) => number>;

// A value, as it is handed to JavaScript: its kind and two words.
const VALUE_BYTES = 12;
const TEXT_KIND = 5;
const DICT_SLOT_COUNT = 8;
const DICT_SLOTS = 12;
const SLOT_BYTES = 8;
const RAW_CODE_BYTECODE = 4;
const decoder = new TextDecoder();

/** A string that the interpreter has interned, as an object. */
const interned = (id: number) => (id << 3) | 2;

export class Objects {
  private readonly value: number;

  constructor(
    readonly memory: WebAssembly.Memory,
    private readonly c: CExports,
    /** The first block that `malloc` gave. */
    private readonly firstBlock: number,
  ) {
    this.value = c.malloc(VALUE_BYTES);
  }

  word(address: number): number {
    return new DataView(this.memory.buffer).getUint32(address, true);
  }

  text(address: number, length: number): string {
    return decoder.decode(new Uint8Array(this.memory.buffer, address, length));
  }

  /** Frozen code lies in the module's data, which ends before anything that `malloc` gives. */
  isFrozen(address: number): boolean {
    return address < this.firstBlock;
  }

  bytecodeAt(address: number): Bytecode {
    return new Bytecode(new Uint8Array(this.memory.buffer), address);
  }

  /** The address of a child's bytecode. It is behind a header if its first two bytes are 0. */
  childOf(callable: number, child: number): number {
    const prototype = this.word(this.word(callable + layout.FUNCTION_CHILDREN) + 4 * child);
    return this.word(prototype) & 0xffff ? prototype : this.word(prototype + RAW_CODE_BYTECODE);
  }

  /** From the table of the function's module, where index 0 is the file. */
  nameId(callable: number, index: number): number {
    const names = this.word(this.word(callable + layout.FUNCTION_CONTEXT) + layout.CONTEXT_NAMES);
    return this.word(names + 2 * index) & 0xffff;
  }

  name(callable: number, index: number): string {
    return this.textOf(interned(this.nameId(callable, index))) ?? "";
  }

  /** The `__name__` in the function's globals. `nameKey` is the id of that string. */
  moduleName(callable: number, nameKey: number): string | undefined {
    const slot = this.globalSlots(callable).find((address) => this.word(address) === interned(nameKey));
    return slot ? this.textOf(this.word(slot + 4)) : undefined;
  }

  /** The id of the string that is this key of the function's globals. */
  keyId(callable: number, key: string): number | undefined {
    const keys = this.globalSlots(callable).map((address) => this.word(address));
    const found = keys.find((object) => object === interned(object >> 3) && this.textOf(object) === key);
    return found && found >> 3;
  }

  /** Throws if the code raises. */
  run(code: string): void {
    const bytes = new TextEncoder().encode(`${code}\0`);
    const address = this.c.malloc(bytes.length);
    new Uint8Array(this.memory.buffer).set(bytes, address);
    this.c.mp_js_do_exec(address, bytes.length - 1, this.value);
    this.c.free(address);
    if ((this.word(this.value) | 0) >= 0) return;
    const traceback = this.text(this.word(this.value + 8), this.word(this.value + 4));
    throw new Error(traceback.trim().split("\n").at(-1));
  }

  private globalSlots(callable: number): number[] {
    const globals = this.word(this.word(callable + layout.FUNCTION_CONTEXT) + layout.CONTEXT_GLOBALS);
    const slots = this.word(globals + DICT_SLOTS);
    return Array.from(
      { length: this.word(globals + DICT_SLOT_COUNT) },
      (_, slot) => slots + slot * SLOT_BYTES,
    );
  }

  private textOf(object: number): string | undefined {
    this.c.proxy_convert_mp_to_js_obj_cside(object, this.value);
    if (this.word(this.value) !== TEXT_KIND) return undefined;
    return this.text(this.word(this.value + 8), this.word(this.value + 4));
  }
}
