// Writes a method's signature (ECMA-335, II.23.2) as C# does, without namespaces.

import type { Assembly } from "./assembly";
import { MethodDef, Table, TypeRef } from "./schema";
import type { Blob } from "./tables";

const HAS_TYPE_PARAMETERS = 0x10;
export const Element = {
  pointer: 0x0f,
  byReference: 0x10,
  valueType: 0x11,
  class: 0x12,
  typeParameter: 0x13,
  array: 0x14,
  genericInstance: 0x15,
  functionPointer: 0x1b,
  vector: 0x1d,
  methodTypeParameter: 0x1e,
  requiredModifier: 0x1f,
  optionalModifier: 0x20,
} as const;
export const KEYWORDS = new Map<number, string>([
  ..."void bool char sbyte byte short ushort int uint long ulong float double string"
    .split(" ")
    .map((keyword, index) => [index + 1, keyword] as const),
  [0x16, "TypedReference"],
  [0x18, "nint"],
  [0x19, "nuint"],
  [0x1c, "object"],
]);

export interface Signature {
  result: string;
  parameters: string[];
}

export function withoutArity(typeName: string): string {
  return typeName.replace(/`\d+$/, "");
}

export function signatureOf(assembly: Assembly, method: number): Signature {
  const blob = assembly.metadata.blob(Table.MethodDef, method, MethodDef.signature);
  return new SignatureReader(assembly, method, blob).signature();
}

class SignatureReader {
  constructor(
    private readonly assembly: Assembly,
    private readonly method: number,
    private readonly blob: Blob,
  ) {}

  signature(): Signature {
    if (this.blob.byte() & HAS_TYPE_PARAMETERS) this.blob.compressed();
    const count = this.blob.compressed();
    return { result: this.type(), parameters: this.types(count) };
  }

  private types(count: number): string[] {
    return Array.from({ length: count }, () => this.type());
  }

  private type(): string {
    const { assembly, blob } = this;
    const element = blob.byte();
    switch (element) {
      case Element.pointer:
        return `${this.type()}*`;
      case Element.byReference:
        return `ref ${this.type()}`;
      case Element.valueType:
      case Element.class:
        return this.namedType(blob.compressed());
      case Element.typeParameter:
        return assembly.typeOf(this.method).typeParameters[blob.compressed()] ?? "?";
      case Element.methodTypeParameter:
        return assembly.methodTypeParameters(this.method)[blob.compressed()] ?? "?";
      case Element.vector:
        return `${this.type()}[]`;
      case Element.array:
        return this.array();
      case Element.genericInstance: {
        const name = this.type();
        const list = this.types(blob.compressed()).join(", ");
        return name === "Nullable" ? `${list}?` : `${name}<${list}>`;
      }
      case Element.functionPointer: {
        const { result, parameters } = this.signature();
        return `delegate*<${[...parameters, result].join(", ")}>`;
      }
      case Element.requiredModifier:
      case Element.optionalModifier:
        blob.compressed();
        return this.type();
      default:
        return KEYWORDS.get(element) ?? "?";
    }
  }

  // The element type, the rank, then a counted list of sizes and one of lower bounds.
  private array(): string {
    const name = `${this.type()}[${",".repeat(this.blob.compressed() - 1)}]`;
    for (let list = 0; list < 2; list++) {
      for (let left = this.blob.compressed(); left > 0; left--) this.blob.compressed();
    }
    return name;
  }

  private namedType(coded: number): string {
    const row = coded >> 2;
    const isReference = (coded & 3) === 1;
    const { assembly } = this;
    const name = isReference
      ? assembly.metadata.text(Table.TypeRef, row, TypeRef.name)
      : assembly.type(row).name;
    return name === "Decimal" ? "decimal" : withoutArity(name);
  }
}
