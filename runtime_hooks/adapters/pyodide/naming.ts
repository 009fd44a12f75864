// The slow path: names and filters a code object or a C function the first time that it runs.
import { EXCLUDED } from "../../assembly/pyodide/verdicts";
import { type LibraryTest, libraryTest } from "../../library";
import type { Session } from "../../session";
import { fingerprint, Sources } from "../python_sources";
import type { CApi } from "./c_api";
import describeSource from "./describe.py";
import { runningFunction } from "./frames";
import type { Lines } from "./lines";
import { PROBES, rehearsedId, rehearsedLines } from "./rehearsals";

const OWN_MODULE = /^(wasmscope$|_wasmscope)/;
const NO_SOURCE = /^<(frozen .*|exec|string)>$/;
const NO_FILE = /^<(?!frozen |exec>)/;
const TOP_LEVEL = "<module>";
// Several of these can be on one line.
const ANONYMOUS = /<(lambda|genexpr)>$/;
// CO_GENERATOR, CO_COROUTINE and CO_ASYNC_GENERATOR.
const RESUMABLE_FLAGS = 0x20 | 0x80 | 0x200;

export class Naming {
  readonly sources: Sources;
  private readonly libraryFiles = new Set<string>();
  private readonly unreadLibraries: string[] = [];
  private readonly matchesLibrary: LibraryTest;
  /** The globals of describe.py. */
  private describer = 0;
  private functionType = 0;

  constructor(
    private readonly session: Session,
    private readonly python: CApi,
    private readonly lines: Lines,
    /** Pyodide's loader is running its own snippets, which it finishes before the next microtask. */
    private booting: boolean,
    /** Told of each function as it first runs, recorded or not. */
    private readonly onFirstRun: (name: string) => void,
  ) {
    this.sources = new Sources(session);
    this.matchesLibrary = libraryTest(session.config, "python");
    queueMicrotask(() => {
      this.booting = false;
    });
    session.on("idle", () => {
      for (const file of this.unreadLibraries.splice(0))
        this.sources.send(file, this.ask("read_source", file) ?? "");
    });
  }

  /** Once Python can call the host. */
  load(): void {
    this.describer = this.python.loadModule("_wasmscope_describe", describeSource);
    this.functionType = this.python.evaluate("type(content)", this.describer);
  }

  /** Must run while `code` is the current frame's. It runs no Python for code in a library's file. */
  identifyCode(code: number): number {
    const { python, session } = this;
    const file = python.attributeText(code, "co_filename");
    const module = moduleName(python.globalText("__name__"), file);
    const compiledName = python.attributeText(code, "co_qualname");
    // Also so that a failure below is not met again at each line.
    this.lines.decide(code, EXCLUDED);
    const rehearsed = rehearsedLines(module, compiledName);
    if (rehearsed) this.lines.rehearse(code, rehearsed.everyHit);
    if (OWN_MODULE.test(module)) return rehearsedId(module, compiledName) ?? EXCLUDED;
    const isGenerated = NO_FILE.test(file) && compiledName !== TOP_LEVEL;
    const qualifiedName = (isGenerated && this.generatedName(code)) || compiledName;
    const subject = { name: `${module}.${qualifiedName}`, runtime: "python", module };
    this.onFirstRun(subject.name);
    const verdict = session.filter.verdict(subject);
    const included = verdict ?? session.filter.includesByDefault;
    const inLibrary = this.isLibrary(file, module);
    // Even an excluded text must be noted as it starts, for the functions that it defines.
    const isNoted = session.config.source && !inLibrary && (included || compiledName === TOP_LEVEL);
    const sourceNumber = isNoted ? Number(this.ask("source_number", code)) : 0;
    if (!included) return EXCLUDED;
    const traits = [
      isGenerated && this.ask("content", code),
      ANONYMOUS.test(compiledName) && python.attributeText(code, "co_linetable"),
    ].filter(Boolean);
    // What the user asked for by name is theirs, wherever it is installed.
    const library = inLibrary && verdict === undefined;
    const functionId = session.functions.define({
      ...subject,
      file,
      line: Number(python.attributeText(code, "co_firstlineno")),
      source: inLibrary ? this.libraryKey(file) : this.sources.use(sourceNumber),
      variant: traits.length ? fingerprint(traits.join()) : undefined,
      library,
      probe: session.config.builtins && this.isResumable(code) ? PROBES.generator : undefined,
    });
    // Lines of a text that nobody can read would say nothing.
    this.lines.decide(code, functionId, subject, !library && (sourceNumber > 0 || !file.startsWith("<")));
    return functionId;
  }

  /** The caller is recorded, so a C function is too, unless a rule excludes it. */
  identifyBuiltin(callable: number): number {
    const description = this.ask("describe_builtin", callable);
    const [module = "", name] = description?.split("\n") ?? [
      "builtins",
      this.python.attributeText(callable, "__name__"),
    ];
    const subject = { name: `${module}.${name}`, runtime: "python", module };
    if (this.session.filter.verdict(subject) === false) return EXCLUDED;
    return this.session.functions.define({ ...subject, library: true, probe: PROBES.builtin });
  }

  private generatedName(code: number): string | undefined {
    const running = runningFunction(this.python, code, this.functionType);
    return running ? this.ask("generated_name", code, running) : undefined;
  }

  private isResumable(code: number): boolean {
    return (Number(this.python.attributeText(code, "co_flags")) & RESUMABLE_FLAGS) !== 0;
  }

  /** Code made by `exec` belongs to whoever's globals it runs in. */
  private isLibrary(file: string, module: string): boolean {
    if (this.booting || module.startsWith("namedtuple_")) return true;
    const owner = file === "<string>" ? (this.python.globalText("__file__") ?? "") : file;
    return this.matchesLibrary({ module, file: owner });
  }

  /** A library's file is read when the app is idle. */
  private libraryKey(file: string): string | undefined {
    if (!this.session.config.source || NO_SOURCE.test(file)) return undefined;
    if (!this.libraryFiles.has(file)) this.unreadLibraries.push(file);
    this.libraryFiles.add(file);
    return file;
  }

  private ask(name: string, ...args: (number | string)[]): string | undefined {
    return this.python.tryCall(this.describer, name, ...args);
  }
}

/** A script is named after its file, as it would be if it were imported. */
export function moduleName(declared: string | undefined, file: string): string {
  const frozen = /^<frozen (.+)>$/.exec(file)?.[1];
  if (frozen) return frozen;
  if (declared && declared !== "__main__") return declared;
  return /([^/\\]+)\.py$/.exec(file)?.[1] ?? "__main__";
}
