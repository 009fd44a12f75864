// Reads a method's IL (ECMA-335, III), and adds instructions to it. The method has no exception clauses.

export interface Instruction {
  offset: number;
  end: number;
  /** Of a two-byte opcode, both bytes. */
  opcode: number;
  /** The offsets that it can jump to. */
  targets: number[];
}

export const Op = {
  call: 0x28,
  calli: 0x29,
  switch: 0x45,
  callvirt: 0x6f,
  newobj: 0x73,
  constrained: 0xfe16,
  tail: 0xfe14,
} as const;

const TWO_BYTES = 0xfe;
const SHORT_BRANCHES = { first: 0x2b, last: 0x37, toLong: 0x0d };
const LONG_BRANCHES = { first: 0x38, last: 0x44 };
// By the size of their operands, the opcodes that have one: single ones, and ranges. `leave` and `jmp`
// are not listed, so that IL that has them is refused.
const OPERANDS: [size: number, ...opcodes: (number | [number, number])[]][] = [
  [
    0,
    [0x00, 0x0d],
    [0x14, 0x1e],
    0x25,
    0x26,
    0x2a,
    [0x46, 0x6e],
    0x76,
    0x7a,
    [0x82, 0x8b],
    0x8e,
    [0x90, 0xa2],
  ],
  [0, [0xb3, 0xba], 0xc3, [0xd1, 0xdb], 0xdf, 0xe0, [0xfe00, 0xfe05], 0xfe0f, 0xfe13, 0xfe14, 0xfe17, 0xfe18],
  [0, 0xfe1d, 0xfe1e],
  [1, [0x0e, 0x13], 0x1f, [0x2b, 0x37], 0xfe12, 0xfe19],
  [2, [0xfe09, 0xfe0e]],
  [4, 0x20, 0x22, 0x28, 0x29, [0x38, 0x45], [0x6f, 0x75], 0x79, [0x7b, 0x81], 0x8c, 0x8d, 0x8f, [0xa3, 0xa5]],
  [4, 0xc2, 0xc6, 0xd0, 0xfe06, 0xfe07, 0xfe15, 0xfe16, 0xfe1c],
  [8, 0x21, 0x23],
];
const OPERAND_SIZES = new Map(
  OPERANDS.flatMap(([size, ...opcodes]) =>
    opcodes.flatMap((range) => {
      const [first, last] = typeof range === "number" ? [range, range] : range;
      return Array.from({ length: last - first + 1 }, (_, step) => [first + step, size] as const);
    }),
  ),
);

/** Nothing if it has an instruction that is not understood, or jumps into the middle of one. */
export function decode(code: Uint8Array): Instruction[] | undefined {
  const view = new DataView(code.buffer, code.byteOffset, code.length);
  const instructions: Instruction[] = [];
  for (let offset = 0; offset < code.length; ) {
    const isWide = code[offset] === TWO_BYTES && offset + 1 < code.length;
    const opcode = isWide ? view.getUint16(offset) : view.getUint8(offset);
    const operand = offset + (isWide ? 2 : 1);
    let end = operand + (OPERAND_SIZES.get(opcode) ?? code.length);
    if (opcode === Op.switch && end <= code.length) end += 4 * view.getUint32(operand, true);
    if (end > code.length) return undefined;
    const targets = [];
    if (isIn(SHORT_BRANCHES, opcode)) targets.push(end + view.getInt8(operand));
    if (isIn(LONG_BRANCHES, opcode)) targets.push(end + view.getInt32(operand, true));
    for (let at = operand + 4; opcode === Op.switch && at < end; at += 4) {
      targets.push(end + view.getInt32(at, true));
    }
    instructions.push({ offset, end, opcode, targets });
    offset = end;
  }
  const starts = new Set(instructions.map(({ offset }) => offset));
  return instructions.every(({ targets }) => targets.every((to) => starts.has(to)))
    ? instructions
    : undefined;
}

export interface Additions {
  /** No jump leads to these. */
  first: number[];
  /** For the instructions at these offsets. */
  around: ReadonlySet<number>;
  before: number[];
  after: number[];
}

export interface Extended {
  code: number[];
  /** The instruction that has moved to each offset. */
  moved: Map<number, Instruction>;
}

/** Every branch becomes a long one. */
export function extend(code: Uint8Array, instructions: Instruction[], additions: Additions): Extended {
  const extended = [...additions.first];
  const moved = new Map<number, Instruction>();
  const landings = new Map<number, number>();
  const jumps: { at: number; from: number; target: number }[] = [];
  let isAround = false;
  for (const [index, instruction] of instructions.entries()) {
    const { offset, end, opcode, targets } = instruction;
    landings.set(offset, extended.length);
    if (!isAround && additions.around.has(offsetAfterPrefixes(instructions, index))) {
      extended.push(...additions.before);
      isAround = true;
    }
    moved.set(extended.length, instruction);
    if (opcode === Op.switch) extended.push(opcode, ...word(targets.length));
    else if (isIn(SHORT_BRANCHES, opcode)) extended.push(opcode + SHORT_BRANCHES.toLong);
    else extended.push(...code.subarray(offset, targets.length ? offset + 1 : end));
    const from = extended.length + 4 * targets.length;
    for (const target of targets) {
      jumps.push({ at: extended.length, from, target });
      extended.push(...word(0));
    }
    if (additions.around.has(offset)) {
      extended.push(...additions.after);
      isAround = false;
    }
  }
  for (const { at, from, target } of jumps)
    extended.splice(at, 4, ...word((landings.get(target) ?? 0) - from));
  return { code: extended, moved };
}

function offsetAfterPrefixes(instructions: Instruction[], index: number): number {
  let at = index;
  while (instructions[at]?.opcode === Op.constrained || instructions[at]?.opcode === Op.tail) at++;
  return instructions[at]?.offset ?? -1;
}

function isIn({ first, last }: { first: number; last: number }, opcode: number): boolean {
  return first <= opcode && opcode <= last;
}

function word(value: number): number[] {
  return [value & 0xff, (value >> 8) & 0xff, (value >> 16) & 0xff, value >>> 24];
}

const [LDC_I4, LDC_I8, CONV_U, DUP, ADD] = [0x20, 0x21, 0xe0, 0x25, 0x58];
const [LDIND_I8, STIND_I4, STIND_I8] = [0x4c, 0x54, 0x55];

/** `*(long*)address += 1` */
export function increment(address: number): number[] {
  return [LDC_I4, ...word(address), CONV_U, DUP, LDIND_I8, LDC_I8, ...word(1), ...word(0), ADD, STIND_I8];
}

/** `*(int*)address = value` */
export function assignment(address: number, value: number): number[] {
  return [LDC_I4, ...word(address), CONV_U, LDC_I4, ...word(value), STIND_I4];
}
