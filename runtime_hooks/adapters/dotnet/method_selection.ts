// Decides which methods get probes, and gives them function ids.
import { CALL, START } from "../../assembly/dotnet/layout";
import { libraryTest } from "../../library";
import type { Session } from "../../session";
import { describeMethod } from "./csharp_names";
import type { Assembly } from "./metadata/assembly";
import { MethodDef, Table } from "./metadata/schema";
import { MethodCatalog, RUNTIME, subjectOf } from "./method_catalog";
import { MethodLog } from "./method_log";
import type { MonoRuntime } from "./mono_runtime";

export interface Identity {
  role: number;
  functionId: number;
}

export class MethodSelection {
  readonly catalog: MethodCatalog;
  /** False once the calls of inlined methods are counted. */
  preventsInlining = true;
  /** Known once Mono has asked about a method. */
  layoutFits: boolean | undefined;
  // Mono asks once, as it prepares a method, so the first answer stands whatever the rules become.
  private readonly answers = new Map<number, boolean>();
  private readonly ownMethods = new Set<number>();
  private readonly log: MethodLog | undefined;
  private rules = { exist: false, haveChanged: false, needTypeArguments: false };

  constructor(
    private readonly session: Session,
    private readonly mono: MonoRuntime,
    /** Some of the app's methods were compiled ahead of time, and have probes of their own. */
    readonly hasCompiledCode: boolean,
  ) {
    const isLibrary = libraryTest(session.config, RUNTIME);
    this.catalog = new MethodCatalog(mono, isLibrary, (assembly) => this.preventEarlyInlining(assembly));
    this.log = hasCompiledCode ? undefined : new MethodLog(session, mono, this.catalog);
    this.readRules();
    session.on("filter", () => this.applyNewRules());
  }

  hasProbes(method: number): boolean {
    let probed = this.answers.get(method);
    if (probed === undefined) {
      const { session } = this;
      // Only a type that the compiler made has plumbing enough to be worth describing ahead.
      const isPlain = this.layoutFits && !this.rules.exist && !this.mono.isOfGeneratedType(method);
      probed = isPlain ? !session.stopped : session.ownWork(() => this.isSelected(method));
      this.answers.set(method, probed);
      if (probed && this.preventsInlining) this.mono.preventInlining(method);
    }
    return probed;
  }

  /** For a method of the profiler's own, to which no rule applies. */
  fix(method: number, probed: boolean): void {
    this.ownMethods.add(method);
    this.answers.set(method, probed);
  }

  /** Nothing for a method whose calls are not counted. */
  identify(method: number, isRunning: boolean): Identity | undefined {
    const { session } = this;
    if (session.stopped || (this.rules.haveChanged && !this.isSelected(method))) return undefined;
    return session.guard("Naming a .NET method", () => {
      const found = this.catalog.define(method);
      if (found || isRunning) this.log?.note(method, found?.definition.name ?? null);
      if (!found) return undefined;
      const { role, definition } = found;
      if (!this.hasCompiledCode) return { role, functionId: session.functions.define(definition) };
      // Its first step may be compiled, and then could not count the call.
      const functionId = session.functions.define({ ...definition, variant: "interpreted" });
      return { role: role === START ? CALL : role, functionId };
    });
  }

  private isSelected(method: number): boolean {
    const { session } = this;
    const selected = session.guard("Filtering a .NET method", () => {
      if (session.stopped || !this.checkLayout(method)) return false;
      const subject = this.catalog.subject(method, this.rules.needTypeArguments);
      // Plumbing gets no probes, so this is all that is ever seen of it.
      if (!subject && !this.rules.exist) this.log?.note(method, null);
      return subject !== undefined && session.filter.selects(subject);
    });
    return selected ?? false;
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
    const isNeeded = this.preventsInlining && this.layoutFits && this.rules.exist;
    if (!isNeeded || this.catalog.isLibrary({ module: assembly.name })) return;
    for (let row = 1; row <= assembly.methodCount; row++) {
      const described = describeMethod(assembly, row);
      if (described && this.session.filter.selects(subjectOf(described, assembly.name))) {
        this.mono.setNoInlining(
          assembly.metadata.address(Table.MethodDef, row, MethodDef.implementationFlags),
        );
      }
    }
  }

  private readRules(): void {
    const { rules } = this.session.filter;
    this.rules.exist = rules.length > 0;
    // The rules of --mute-hot have a flag for their text, and whole names for their conditions.
    this.rules.needTypeArguments = rules.some(
      ({ text, conditions }) =>
        text.includes("<") || (text.startsWith("--") && conditions.name?.includes("<")),
    );
  }

  private applyNewRules(): void {
    this.readRules();
    this.rules.haveChanged = true;
    for (const [method, probed] of this.answers) {
      if (probed || this.ownMethods.has(method) || !this.isSelected(method)) continue;
      this.session.warn("dotnet-reload");
      return;
    }
  }
}
