// Lists the methods that ran, as Mono's own profile for its AOT compiler names them.
// collector/present/exports/aotprofile.py reads the list.
import { isPage, setTimer } from "../../platform";
import type { Session } from "../../session";
import { withoutProbes } from "../silence";
import { signatureOf } from "./metadata/signatures";
import type { MethodCatalog } from "./method_catalog";
import { signatureIn } from "./mono_names";
import type { MonoRuntime } from "./mono_runtime";
import { type ClassRef, classRef, methodArguments } from "./type_names";

const KIND = "dotnet-methods";
// A few milliseconds of work.
const BATCH = 100;
const PAUSE_MS = 4;

/** An assembly, a name, and any type arguments. */
type TypeRow = [assembly: string, name: string, typeArguments: TypeRow[]];

export class MethodLog {
  private readonly seen = new Set<number>();
  private readonly waiting: [method: number, functionName: string | null][] = [];
  private isScheduled = false;

  /** Methods are described while the app is idle, so that its start does not wait for that. */
  constructor(
    private readonly session: Session,
    private readonly mono: MonoRuntime,
    private readonly catalog: MethodCatalog,
  ) {
    session.on("idle", () => this.schedule());
    const sendAll = () => {
      while (this.waiting.length) this.sendBatch();
    };
    // A page that closes can send little, and its counts come first.
    session.on(isPage ? "finishing" : "ending", sendAll);
  }

  /** `functionName` is null for the compiler's plumbing, which has no function in the profile. */
  note(method: number, functionName: string | null): void {
    if (this.seen.has(method)) return;
    this.seen.add(method);
    this.waiting.push([method, functionName]);
  }

  private schedule(): void {
    if (this.isScheduled || !this.waiting.length || this.session.stopped) return;
    this.isScheduled = true;
    setTimer(() => {
      this.isScheduled = false;
      this.session.guard("Listing the .NET methods that ran", () => this.sendBatch());
      this.schedule();
    }, PAUSE_MS);
  }

  private sendBatch(): void {
    const guids: Record<string, string> = Object.create(null);
    const describe = () =>
      this.waiting.splice(0, BATCH).flatMap((noted) => this.describe(...noted, guids) ?? []);
    const methods = this.session.ownWork(() => withoutProbes(describe));
    if (methods.length)
      this.session.send({ type: "attachment", kind: KIND, text: JSON.stringify({ guids, methods }) });
  }

  /** Nothing for a method that was made at run time. */
  private describe(
    method: number,
    functionName: string | null,
    guids: Record<string, string>,
  ): object | undefined {
    const { mono, catalog } = this;
    const { assembly, row } = catalog.locate(method) ?? {};
    if (!assembly || !row) return undefined;
    const typeRow = ({ image, name, typeArguments }: ClassRef): TypeRow | undefined => {
      const owner = catalog.assemblyAt(image ?? catalog.coreImage);
      if (!owner) return undefined;
      guids[owner.name] ??= owner.metadata.guid;
      const given = typeRows(typeArguments);
      return given && [owner.name, name, given];
    };
    const typeRows = (types: (ClassRef | undefined)[]) => {
      const rows = types.map((type) => type && typeRow(type));
      return rows.every((each) => each !== undefined) ? rows : undefined;
    };
    const declaring = classRef(mono, mono.classPointerOf(method));
    const [name, ownCount] = [assembly.methodName(row), assembly.methodTypeParameters(row).length];
    return {
      function: functionName,
      // The format cannot tell an array or a pointer as a type argument, so such an instance goes by its definition.
      type: typeRow(declaring) ?? typeRow({ ...declaring, typeArguments: [] }),
      name,
      typeArguments: (ownCount && typeRows(methodArguments(mono, method, ownCount))) || [],
      parameters: signatureOf(assembly, row).parameters.length,
      signature: signatureIn(mono.fullName(method), name),
    };
  }
}
