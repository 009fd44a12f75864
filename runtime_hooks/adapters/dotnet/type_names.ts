// Names one of Mono's classes, as C# does and as the metadata does. The runtime's own function for that is not exported.
import { Element, KEYWORDS } from "./metadata/signatures";
import type { MonoRuntime } from "./mono_runtime";

// Mono's structures. A type's `data` is a class, or for these kinds the structure below.
const Type = { data: 0, kind: 6 } as const;
const ArrayType = { elementClass: 0, rank: 4 } as const;
const GenericClass = { definition: 0, arguments: 4, class: 16 } as const;
const Arguments = { count: 4, types: 8 } as const;
const ARGUMENT_COUNT_MASK = (1 << 22) - 1;
// A class holds its own type somewhere among these bytes.
const CLASS_BYTES = 256;
const MOST_ARGUMENTS = 32;
const MAX_NESTING = 16;
const CLASS_KEYWORDS = new Map(
  Object.entries({
    Boolean: "bool",
    Char: "char",
    SByte: "sbyte",
    Byte: "byte",
    Int16: "short",
    UInt16: "ushort",
    Int32: "int",
    UInt32: "uint",
    Int64: "long",
    UInt64: "ulong",
    Single: "float",
    Double: "double",
    Decimal: "decimal",
    String: "string",
    IntPtr: "nint",
    UIntPtr: "nuint",
    Object: "object",
  }),
);

/** As in a method's name, type arguments have no namespaces. */
export function className(mono: MonoRuntime, monoClass: number): string {
  return ofClass(mono, monoClass, 0, true);
}

function ofClass(mono: MonoRuntime, monoClass: number, depth: number, isQualified: boolean): string {
  if (depth > MAX_NESTING) return "…";
  const { rank, elementClass } = mono.shapeOf(monoClass);
  if (rank) return ofClass(mono, elementClass, depth + 1, isQualified) + brackets(rank);
  const generic = genericClassOf(mono, monoClass);
  return generic ? ofGeneric(mono, generic, depth, isQualified) : declared(mono, monoClass, [], isQualified);
}

function ofType(mono: MonoRuntime, type: number, depth: number): string {
  if (depth > MAX_NESTING) return "…";
  const [kind, data] = [kindOf(mono, type), mono.word(type + Type.data)];
  switch (kind) {
    case Element.class:
    case Element.valueType:
      return ofClass(mono, data, depth, false);
    case Element.vector:
      return ofClass(mono, data, depth, false) + brackets(1);
    case Element.array:
      return (
        ofClass(mono, mono.word(data + ArrayType.elementClass), depth, false) +
        brackets(mono.bytes()[data + ArrayType.rank] ?? 1)
      );
    case Element.genericInstance:
      return ofGeneric(mono, data, depth, false);
    default:
      return KEYWORDS.get(kind) ?? "?";
  }
}

function ofGeneric(mono: MonoRuntime, generic: number, depth: number, isQualified: boolean): string {
  const given = typesIn(mono, mono.word(generic + GenericClass.arguments)).map((type) =>
    ofType(mono, type, depth + 1),
  );
  return declared(mono, mono.word(generic + GenericClass.definition), given, isQualified);
}

/** Each enclosing class takes as many of the type arguments as its name says. */
function declared(mono: MonoRuntime, monoClass: number, given: string[], isQualified: boolean): string {
  const nesting = nestingOf(mono, monoClass);
  const name = nesting
    .map((each) =>
      each.name.replace(/`(\d+)$/, (_, count) => `<${given.splice(0, Number(count)).join(", ")}>`),
    )
    .join(".");
  const namespace = nesting[0]?.namespace;
  const keyword = namespace === "System" ? CLASS_KEYWORDS.get(name) : undefined;
  return keyword ?? (isQualified && namespace ? `${namespace}.${name}` : name);
}

/** A class as the metadata names it. With no `image`, it is in the core library. */
export interface ClassRef {
  image?: number;
  name: string;
  /** Nothing for one that is no class, such as an array. */
  typeArguments: (ClassRef | undefined)[];
}

export function classRef(mono: MonoRuntime, monoClass: number): ClassRef {
  const generic = genericClassOf(mono, monoClass);
  return generic ? genericRef(mono, generic, 0) : plainRef(mono, monoClass);
}

/** Of a generic method that has `count` of its own. Empty if they are not where they are expected. */
export function methodArguments(mono: MonoRuntime, method: number, count: number): (ClassRef | undefined)[] {
  const list = mono.methodInstanceOf(method);
  const types = list ? typesIn(mono, list) : [];
  return types.length === count ? types.map((type) => typeRef(mono, type, 0)) : [];
}

function plainRef(mono: MonoRuntime, monoClass: number): ClassRef {
  const nesting = nestingOf(mono, monoClass);
  const name = `${nesting[0]?.namespace}.${nesting.map((each) => each.name).join("/")}`;
  return { image: mono.imageOfClass(monoClass), name, typeArguments: [] };
}

function genericRef(mono: MonoRuntime, generic: number, depth: number): ClassRef {
  const types = typesIn(mono, mono.word(generic + GenericClass.arguments));
  const typeArguments = types.map((type) => typeRef(mono, type, depth + 1));
  return { ...plainRef(mono, mono.word(generic + GenericClass.definition)), typeArguments };
}

function typeRef(mono: MonoRuntime, type: number, depth: number): ClassRef | undefined {
  const [kind, data] = [kindOf(mono, type), mono.word(type + Type.data)];
  if (kind === Element.class || kind === Element.valueType) return plainRef(mono, data);
  if (kind === Element.genericInstance)
    return depth > MAX_NESTING ? undefined : genericRef(mono, data, depth);
  const [name] = [...CLASS_KEYWORDS].find(([, keyword]) => keyword === KEYWORDS.get(kind)) ?? [];
  return name ? { name: `System.${name}`, typeArguments: [] } : undefined;
}

function typesIn(mono: MonoRuntime, list: number): number[] {
  const length = Math.min(mono.word(list + Arguments.count) & ARGUMENT_COUNT_MASK, MOST_ARGUMENTS);
  return Array.from({ length }, (_, at) => mono.word(list + Arguments.types + 4 * at));
}

/** The outermost first. */
function nestingOf(mono: MonoRuntime, monoClass: number): { namespace: string; name: string }[] {
  const nesting = [];
  for (let each = monoClass; each && nesting.length < MAX_NESTING; each = mono.shapeOf(each).enclosing) {
    nesting.unshift(mono.describeClass(each));
  }
  return nesting;
}

/** 0 unless the class is an instance of a generic one. That structure points back to the class. */
function genericClassOf(mono: MonoRuntime, monoClass: number): number {
  for (let type = monoClass; type < monoClass + CLASS_BYTES; type += 4) {
    const data = mono.word(type + Type.data);
    const isOwn = data && mono.word(data + GenericClass.class) === monoClass;
    if (isOwn && kindOf(mono, type) === Element.genericInstance) return data;
  }
  return 0;
}

function kindOf(mono: MonoRuntime, type: number): number {
  return mono.bytes()[type + Type.kind] ?? 0;
}

function brackets(rank: number): string {
  return `[${",".repeat(Math.max(rank - 1, 0))}]`;
}
