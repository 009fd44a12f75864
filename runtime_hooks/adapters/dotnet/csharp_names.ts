// Names a method as it was written, undoing what the C# compiler does to lambdas, local functions, async
// methods and iterators.

import { CALL, RESUME, START, STEP } from "../../assembly/dotnet/layout";
import type { Assembly, Type } from "./metadata/assembly";
import { signatureOf, withoutArity } from "./metadata/signatures";

export interface CSharpMethod {
  name: string;
  /** What entering it means for the function that it belongs to. */
  role: number;
  /** The same for a state machine and the method that starts it. */
  definition: number;
  /** The method that holds the code as it was written. */
  body: number;
  /** The declaring method as in the metadata, for callspecs. */
  namespace: string;
  type: string;
  method: string;
}

const LAMBDA = /^<(.+)>b__(?:\d+_)?(\d+)$/;
const LOCAL_FUNCTION = /^<(.+)>g__(.+)\|[\d_]+$/;
const ITERATOR_FINALLY = /^<>m__Finally(\d+)$/;
const CLOSURE_TYPE = /^<>c(?:__|`|$)/;
export const EXPORT_WRAPPER = /^__Wrapper_(.+)_\d+$/;
const TOP_LEVEL_STATEMENTS = "<Main>$";
const OPERATORS = new Map(
  Object.entries({
    Addition: "+",
    UnaryPlus: "+",
    Subtraction: "-",
    UnaryNegation: "-",
    Multiply: "*",
    Division: "/",
    Modulus: "%",
    Increment: "++",
    Decrement: "--",
    Equality: "==",
    Inequality: "!=",
    LessThan: "<",
    LessThanOrEqual: "<=",
    GreaterThan: ">",
    GreaterThanOrEqual: ">=",
    BitwiseAnd: "&",
    BitwiseOr: "|",
    ExclusiveOr: "^",
    OnesComplement: "~",
    LogicalNot: "!",
    LeftShift: "<<",
    RightShift: ">>",
    UnsignedRightShift: ">>>",
    True: "true",
    False: "false",
  }),
);

/**
 * `typeArguments` are those of the method's type and then its own; without them the name has none.
 * Returns nothing for the compiler's plumbing, which is not recorded.
 */
export function describeMethod(
  assembly: Assembly,
  row: number,
  typeArguments: readonly string[] = [],
): CSharpMethod | undefined {
  const origin = originOf(assembly, row);
  if (!origin) return undefined;
  const { written, suffix, ...identity } = origin;
  const compiledName = assembly.methodName(written);
  const inner = innerFunction(compiledName);
  const method = inner?.declaredBy ?? compiledName;
  let type = assembly.typeOf(written);
  if (CLOSURE_TYPE.test(type.name) && type.enclosing) {
    if (!inner) return undefined;
    type = type.enclosing;
  }
  if (isPlumbing(type, method)) return undefined;

  const overloads = assembly.methodsNamed(type, method);
  const declaring = inner ? (overloads[0] ?? written) : written;
  const rest = typeArguments.slice(type.typeParameters.length);
  const own = inner ? rest.splice(assembly.methodTypeParameters(declaring).length) : [];
  let name = `${typeName(type, typeArguments)}.${memberName(assembly, declaring, method, type)}${bracketed(rest)}`;
  if (inner) name += `.${inner.name}${bracketed(own)}`;
  else if (overloads.length > 1) name += `(${signatureOf(assembly, written).parameters.join(", ")})`;
  return { ...identity, name: name + suffix, namespace: type.namespace, type: metadataName(type), method };
}

type Origin = Pick<CSharpMethod, "role" | "definition" | "body"> & { written: number; suffix: string };

function originOf(assembly: Assembly, row: number): Origin | undefined {
  const type = assembly.typeOf(row);
  const plain = { role: CALL, definition: row, body: row, written: row, suffix: "" };
  const inside = type.enclosing && assembly.stateMachines(type.enclosing).find((each) => each.type === type);
  if (inside) {
    const name = assembly.methodName(row);
    const written = inside.kickoff;
    if (name === "MoveNext") {
      return { ...plain, role: inside.isIterator ? RESUME : STEP, definition: written, written };
    }
    const block = ITERATOR_FINALLY.exec(name)?.[1];
    return block ? { ...plain, written, suffix: `.<finally ${block}>` } : undefined;
  }
  const started = assembly.stateMachines(type).find((each) => each.kickoff === row);
  if (!started) return plain;
  const body = assembly.methodsNamed(started.type, "MoveNext")[0] ?? row;
  return { ...plain, role: started.isIterator ? CALL : START, body };
}

function innerFunction(compiledName: string): { declaredBy: string; name: string } | undefined {
  if (!compiledName.startsWith("<")) return undefined;
  const [, lambdaIn, ordinal] = LAMBDA.exec(compiledName) ?? [];
  if (lambdaIn) return { declaredBy: lambdaIn, name: `<lambda ${Number(ordinal) + 1}>` };
  const [, declaredBy, name] = LOCAL_FUNCTION.exec(compiledName) ?? [];
  return declaredBy && name ? { declaredBy, name } : undefined;
}

/** A builder's Start would stand between an async method and its caller. Interop has frames of its own. */
function isPlumbing(type: Type, method: string): boolean {
  const isBuilder =
    type.namespace === "System.Runtime.CompilerServices" && type.name.includes("MethodBuilder");
  return (isBuilder && method === "Start") || EXPORT_WRAPPER.test(method);
}

function memberName(assembly: Assembly, row: number, method: string, type: Type): string {
  if (method === ".ctor") return withoutArity(type.name);
  if (method === ".cctor") return `static ${withoutArity(type.name)}`;
  if (method === TOP_LEVEL_STATEMENTS) return "Main";
  // An explicit implementation is named after its interface, namespace and all.
  const dot = method.lastIndexOf(".");
  const prefix = withoutNamespaces(method.slice(0, Math.max(dot, 0))) + (dot < 0 ? "" : ".");
  const name = method.slice(dot + 1);
  return prefix + (assembly.hasSpecialName(row) ? specialName(assembly, row, name) : name);
}

function specialName(assembly: Assembly, row: number, name: string): string {
  const [, kind, subject = ""] = /^(get|set|add|remove|op)_(.+)$/.exec(name) ?? [];
  if (!kind) return name;
  if (kind !== "op") return `${subject}.${kind}`;
  if (subject === "Implicit" || subject === "Explicit") {
    return `${subject.toLowerCase()} operator ${signatureOf(assembly, row).result}`;
  }
  return OPERATORS.has(subject) ? `operator ${OPERATORS.get(subject)}` : name;
}

function typeName(type: Type, typeArguments: readonly string[] = []): string {
  const { enclosing } = type;
  const own = typeArguments.slice(enclosing?.typeParameters.length ?? 0, type.typeParameters.length);
  const outer = enclosing ? typeName(enclosing, typeArguments) : type.namespace;
  return `${outer && `${outer}.`}${withoutArity(type.name)}${bracketed(own)}`;
}

function metadataName(type: Type): string {
  if (type.enclosing) return `${metadataName(type.enclosing)}/${type.name}`;
  return type.namespace ? `${type.namespace}.${type.name}` : type.name;
}

function bracketed(typeArguments: readonly string[]): string {
  return typeArguments.length ? `<${typeArguments.join(", ")}>` : "";
}

export function withoutNamespaces(text: string): string {
  return text.replace(/(?:[\p{L}\p{N}_]+\.)+/gu, "");
}
