// The slow path: names and filters a function the first time that it runs.
import * as layout from "../../assembly/micropython/layout";
import { REHEARSED_FUNCTION } from "../../assembly/recorder/layout";
import { type LibraryTest, libraryTest } from "../../library";
import type { Session } from "../../session";
import { Sources } from "../python_sources";
import type { Objects } from "./objects";
import type { Texts } from "./texts";

export const RUNTIME = "micropython";
export const EXCLUDED = -1;
export const TOP_LEVEL = "<module>";
const OWN_MODULE = /^_?wasmscope$/;
// In setup.py.
const REHEARSED_NAME = "rehearsed";

/** What the code that defines a function knows of it. */
interface Origin {
  /** Of its qualified name. */
  prefix: string;
  line: number | undefined;
  isClass?: boolean;
  /** Tells apart the lambdas and comprehensions of one line. */
  child?: number;
  sourceNumber: number;
}

export class Naming {
  /** By the address of a function's bytecode. */
  private readonly origins = new Map<number, Origin>();
  private readonly sources: Sources;
  private readonly isLibrary: LibraryTest;

  constructor(
    private readonly session: Session,
    private readonly objects: Objects,
    private readonly texts: Texts,
    /** Ends what the key of the bytecode at this address is bound to. */
    private readonly forget: (address: number) => void,
  ) {
    this.sources = new Sources(session);
    this.isLibrary = libraryTest(session.config, RUNTIME);
  }

  /** `nameKey` is the id of the string `__name__`. */
  identify(callable: number, nameKey: number): number {
    const { objects, session } = this;
    const address = objects.word(callable + layout.FUNCTION_BYTECODE);
    const bytecode = objects.bytecodeAt(address);
    const [path, ownName] = [objects.name(callable, 0), objects.name(callable, bytecode.nameIndex)];
    const file = objects.isFrozen(address) ? `<frozen ${path}>` : path;
    const origin = this.originOf(address, ownName, file);
    const qualifiedName = origin.prefix + ownName;
    const prefix = ownName === TOP_LEVEL ? "" : `${qualifiedName}.${origin.isClass ? "" : "<locals>."}`;
    for (const definition of bytecode.definitions()) {
      const child = objects.childOf(callable, definition.child);
      this.origins.set(child, { ...definition, prefix, sourceNumber: origin.sourceNumber });
      this.forget(child);
    }
    const module = objects.moduleName(callable, nameKey) ?? path;
    if (OWN_MODULE.test(module)) return ownName === REHEARSED_NAME ? REHEARSED_FUNCTION : EXCLUDED;
    const subject = { name: `${module}.${qualifiedName}`, runtime: RUNTIME, module };
    const verdict = session.filter.verdict(subject);
    if (!(verdict ?? session.filter.includesByDefault)) return EXCLUDED;
    return session.functions.define({
      ...subject,
      file,
      line: origin.line,
      source: this.sources.use(origin.sourceNumber),
      variant: ownName.startsWith("<") ? origin.child?.toString() : undefined,
      // What the user asked for by name is theirs, wherever it is installed.
      library: this.isLibrary({ file, module }) && verdict === undefined,
    });
  }

  private originOf(address: number, name: string, file: string): Origin {
    if (name !== TOP_LEVEL)
      return this.origins.get(address) ?? { prefix: "", line: undefined, sourceNumber: 0 };
    const text = this.texts.take(file);
    return { prefix: "", line: 1, sourceNumber: text ? this.sources.add(text) : 0 };
  }
}
