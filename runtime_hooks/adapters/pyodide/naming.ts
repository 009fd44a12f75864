// The slow path: names and filters a code object or a C function the first time that it runs.
import { EXCLUDED } from "../../assembly/pyodide/verdicts";
import { type LibraryTest, libraryTest } from "../../library";
import type { Session } from "../../session";
import type { CApi } from "./c_api";
import { PROBES, rehearsedId } from "./rehearsals";

const OWN_MODULE = /^(wasmscope$|_wasmscope)/;
const NO_SOURCE = /^<(frozen .*|exec|string)>$/;
// CO_GENERATOR, CO_COROUTINE and CO_ASYNC_GENERATOR.
const RESUMABLE_FLAGS = 0x20 | 0x80 | 0x200;

export class Naming {
  private readonly fileKeys = new Map<string, string | undefined>();
  private readonly snippetKeys = new Map<string | undefined, string>();
  private readonly sentKeys = new Set<string>();
  private readonly unreadLibraries: string[] = [];
  private readonly matchesLibrary: LibraryTest;

  constructor(
    private readonly session: Session,
    private readonly python: CApi,
    private readonly monitor: number,
    /** Pyodide's loader is running its own snippets, which it finishes before the next microtask. */
    private booting: boolean,
  ) {
    this.matchesLibrary = libraryTest(session.config, "python");
    queueMicrotask(() => {
      this.booting = false;
    });
    session.on("idle", () => {
      for (const file of this.unreadLibraries.splice(0)) this.sendSource(this.ask("read_source", file), file);
    });
  }

  /** Must run while `code` is the current frame's. It runs no Python for code in a library. */
  identifyCode(code: number): number {
    const { python, session } = this;
    const file = python.attributeText(code, "co_filename");
    const module = moduleName(python.globalText("__name__"), file);
    const qualifiedName = python.attributeText(code, "co_qualname");
    if (OWN_MODULE.test(module)) return rehearsedId(module, qualifiedName) ?? EXCLUDED;
    const subject = { name: `${module}.${qualifiedName}`, runtime: "python", module };
    const verdict = session.filter.verdict(subject);
    const included = verdict ?? session.filter.includesByDefault;
    const inLibrary = this.isLibrary(file, module);
    // The file may have been rewritten since it last ran.
    if (!inLibrary && qualifiedName === "<module>") this.fileKeys.delete(file);
    // Even an excluded snippet must be noted as it starts, for the functions that it defines.
    const snippet =
      !inLibrary && (included || qualifiedName === "<module>") ? this.snippetKey(code) : undefined;
    if (!included) return EXCLUDED;
    return session.functions.define({
      ...subject,
      file,
      line: Number(python.attributeText(code, "co_firstlineno")),
      source: snippet ?? this.fileKey(file, inLibrary),
      // What the user asked for by name is theirs, wherever it is installed.
      library: inLibrary && verdict === undefined,
      probe: session.config.builtins && this.isResumable(code) ? PROBES.generator : undefined,
    });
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

  private isResumable(code: number): boolean {
    return (Number(this.python.attributeText(code, "co_flags")) & RESUMABLE_FLAGS) !== 0;
  }

  /** Code made by `exec` belongs to whoever's globals it runs in. */
  private isLibrary(file: string, module: string): boolean {
    if (this.booting || module.startsWith("namedtuple_")) return true;
    const owner = file === "<string>" ? (this.python.globalText("__file__") ?? "") : file;
    return this.matchesLibrary({ module, file: owner });
  }

  sendSnippet(number: string, text: string): void {
    const key = this.sendSource(text);
    if (key) this.snippetKeys.set(number, key);
  }

  private snippetKey(code: number): string | undefined {
    return this.session.config.source ? this.snippetKeys.get(this.ask("snippet_number", code)) : undefined;
  }

  private fileKey(file: string, inLibrary: boolean): string | undefined {
    if (!this.session.config.source || NO_SOURCE.test(file)) return undefined;
    if (!this.fileKeys.has(file)) {
      // The app's own files go at once, in case it never becomes idle again.
      if (inLibrary) this.unreadLibraries.push(file);
      this.fileKeys.set(file, inLibrary ? file : this.sendSource(this.ask("read_source", file)));
    }
    return this.fileKeys.get(file);
  }

  /** The key depends only on the text, so that threads that run the same code share its functions. */
  private sendSource(text: string | undefined, key = text && fingerprint(text)): string | undefined {
    if (!text || !key) return undefined;
    if (!this.sentKeys.has(key)) this.session.send({ type: "source", key, text });
    this.sentKeys.add(key);
    return key;
  }

  private ask(name: string, argument: number | string): string | undefined {
    return this.python.tryCall(this.monitor, name, argument);
  }
}

/** A script is named after its file, as it would be if it were imported. */
export function moduleName(declared: string | undefined, file: string): string {
  const frozen = /^<frozen (.+)>$/.exec(file)?.[1];
  if (frozen) return frozen;
  if (declared && declared !== "__main__") return declared;
  return /([^/\\]+)\.py$/.exec(file)?.[1] ?? "__main__";
}

/** The length and the 32-bit FNV-1a hash. */
function fingerprint(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${text.length}-${(hash >>> 0).toString(16)}`;
}
