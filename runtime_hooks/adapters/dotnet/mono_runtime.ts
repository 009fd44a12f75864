// Reads Mono's own structures. They are private, so `MethodCatalog` checks them against the metadata.
import { METHOD_BITS, WRAPPER_MASK } from "../../assembly/dotnet/layout";
import { TOKEN_ROW } from "./metadata/schema";
import { METADATA_SIGNATURE, readText, readUnsigned } from "./metadata/tables";

const Method = { flags: 0, implementationFlags: 2, token: 4, class: 8, name: 16 } as const;
const Class = {
  element: 0,
  rank: 14,
  instanceSize: 16,
  enclosing: 32,
  image: 36,
  name: 40,
  namespace: 44,
} as const;
// An instance of a generic method points to its definition from somewhere among these bytes.
const INFLATED = { from: 24, to: 56 } as const;
// An object starts with its vtable, which starts with its class.
const Text = { length: 8, characters: 12 } as const;
const EXCEPTION_MESSAGE = 12;
// An image points to its metadata from somewhere among its first fields.
const IMAGE_FIELDS = 64;
const NO_INLINING = 8;
const GENERATED_NAME = "<".charCodeAt(0);
const MAX_TEXT_LENGTH = 1000;
const utf16 = new TextDecoder("utf-16le");

export const REQUIRED_EXPORTS = ["malloc", "free", "mono_wasm_method_get_full_name"] as const;
export type MonoExports = Record<(typeof REQUIRED_EXPORTS)[number], (argument: number) => number>;

export class MonoRuntime {
  private view = new Uint8Array();

  constructor(
    readonly memory: WebAssembly.Memory,
    private readonly exports: MonoExports,
  ) {}

  readonly bytes = (): Uint8Array => {
    if (!this.view.length) this.view = new Uint8Array(this.memory.buffer);
    return this.view;
  };

  /** 0 outside the memory, so that following a wrong pointer cannot throw. */
  word(address: number): number {
    return readUnsigned(this.bytes(), address, 4);
  }

  setWord(address: number, value: number): void {
    const bytes = this.bytes();
    for (let at = 0; at < 4; at++) bytes[address + at] = value >>> (8 * at);
  }

  /** Zeroed. */
  allocate(size: number): number {
    const address = this.exports.malloc(size) >>> 0;
    if (!address) throw new Error("the runtime is out of memory");
    this.bytes().fill(0, address, address + size);
    return address;
  }

  copyIn(bytes: ArrayLike<number>): number {
    const address = this.allocate(bytes.length);
    this.bytes().set(bytes, address);
    return address;
  }

  copyText(text: string): number {
    return this.copyIn(new TextEncoder().encode(`${text}\0`));
  }

  free(address: number): void {
    this.exports.free(address);
  }

  cString(address: number): string {
    return readText(this.bytes(), address);
  }

  utf16(address: number, byteLength: number): string {
    return utf16.decode(this.bytes().subarray(address, address + byteLength));
  }

  methodName(method: number): string {
    return this.cString(this.word(method + Method.name));
  }

  methodRow(method: number): number {
    return this.word(method + Method.token) & TOKEN_ROW;
  }

  /** Whether the runtime generated it. */
  isWrapper(method: number): boolean {
    return (this.word(method + METHOD_BITS) & WRAPPER_MASK) !== 0;
  }

  methodFlags(method: number): { flags: number; implementationFlags: number } {
    const read = (offset: number) => readUnsigned(this.bytes(), method + offset, 2);
    return { flags: read(Method.flags), implementationFlags: read(Method.implementationFlags) };
  }

  /** Whether the compiler made its type, as for an iterator or a closure. */
  isOfGeneratedType(method: number): boolean {
    return this.bytes()[this.word(this.classPointerOf(method) + Class.name)] === GENERATED_NAME;
  }

  classOf(method: number): { namespace: string; name: string } {
    return this.describeClass(this.classPointerOf(method));
  }

  classPointerOf(method: number): number {
    return this.word(method + Method.class);
  }

  imageOf(method: number): number {
    return this.imageOfClass(this.classPointerOf(method));
  }

  imageOfClass(address: number): number {
    return this.word(address + Class.image);
  }

  /** The list of a generic method's own type arguments, or 0. It follows the method's definition and its type's list. */
  methodInstanceOf(method: number): number {
    for (let field = method + INFLATED.from; field < method + INFLATED.to; field += 4) {
      const definition = this.word(field);
      const same = (offset: number) => this.word(definition + offset) === this.word(method + offset);
      if (definition && definition !== method && same(Method.token) && same(Method.name))
        return this.word(field + 8);
    }
    return 0;
  }

  metadataOf(image: number): number | undefined {
    const fields = Array.from({ length: IMAGE_FIELDS }, (_, index) => this.word(image + 4 * index));
    return fields.find((pointer) => this.word(pointer) === METADATA_SIGNATURE);
  }

  fullName(method: number): string {
    const text = this.exports.mono_wasm_method_get_full_name(method) >>> 0;
    const name = this.cString(text);
    this.free(text);
    return name;
  }

  /** An inlined method raises no events. */
  preventInlining(method: number): void {
    this.setNoInlining(method + Method.implementationFlags);
  }

  setNoInlining(flagsAddress: number): void {
    const bytes = this.bytes();
    bytes[flagsAddress] = (bytes[flagsAddress] ?? 0) | NO_INLINING;
  }

  classAt(object: number): number {
    return this.word(this.word(object));
  }

  /** `rank` is 0 unless it is an array, and `enclosing` unless it is nested. */
  shapeOf(address: number): { rank: number; elementClass: number; instanceSize: number; enclosing: number } {
    return {
      rank: this.bytes()[address + Class.rank] ?? 0,
      elementClass: this.word(address + Class.element),
      instanceSize: this.word(address + Class.instanceSize),
      enclosing: this.word(address + Class.enclosing),
    };
  }

  typeNameOf(object: number): string {
    const { namespace, name } = this.describeClass(this.classAt(object));
    return namespace ? `${namespace}.${name}` : name;
  }

  /** The start of a System.String; nothing for null or any other object. */
  text(object: number): string | undefined {
    if (!object || this.typeNameOf(object) !== "System.String") return undefined;
    const length = Math.min(this.word(object + Text.length), MAX_TEXT_LENGTH);
    return this.utf16(object + Text.characters, 2 * length);
  }

  messageOf(exception: number): string | undefined {
    return this.text(this.word(exception + EXCEPTION_MESSAGE));
  }

  describeClass(address: number): { namespace: string; name: string } {
    const read = (field: number) => this.cString(this.word(address + field));
    return { namespace: read(Class.namespace), name: read(Class.name) };
  }
}
