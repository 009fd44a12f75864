// An assembly's types and methods, each known by its row.

import {
  Assembly as AssemblyColumn,
  CustomAttribute,
  GenericParam,
  MemberRef,
  MethodDef,
  NestedClass,
  Table,
  TOKEN_ROW,
  TypeDef,
} from "./schema";
import type { Metadata } from "./tables";

const STATE_MACHINE = /^<(.+)>d(?:__\d+)?(?:`\d+)?$/;
const SPECIAL_NAME = 0x800;
const ATTRIBUTE_PARENT_TAG_BITS = 5;

export interface Type {
  readonly row: number;
  /** As in the metadata, so a generic type's ends with its arity: List`1. */
  readonly name: string;
  /** Of the outermost type. */
  readonly namespace: string;
  readonly enclosing: Type | undefined;
  /** Those of the enclosing types come first. */
  readonly typeParameters: readonly string[];
}

/** What the compiler makes of an async method or an iterator, whose own body only starts it. */
export interface StateMachine {
  readonly type: Type;
  readonly kickoff: number;
  readonly isIterator: boolean;
}

export class Assembly {
  readonly name: string;
  private readonly types = new Map<number, Type>();
  private readonly members = new Map<Type, Map<string, number[]>>();
  private readonly machines = new Map<Type, StateMachine[]>();
  private readonly enclosingRows = new Map<number, number>();
  private readonly nestedRows = new Map<number, number[]>();

  constructor(readonly metadata: Metadata) {
    this.name = metadata.text(Table.Assembly, 1, AssemblyColumn.name);
    for (let row = 1; row <= metadata.rows(Table.NestedClass); row++) {
      const nested = metadata.cell(Table.NestedClass, row, NestedClass.nested);
      const enclosing = metadata.cell(Table.NestedClass, row, NestedClass.enclosing);
      this.enclosingRows.set(nested, enclosing);
      append(this.nestedRows, enclosing, nested);
    }
  }

  get methodCount(): number {
    return this.metadata.rows(Table.MethodDef);
  }

  methodName(method: number): string {
    return this.metadata.text(Table.MethodDef, method, MethodDef.name);
  }

  /** Empty for a generic method's instantiation. */
  calleeName(token: number): string {
    const [table, row] = [token >>> 24, token & TOKEN_ROW];
    if (table === Table.MethodDef) return this.methodName(row);
    return table === Table.MemberRef ? this.metadata.text(table, row, MemberRef.name) : "";
  }

  /** True of accessors, operators and constructors. */
  hasSpecialName(method: number): boolean {
    return (this.metadata.cell(Table.MethodDef, method, MethodDef.flags) & SPECIAL_NAME) !== 0;
  }

  methodTypeParameters(method: number): string[] {
    return this.genericParameters((method << 1) | 1);
  }

  typeOf(method: number): Type {
    return this.type(this.metadata.lastRowUpTo(Table.TypeDef, TypeDef.firstMethod, method));
  }

  type(row: number): Type {
    let type = this.types.get(row);
    if (!type) {
      const enclosingRow = this.enclosingRows.get(row);
      const enclosing = enclosingRow ? this.type(enclosingRow) : undefined;
      type = {
        row,
        name: this.metadata.text(Table.TypeDef, row, TypeDef.name),
        namespace: enclosing?.namespace ?? this.metadata.text(Table.TypeDef, row, TypeDef.namespace),
        enclosing,
        typeParameters: this.genericParameters(row << 1),
      };
      this.types.set(row, type);
    }
    return type;
  }

  methodsNamed(type: Type, name: string): readonly number[] {
    let byName = this.members.get(type);
    if (!byName) {
      byName = new Map();
      const end = this.firstMethod(type.row + 1);
      for (let row = this.firstMethod(type.row); row < end; row++) append(byName, this.methodName(row), row);
      this.members.set(type, byName);
    }
    return byName.get(name) ?? [];
  }

  /** The state machines of this type's methods. */
  stateMachines(type: Type): readonly StateMachine[] {
    let machines = this.machines.get(type);
    if (!machines) {
      const nested = this.nestedRows.get(type.row) ?? [];
      machines = nested.flatMap((row) => this.asStateMachine(this.type(row), type) ?? []);
      this.machines.set(type, machines);
    }
    return machines;
  }

  private asStateMachine(type: Type, owner: Type): StateMachine | undefined {
    const method = STATE_MACHINE.exec(type.name)?.[1];
    if (!method) return undefined;
    // A type's name has dashes where an explicit interface implementation's has dots.
    const overloads = this.methodsNamed(owner, method.replaceAll("-", "."));
    const kickoff = overloads.length === 1 ? overloads[0] : overloads.find((row) => this.names(row, type));
    const has = (name: string) => this.methodsNamed(type, name).length > 0;
    const isIterator = !has("SetStateMachine") || has("System.IAsyncDisposable.DisposeAsync");
    return kickoff ? { type, kickoff, isIterator } : undefined;
  }

  /** Whether the method has an attribute like [AsyncStateMachine(typeof(type))], whose value ends in 00 00. */
  private names(method: number, type: Type): boolean {
    const { metadata } = this;
    return metadata
      .rowsWith(Table.CustomAttribute, CustomAttribute.parent, method << ATTRIBUTE_PARENT_TAG_BITS)
      .map((row) => metadata.blob(Table.CustomAttribute, row, CustomAttribute.value).text())
      .some((value) => value.replaceAll("\\", "").endsWith(`+${type.name}\0\0`));
  }

  private firstMethod(typeRow: number): number {
    if (typeRow > this.metadata.rows(Table.TypeDef)) return this.methodCount + 1;
    return this.metadata.cell(Table.TypeDef, typeRow, TypeDef.firstMethod);
  }

  private genericParameters(owner: number): string[] {
    const rows = this.metadata.rowsWith(Table.GenericParam, GenericParam.owner, owner);
    return rows.map((row) => this.metadata.text(Table.GenericParam, row, GenericParam.name));
  }
}

function append<Key>(lists: Map<Key, number[]>, key: Key, row: number): void {
  const list = lists.get(key);
  if (list) list.push(row);
  else lists.set(key, [row]);
}
