// Reads the names that Mono prints, such as "int Shop.Box`1<single>:Map<Shop.Item> (string)".

import { withoutNamespaces } from "./csharp_names";

const KEYWORDS = new Map(
  Object.entries({
    single: "float",
    int16: "short",
    uint16: "ushort",
    intptr: "nint",
    uintptr: "nuint",
    Decimal: "decimal",
  }),
);

/** The type arguments of the method's type and then its own, in Mono's spelling. */
export function typeArgumentsIn(fullName: string, method: string): string[] {
  const colon = fullName.lastIndexOf(`:${method}`);
  if (colon < 0) return [];
  const own = fullName.slice(colon + 1 + method.length, fullName.lastIndexOf(" ("));
  return [...splitArguments(trailingBrackets(fullName.slice(0, colon))), ...splitArguments(own)];
}

/** As Mono's AOT profile has it: "int(string,single)". */
export function signatureIn(fullName: string, method: string): string {
  let end = fullName.lastIndexOf(`:${method}`);
  for (let depth = 0; end > 0 && (depth || fullName[end] !== " "); end--) {
    depth += Number(fullName[end] === ">") - Number(fullName[end] === "<");
  }
  return fullName.slice(0, end) + fullName.slice(fullName.lastIndexOf(" (") + 1);
}

/** "System.Nullable`1<single>" becomes "float?". */
export function csharpType(monoType: string): string {
  return withoutNamespaces(monoType)
    .replace(/`\d+/g, "")
    .replaceAll("/", ".")
    .replace(/\w+/g, (word) => KEYWORDS.get(word) ?? word)
    .replace(/\bNullable<([^<>]+)>/g, "$1?")
    .replace(/, ?(?![,\]])/g, ", ");
}

function trailingBrackets(text: string): string {
  if (!text.endsWith(">")) return "";
  for (let at = text.length - 1, depth = 0; at >= 0; at--) {
    if (text[at] === ">") depth++;
    // Brackets that follow no name are a name themselves, as in "<PrivateImplementationDetails>".
    else if (text[at] === "<" && --depth === 0)
      return /[^ /.]/.test(text[at - 1] ?? " ") ? text.slice(at) : "";
  }
  return "";
}

function splitArguments(bracketed: string): string[] {
  const found = [];
  for (let at = 0, start = 1, depth = 0; at < bracketed.length; at++) {
    const character = bracketed[at];
    if (character === "<" || character === "[") depth++;
    else if (character === ">" || character === "]") depth--;
    if (depth === 0 || (depth === 1 && character === ",")) {
      found.push(bracketed.slice(start, at).trim());
      start = at + 1;
    }
  }
  return found;
}
