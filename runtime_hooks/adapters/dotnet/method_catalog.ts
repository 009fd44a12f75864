// Turns the runtime's methods into C# names, using the metadata and the PDBs that it has loaded.
import { CALL } from "../../assembly/dotnet/layout";
import type { FilterSubject } from "../../filter";
import type { LibraryTest } from "../../library";
import type { FunctionDefinition } from "../../protocol";
import { type CSharpMethod, describeMethod } from "./csharp_names";
import { Assembly } from "./metadata/assembly";
import { MethodDef, Table } from "./metadata/schema";
import { sourceLineOf } from "./metadata/source_lines";
import { Metadata } from "./metadata/tables";
import { csharpType, typeArgumentsIn } from "./mono_names";
import type { MonoRuntime } from "./mono_runtime";

export const RUNTIME = "dotnet";
const CORE_LIBRARY = "System.Private.CoreLib";
const GENERATED_MODULE = "(generated at run time)";

interface Located {
  assembly: Assembly;
  row: number;
}

export function subjectOf({ name, namespace, type, method }: CSharpMethod, module: string): FilterSubject {
  return { name, runtime: RUNTIME, module, namespace, type, method };
}

export class MethodCatalog {
  /** Known once a method of the core library has been looked at, as the first that runs is. */
  coreImage = 0;
  private readonly assemblies = new Map<number, Assembly | undefined>();
  private readonly pdbs = new Map<string, Metadata | undefined>();
  // For each name, the methods that would have it, in the order in which they first ran.
  private readonly namesakes = new Map<string, string[]>();

  constructor(
    private readonly mono: MonoRuntime,
    readonly isLibrary: LibraryTest,
    private readonly onAssembly: (assembly: Assembly) => void,
  ) {}

  /** The runtime keeps these files in its memory for good. */
  noteFile(name: string, address: number): void {
    const assembly = /([^/]+)\.pdb$/.exec(name)?.[1];
    if (assembly)
      this.pdbs.set(
        assembly,
        unlessUnreadable(() => new Metadata(this.mono.bytes, address)),
      );
  }

  /** Whether a method's fields are where they are expected, judged by what its assembly says of it. */
  fitsLayout(method: number): boolean {
    const { assembly, row } = this.locate(method) ?? {};
    if (!assembly || !row) return false;
    const { flags, implementationFlags } = this.mono.methodFlags(method);
    const cell = (column: number) => assembly.metadata.cell(Table.MethodDef, row, column);
    return (
      flags === cell(MethodDef.flags) &&
      implementationFlags === cell(MethodDef.implementationFlags) &&
      this.mono.classOf(method).name === assembly.typeOf(row).name
    );
  }

  /** Nothing for a method that is never recorded. Type arguments are slow to get, so they are optional. */
  subject(method: number, withTypeArguments: boolean): FilterSubject | undefined {
    const located = this.locate(method);
    const described = this.describe(
      method,
      located,
      withTypeArguments ? this.typeArguments(method, located) : [],
    );
    return described && subjectOf(described, located?.assembly.name ?? GENERATED_MODULE);
  }

  define(method: number): { definition: FunctionDefinition; role: number } | undefined {
    const located = this.locate(method);
    const typeArguments = this.typeArguments(method, located);
    const described = this.describe(method, located, typeArguments);
    if (!described) return undefined;
    const module = located?.assembly.name ?? GENERATED_MODULE;
    const pdb = this.pdbs.get(module);
    const definition = {
      name: this.uniqueName(module, described.name, `${described.definition} ${typeArguments}`),
      runtime: RUNTIME,
      module,
      library: this.isLibrary({ module }),
      ...(pdb && unlessUnreadable(() => sourceLineOf(pdb, described.body))),
    };
    return { definition, role: described.role };
  }

  /** The name of the method that a token in `method`'s IL stands for, if its assembly can be read. */
  calleeName(method: number, token: number): string | undefined {
    const assembly = this.assemblyAt(this.mono.imageOf(method));
    return unlessUnreadable(() => assembly?.calleeName(token));
  }

  private describe(
    method: number,
    located: Located | undefined,
    typeArguments: string[],
  ): CSharpMethod | undefined {
    if (located) return describeMethod(located.assembly, located.row, typeArguments.map(csharpType));
    // Made by Reflection.Emit or hot reload, so that only the runtime knows of it.
    const { namespace, name } = this.mono.classOf(method);
    const type = namespace ? `${namespace}.${name}` : name;
    const own = this.mono.methodName(method);
    return { name: `${type}.${own}`, role: CALL, definition: method, body: 0, namespace, type, method: own };
  }

  private typeArguments(method: number, located: Located | undefined): string[] {
    if (!located) return [];
    const { assembly, row } = located;
    if (!assembly.typeOf(row).typeParameters.length && !assembly.methodTypeParameters(row).length) return [];
    return typeArgumentsIn(this.mono.fullName(method), assembly.methodName(row));
  }

  locate(method: number): Located | undefined {
    const assembly = this.assemblyAt(this.mono.imageOf(method));
    const row = this.mono.methodRow(method);
    if (!assembly || row < 1 || row > assembly.methodCount) return undefined;
    return assembly.methodName(row) === this.mono.methodName(method) ? { assembly, row } : undefined;
  }

  assemblyAt(image: number): Assembly | undefined {
    if (!this.assemblies.has(image)) {
      const root = this.mono.metadataOf(image);
      const assembly = root
        ? unlessUnreadable(() => new Assembly(new Metadata(this.mono.bytes, root)))
        : undefined;
      this.assemblies.set(image, assembly);
      if (assembly?.name === CORE_LIBRARY) this.coreImage = image;
      if (assembly) this.onAssembly(assembly);
    }
    return this.assemblies.get(image);
  }

  /** Names leave out namespaces of arguments, and which overload a lambda is in, so two can be equal. */
  private uniqueName(module: string, name: string, identity: string): string {
    const key = `${module} ${name}`;
    const identities = this.namesakes.get(key) ?? [];
    this.namesakes.set(key, identities);
    const rank = identities.indexOf(identity) + 1 || identities.push(identity);
    return rank === 1 ? name : `${name} #${rank}`;
  }
}

/** Metadata in an unusual form costs only detail: the runtime's own names are used instead. */
function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
