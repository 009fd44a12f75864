// Offers each compiled module to the adapters, and applies what they ask for.
import type { Adapter, Attachment, CompileOptions, LoadedModule } from "../adapters/adapter";
import { messageOf, nativeWasm, nowUs } from "../platform";
import type { Session } from "../session";
import { fileName } from "../urls";

type Source = Pick<LoadedModule, "original" | "bytes" | "url">;

export class ModuleLoader {
  private readonly attachments = new WeakMap<WebAssembly.Module, Attachment[]>();
  private readonly twins = new WeakMap<WebAssembly.Module, WebAssembly.Module>();
  /** The app's own form of each module that the adapters took past SYNCHRONOUS_BYTES. */
  private readonly outgrown = new WeakMap<WebAssembly.Module, Pick<Source, "original" | "url">>();

  constructor(
    private readonly session: Session,
    private readonly adapters: Adapter[],
  ) {}

  /** The module to give to the app. */
  async load(source: Source, options: CompileOptions, began = nowUs()): Promise<WebAssembly.Module> {
    this.session.connect(true);
    const compiled = this.note("compile", source, began);
    await this.session.ready();
    const loaded = describe(source, options, false);
    const attachments: Attachment[] = [];
    let module = source.original;
    for (const adapter of this.session.stopped ? [] : this.adapters) {
      try {
        const attachment = await adapter.inspect(loaded);
        if (!attachment) continue;
        const compiling = [attachment.bytes, attachment.twinBytes].map(
          (bytes) => bytes && nativeWasm.compile(bytes, ...options),
        );
        module = this.pair(module, await Promise.all(compiling));
        if (hasOutgrown(source, attachment))
          this.outgrown.set(module, { original: source.original, url: source.url });
        accept(attachment, adapter, loaded, attachments);
      } catch (error) {
        this.reportFailure(source, error);
      }
    }
    // Workers cannot start once the app keeps this thread busy.
    await this.session.ready();
    this.attachments.set(module, attachments);
    this.note("probing", source, compiled);
    return module;
  }

  loadNow(source: Source, options: CompileOptions, began = nowUs()): WebAssembly.Module {
    const compiled = this.note("compile", source, began);
    const module = this.session.ownWork(() => this.adaptNow(source, options));
    this.note("probing", source, compiled);
    return module;
  }

  private adaptNow(source: Source, options: CompileOptions): WebAssembly.Module {
    const loaded = describe(source, options, true);
    const attachments: Attachment[] = [];
    let module = source.original;
    for (const adapter of this.session.stopped ? [] : this.adapters) {
      try {
        const attachment = adapter.inspect(loaded);
        if (attachment instanceof Promise) throw new Error(`the ${adapter.runtime} adapter needs to wait`);
        if (!attachment) continue;
        const compiled = [attachment.bytes, attachment.twinBytes].map(
          (bytes) => bytes && new nativeWasm.Module(bytes, ...options),
        );
        module = this.pair(module, compiled);
        accept(attachment, adapter, loaded, attachments);
      } catch (error) {
        this.reportFailure(source, error);
      }
    }
    this.attachments.set(module, attachments);
    return module;
  }

  /** For a module that may have been compiled on another thread. */
  async prepare(module: WebAssembly.Module): Promise<void> {
    if (!this.attachments.has(module)) await this.load(posted(module), []);
  }

  async instantiate(
    module: WebAssembly.Module,
    imports?: WebAssembly.Imports,
  ): Promise<WebAssembly.Instance> {
    let given = imports;
    // The engine reads the imports at once, and the app may change them as soon as this call returns.
    if (!this.attachments.has(module)) {
      given = importsNow(module, imports);
      await this.prepare(module);
    }
    const used = this.importsFor(module, given);
    return this.attach(module, await nativeWasm.instantiate(this.twinOf(module), used), used);
  }

  instantiateNow(
    module: WebAssembly.Module,
    imports: WebAssembly.Imports | undefined,
    construct: (module: WebAssembly.Module, imports?: WebAssembly.Imports) => WebAssembly.Instance,
  ): WebAssembly.Instance {
    if (!this.attachments.has(module)) this.loadNow(posted(module), []);
    const used = this.importsFor(module, imports);
    let instance: WebAssembly.Instance;
    try {
      instance = construct(this.twinOf(module), used);
    } catch (error) {
      const before = error instanceof RangeError && this.outgrown.get(module);
      if (!before) throw error;
      this.session.warn("module-outgrown", { url: before.url });
      return construct(before.original, imports);
    }
    return this.attach(module, instance, used);
  }

