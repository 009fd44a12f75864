// Reads MicroPython's bytecode, of version 6, for what a function object does not hold: its line and its class.

const MAKERS = [0x20, 0x21, 0x32, 0x33];
const LOAD_BUILD_CLASS = 0x54;
const UNWIND_JUMP = 0x40;
const JUMP = 0x42;
const POP_JUMP_IF_FALSE = 0x44;
const POP_EXCEPT_JUMP = 0x4a;
const RETURN_VALUE = 0x63;
const RAISE_FROM = 0x66;
// By an opcode's upper four bits.
const NUMBERED = [1, 2, 3];
const JUMPING = 4;
// An opcode with none of these bits has one more byte.
const NO_EXTRA_BYTE = 0x9e;

/** A function or class that some code defines. */
export interface Definition {
  /** Its place among the code's children. */
  child: number;
  line: number;
  isClass: boolean;
}

export class Bytecode {
  /** In its module's table of names. */
  readonly nameIndex: number;
  private readonly lineTable: number;
  private readonly lineTableEnd: number;
  private readonly opcodes: number;
  private at: number;

  constructor(
    private readonly memory: Uint8Array,
    address: number,
  ) {
    this.at = address;
    const [first = 0, ...more] = this.continued();
    const bits = (bytes: number[], bit: number) =>
      bytes.reduce((sum, byte, place) => sum | (((byte >> bit) & 1) << place), 0);
    const argumentCount = (first & 3) + (bits(more, 2) << 2) + bits(more, 3);
    const sizes = this.continued();
    this.lineTableEnd = sizes.reduce(
      (end, byte, place) => end + (((byte & 0x7e) >> 1) << (6 * place)),
      this.at,
    );
    this.opcodes = this.lineTableEnd + bits(sizes, 0);
    this.nameIndex = this.number();
    for (let argument = 0; argument < argumentCount; argument++) this.number();
    this.lineTable = this.at;
  }

  /** The code has no length. It ends with the first exit that nothing jumps past. */
  *definitions(): Generator<Definition> {
    const lineAt = this.lineReader();
    let isClass = false;
    this.at = this.opcodes;
    for (let furthest = 0; this.at < this.memory.length; ) {
      const offset = this.at - this.opcodes;
      const opcode = this.byte();
      const operand = NUMBERED.includes(opcode >> 4) ? this.number() : 0;
      if (opcode >> 4 === JUMPING) furthest = Math.max(furthest, this.target(opcode));
      if (!(opcode & NO_EXTRA_BYTE)) this.at++;
      if (MAKERS.includes(opcode)) {
        yield { child: operand, line: lineAt(offset), isClass };
        isClass = false;
      }
      isClass ||= opcode === LOAD_BUILD_CLASS;
      const leaves =
        [UNWIND_JUMP, JUMP, POP_EXCEPT_JUMP].includes(opcode) ||
        (opcode >= RETURN_VALUE && opcode <= RAISE_FROM);
      if (leaves && this.at > furthest) return;
    }
  }

  /** Gives the lines of offsets that never fall. */
  private lineReader(): (offset: number) => number {
    let [entry, reached, line] = [this.lineTable, 0, 1];
    return (offset) => {
      while (entry < this.lineTableEnd) {
        const [first = 0, second = 0] = this.memory.subarray(entry, entry + 2);
        const isLong = first >= 0x80;
        const bytes = first & (isLong ? 0xf : 0x1f);
        if (reached + bytes > offset) break;
        reached += bytes;
        line += isLong ? ((first & 0x70) << 4) | second : first >> 5;
        entry += isLong ? 2 : 1;
      }
      return line;
    };
  }

  private target(opcode: number): number {
    const first = this.byte();
    const isLong = first >= 0x80;
    const distance = isLong ? (first & 0x7f) | (this.byte() << 7) : first;
    const bias = opcode <= POP_JUMP_IF_FALSE ? (isLong ? 0x4000 : 0x40) : 0;
    return this.at + distance - bias;
  }

  private byte(): number {
    return this.memory[this.at++] ?? 0;
  }

  /** A set top bit says that another byte follows. */
  private continued(): number[] {
    const bytes = [this.byte()];
    while ((bytes.at(-1) ?? 0) >= 0x80) bytes.push(this.byte());
    return bytes;
  }

  private number(): number {
    return this.continued().reduce((sum, byte) => (sum << 7) | (byte & 0x7f), 0);
  }
}
