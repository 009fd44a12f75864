// The tables of a .NET assembly (ECMA-335, II.22) and of a portable PDB, as far as the last one that is read.

export const Table = {
  Module: 0x00,
  TypeRef: 0x01,
  TypeDef: 0x02,
  MethodDef: 0x06,
  MemberRef: 0x0a,
  CustomAttribute: 0x0c,
  Assembly: 0x20,
  NestedClass: 0x29,
  GenericParam: 0x2a,
  Document: 0x30,
  MethodDebugInformation: 0x31,
} as const;

/** The top byte of a token is its table. */
export const TOKEN_ROW = 0xffffff;

export const Module = { guid: 2 } as const;
export const TypeRef = { scope: 0, name: 1 } as const;
export const TypeDef = { name: 1, namespace: 2, firstMethod: 5 } as const;
export const MethodDef = { implementationFlags: 1, flags: 2, name: 3, signature: 4 } as const;
export const MemberRef = { name: 1 } as const;
export const CustomAttribute = { parent: 0, value: 2 } as const;
export const Assembly = { name: 7 } as const;
export const NestedClass = { nested: 0, enclosing: 1 } as const;
export const GenericParam = { owner: 2, name: 3 } as const;
export const Document = { name: 0 } as const;
export const MethodDebugInformation = { document: 0, sequencePoints: 1 } as const;

/** A width in bytes, an index into a heap, or an index into one of some tables, with a tag to say which. */
export type Column = number | Heap | readonly number[];
export type Heap = "string" | "guid" | "blob";

const NONE = 0x3f;
const typeDefOrRef = [0x02, 0x01, 0x1b];
const methodDefOrRef = [0x06, 0x0a];
const implementation = [0x26, 0x23, 0x27];
const hasCustomAttribute = [
  0x06, 0x04, 0x01, 0x02, 0x08, 0x09, 0x0a, 0x00, 0x0e, 0x17, 0x14, 0x11, 0x1a, 0x1b, 0x20, 0x23, 0x26, 0x27,
  0x28, 0x2a, 0x2c, 0x2b,
];

export const COLUMNS: Readonly<Record<number, readonly Column[]>> = Object.fromEntries<readonly Column[]>([
  [0x00, [2, "string", "guid", "guid", "guid"]], // Module
  [0x01, [[0x00, 0x1a, 0x23, 0x01], "string", "string"]], // TypeRef
  [0x02, [4, "string", "string", typeDefOrRef, [0x04], [0x06]]], // TypeDef
  [0x04, [2, "string", "blob"]], // Field
  [0x06, [4, 2, 2, "string", "blob", [0x08]]], // MethodDef
  [0x08, [2, 2, "string"]], // Param
  [0x09, [[0x02], typeDefOrRef]], // InterfaceImpl
  [0x0a, [[0x02, 0x01, 0x1a, 0x06, 0x1b], "string", "blob"]], // MemberRef
  [0x0b, [2, [0x04, 0x08, 0x17], "blob"]], // Constant
  [0x0c, [hasCustomAttribute, [NONE, NONE, 0x06, 0x0a, NONE], "blob"]], // CustomAttribute
  [0x0d, [[0x04, 0x08], "blob"]], // FieldMarshal
  [0x0e, [2, [0x02, 0x06, 0x20], "blob"]], // DeclSecurity
  [0x0f, [2, 4, [0x02]]], // ClassLayout
  [0x10, [4, [0x04]]], // FieldLayout
  [0x11, ["blob"]], // StandAloneSig
  [0x12, [[0x02], [0x14]]], // EventMap
  [0x14, [2, "string", typeDefOrRef]], // Event
  [0x15, [[0x02], [0x17]]], // PropertyMap
  [0x17, [2, "string", "blob"]], // Property
  [0x18, [2, [0x06], [0x14, 0x17]]], // MethodSemantics
  [0x19, [[0x02], methodDefOrRef, methodDefOrRef]], // MethodImpl
  [0x1a, ["string"]], // ModuleRef
  [0x1b, ["blob"]], // TypeSpec
  [0x1c, [2, [0x04, 0x06], "string", [0x1a]]], // ImplMap
  [0x1d, [4, [0x04]]], // FieldRVA
  [0x20, [4, 2, 2, 2, 2, 4, "blob", "string", "string"]], // Assembly
  [0x23, [2, 2, 2, 2, 4, "blob", "string", "string", "blob"]], // AssemblyRef
  [0x26, [4, "string", "blob"]], // File
  [0x27, [4, 4, "string", "string", implementation]], // ExportedType
  [0x28, [4, 4, "string", implementation]], // ManifestResource
  [0x29, [[0x02], [0x02]]], // NestedClass
  [0x2a, [2, 2, [0x02, 0x06], "string"]], // GenericParam
  [0x2b, [methodDefOrRef, "blob"]], // MethodSpec
  [0x2c, [[0x2a], typeDefOrRef]], // GenericParamConstraint
  [0x30, ["blob", "guid", "blob", "guid"]], // Document
  [0x31, [[0x30], "blob"]], // MethodDebugInformation
]);