  /** The engine's message gives the position, but not the file. */
  reportMalformed(url: string, error: unknown): void {
    if (!(error instanceof WebAssembly.CompileError)) return;
    this.session.warn("module-malformed", { url, error: error.message });
  }

  private twinOf(module: WebAssembly.Module): WebAssembly.Module {
    return this.twins.get(module) ?? module;
  }

  /** Gives the module for the app to hold. */
  private pair(
    before: WebAssembly.Module,
    [held = before, twin]: (WebAssembly.Module | undefined)[],
  ): WebAssembly.Module {
    if (twin) this.twins.set(held, twin);
    return held;
  }

  private importsFor(
    module: WebAssembly.Module,
    imports?: WebAssembly.Imports,
  ): WebAssembly.Imports | undefined {
    // What the engine will refuse goes to it as it is, so that the app gets the same error.
    const isUsable =
      Object(imports) === imports || (imports === undefined && !nativeWasm.Module.imports(module).length);
    if (!isUsable) return imports;
    let used = imports;
    for (const attachment of this.attachments.get(module) ?? []) {
      used =
        this.session.guard("Preparing a module's imports", () => attachment.imports?.(used ?? {})) ?? used;
    }
    return used;
  }

  private attach(
    module: WebAssembly.Module,
    instance: WebAssembly.Instance,
    imports: WebAssembly.Imports = {},
  ): WebAssembly.Instance {
    const attachments = this.attachments.get(module) ?? [];
    for (const attachment of attachments.toReversed()) {
      this.session.guard("Attaching to a module", () => attachment.instantiated?.(instance, imports));
    }
    for (const attachment of attachments) attachment.start?.(instance);
    return instance;
  }

  /** For a step of loading that has just ended. Gives the time. */
  private note(step: "compile" | "probing", { bytes, url }: Source, began: number): number {
    const now = nowUs();
    // Linkers compile thousands of tiny glue modules, which are of no interest.
    if (!bytes || bytes.length < SMALLEST_NOTED_BYTES || !this.session.config.events.includes("loader"))
      return now;
    const name = (url && /^(http|file)/.test(url) && fileName(url)) || "wasm module";
    this.session.timeline.add(step, name, began, now - began, { bytes: bytes.length });
    return now;
  }

  private reportFailure({ url }: Source, error: unknown): void {
    this.session.warn("module-skipped", {
      url,
      error: messageOf(error),
    });
  }
}

const SMALLEST_NOTED_BYTES = 4096;
/** Chromium's main thread refuses `new WebAssembly.Instance` for a larger module. */
export const SYNCHRONOUS_BYTES = 8 << 20;

function hasOutgrown(source: Source, { bytes, twinBytes }: Attachment): boolean {
  const instantiated = twinBytes ?? bytes;
  return (source.bytes?.length ?? 0) <= SYNCHRONOUS_BYTES && (instantiated?.length ?? 0) > SYNCHRONOUS_BYTES;
}

/** A copy of what the module needs. What is wrong is left as it is, for the engine to refuse. */
function importsNow(
  module: WebAssembly.Module,
  imports?: WebAssembly.Imports,
): WebAssembly.Imports | undefined {
  if (!imports || Object(imports) !== imports) return imports;
  const copy = Object.create(null);
  for (const { module: from, name } of nativeWasm.Module.imports(module)) {
    const namespace = imports[from];
    if (!namespace || Object(namespace) !== namespace) copy[from] = namespace;
    else copy[from] = Object.assign(copy[from] ?? Object.create(null), { [name]: namespace[name] });
  }
  return copy;
}

function posted(original: WebAssembly.Module): Source {
  return { original, bytes: undefined, url: undefined };
}

function describe(source: Source, options: CompileOptions, synchronous: boolean): LoadedModule {
  const exportNames = new Set(nativeWasm.Module.exports(source.original).map(({ name }) => name));
  return { ...source, exportNames, options, synchronous, claimedBy: undefined };
}

function accept(
  attachment: Attachment,
  adapter: Adapter,
  loaded: LoadedModule,
  accepted: Attachment[],
): void {
  // The attachment lives as long as the module; the bytes need not.
  attachment.bytes = attachment.twinBytes = undefined;
  loaded.claimedBy ??= adapter;
  loaded.appCode ??= attachment.appCode;
  accepted.push(attachment);
}
