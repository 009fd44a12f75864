// Decides which methods get probes, and gives them function ids. The slow path of the callbacks.
import { EXCLUDED, MUTED, ROLE_BITS, UNNAMED } from "../../assembly/dotnet/bindings";
import { libraryTest } from "../../library";
import { newKeySalt } from "../../recorder/key_salt";
import type { Session } from "../../session";
import { describeMethod } from "./csharp_names";
import type { Assembly } from "./metadata/assembly";
import { MethodDef, Table } from "./metadata/schema";
import { MethodCatalog, RUNTIME, subjectOf } from "./method_catalog";
import type { MonoRuntime } from "./mono_runtime";

export class MethodSelection {
  readonly keySalt = newKeySalt();
  readonly catalog: MethodCatalog;
  // Mono asks once, as it prepares a method, so the first answer stands whatever the rules become.
  private readonly hasProbes = new Map<number, boolean>();
  private layoutFits: boolean | undefined;

  constructor(
    private readonly session: Session,
    private readonly mono: MonoRuntime,
  ) {
    const isLibrary = libraryTest(session.config, RUNTIME);
    this.catalog = new MethodCatalog(mono, isLibrary, (assembly) => this.preventEarlyInlining(assembly));
    session.on("filter", () => this.applyNewRules());
    session.on("stop", () => session.recorder.unbindAll());
  }

  readonly select = (method: number): number => {
    const selected = this.session.guard("Filtering a .NET method", () => this.isSelected(method)) ?? false;
    const probed = this.hasProbes.get(method) ?? selected;
    this.hasProbes.set(method, probed);
    if (!probed) return this.bind(method, EXCLUDED);
    this.mono.preventInlining(method);
    return this.bind(method, selected ? UNNAMED : MUTED);
  };

  readonly identify = (method: number): number => {
    const binding = this.session.guard("Naming a .NET method", () => {
      const found = this.catalog.define(method);
      return found && (this.session.functions.define(found.definition) << ROLE_BITS) | found.role;
    });
    return this.bind(method, binding ?? MUTED);
  };

  private bind(method: number, binding: number): number {
    this.session.recorder.bind(method ^ this.keySalt, binding);
    return binding;
  }

  private isSelected(method: number): boolean {
    const { filter, stopped } = this.session;
    if (stopped || !this.checkLayout(method)) return false;
    const needsTypeArguments = filter.rules.some(({ text }) => text.includes("<"));
    const subject = this.catalog.subject(method, needsTypeArguments);
    return subject !== undefined && filter.selects(subject);
  }

  private checkLayout(method: number): boolean {
    if (this.layoutFits === undefined) {
      this.layoutFits = this.catalog.fitsLayout(method);
      if (!this.layoutFits) {
        this.session.warn("dotnet-unsupported", {
          cause: "unrecognised",
          detail: "its methods are not laid out as expected",
        });
      }
    }
    return this.layoutFits;
  }

  /**
   * Mono asks about a method when it prepares a caller. If that caller is excluded, and is itself inlined
   * before it has ever run, the method is inlined with it unasked. So the app's methods are marked ahead.
   */
  private preventEarlyInlining(assembly: Assembly): void {
    const { filter } = this.session;
    if (!this.layoutFits || !filter.rules.length || this.catalog.isLibrary({ module: assembly.name })) return;
    for (let row = 1; row <= assembly.methodCount; row++) {
      const described = describeMethod(assembly, row);
      if (described && filter.selects(subjectOf(described, assembly.name))) {
        this.mono.setNoInlining(
          assembly.metadata.address(Table.MethodDef, row, MethodDef.implementationFlags),
        );
      }
    }
  }

  private applyNewRules(): void {
    this.session.recorder.unbindAll();
    for (const [method, probed] of this.hasProbes) {
      if (probed || !this.isSelected(method)) continue;
      this.session.warn("dotnet-reload");
      return;
    }
  }
}
