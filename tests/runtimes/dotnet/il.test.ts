import { expect, test } from "vitest";
import { decode, extend } from "../../../runtime_hooks/adapters/dotnet/il";

const [NOP, BREAK, DUP, POP] = [0x00, 0x01, 0x25, 0x26];
const bytes = (hex: string) => Uint8Array.from(Buffer.from(hex.replaceAll(" ", ""), "hex"));

function extended(hex: string, around: number[]): Uint8Array {
  const additions = { first: [NOP, BREAK], around: new Set(around), before: [DUP], after: [POP] };
  return Uint8Array.from(extend(bytes(hex), decode(bytes(hex)) ?? [], additions).code);
}

test("a jump to a call lands on what is added before it, and before its prefix", () => {
  // ldarg.0; brtrue.s +1; ret; constrained. T; callvirt M; ret
  expect(extended("02 2d01 2a fe1601000002 6f01000006 2a", [10])).toEqual(
    bytes("0001 02 3a01000000 2a 25 fe1601000002 6f01000006 26 2a"),
  );
});

test("a switch and a jump back to the start follow their targets", () => {
  // ldarg.0; switch (+0, +5); call M; br.s -21
  expect(extended("02 45 02000000 00000000 05000000 2801000006 2beb", [14])).toEqual(
    bytes("0001 02 45 02000000 00000000 07000000 25 2801000006 26 38e6ffffff"),
  );
});

test.each([
  ["an unknown opcode", "24 2a"],
  ["an operand that is cut off", "20 0100"],
  ["half an opcode", "00 fe"],
  ["a switch that is too long", "45 ffffffff 2a"],
  ["a jump into an operand", "2b01 1f05 2a"],
  ["a jump past the end", "2b01 2a"],
])("IL with %s is refused", (_, hex) => {
  expect(decode(bytes(hex))).toBeUndefined();
});
