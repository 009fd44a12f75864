import { at, type Functions, type Interned } from "./answers";

export interface FunctionInfo {
  id: number;
  name: string;
  /** The name without its namespace. */
  shortName: string;
  /** The name without its class either. */
  leafName: string;
  namespace: string;
  namespaceNumber: number;
  runtime: string;
  module: string;
  file: string;
  /** 0 if unknown. */
  line: number;
  /** -1 unless it is a wasm function. */
  index: number;
  /** Of a method in a .NET app that was compiled ahead of time: "compiled" or "interpreted". */
  mode: string;
  nameSource: string;
  sourceKey: string;
  /** Why its source would be missing, and how to get it. */
  noSource: string;
  library: boolean;
  /** Its time comes from samples, and its calls are unknown. */
  sampled: boolean;
}

export interface Search {
  /** 1 for each function that matches. Undefined when nothing is searched for. */
  matches?: Uint8Array;
  error?: string;
}

// Up to the last separator that comes before any parameters and is not within <angle brackets>.
const OWNER = /^(?:[^(<\s]|<[^<>]*>)*(?:(?<!\.)\.|::)(?=.)/;

const NO_IDS = new Int8Array();
const NO_TEXTS: Interned = { texts: [], ids: NO_IDS };
const NO_FUNCTIONS: Functions = {
  name: [],
  namespace: NO_TEXTS,
  runtime: NO_TEXTS,
  module: NO_TEXTS,
  file: NO_TEXTS,
  mode: NO_TEXTS,
  name_source: NO_TEXTS,
  source: NO_TEXTS,
  no_source: NO_TEXTS,
  line: NO_IDS,
  index: NO_IDS,
  library: NO_IDS,
  sampled: NO_IDS,
};

export class FunctionTable {
  private readonly known = new Map<number, FunctionInfo>();
  private ranks?: Int32Array;

  private readonly namespaceNumbers = new Map<string, Map<string, number>>();

  constructor(private readonly columns: Functions = NO_FUNCTIONS) {
    const { runtime, namespace } = columns;
    const byRuntime = runtime.texts.map(() => new Map<string, number>());
    namespace.ids.forEach((place, id) => {
      const numbers = byRuntime[at(runtime.ids, id)];
      const name = namespace.texts[place] ?? "";
      if (numbers && !numbers.has(name)) numbers.set(name, numbers.size);
    });
    for (const [place, numbers] of byRuntime.entries())
      this.namespaceNumbers.set(runtime.texts[place] ?? "", numbers);
  }

  namespaceNumber(runtime: string, namespace: string): number {
    return this.namespaceNumbers.get(runtime)?.get(namespace) ?? 0;
  }

  /** While recording, a tree can be a moment ahead of this table. */
  get(id: number): FunctionInfo {
    const found = this.known.get(id);
    if (found) return found;
    const { columns } = this;
    const text = ({ texts, ids }: Interned) => texts[ids[id] ?? -1] ?? "";
    const name = columns.name[id] ?? "…";
    const namespace = text(columns.namespace);
    const rest = name.startsWith(namespace) ? /^(?:\.|::)(.+)/s.exec(name.slice(namespace.length)) : null;
    const shortName = rest?.[1] ?? name;
    const info = {
      id,
      name,
      shortName,
      leafName: shortName.slice(OWNER.exec(shortName)?.[0].length),
      namespace,
      namespaceNumber: this.namespaceNumber(text(columns.runtime), namespace),
      runtime: text(columns.runtime),
      module: text(columns.module),
      file: text(columns.file),
      line: at(columns.line, id),
      index: columns.index[id] ?? -1,
      mode: text(columns.mode),
      nameSource: text(columns.name_source),
      sourceKey: text(columns.source),
      noSource: text(columns.no_source),
      library: at(columns.library, id) !== 0,
      sampled: at(columns.sampled, id) !== 0,
    };
    this.known.set(id, info);
    return info;
  }

  /** The same for all functions of one colour. Far cheaper than `get`. */
  colourGroup(id: number): number {
    const { runtime, namespace, library } = this.columns;
    return 2 * (at(namespace.ids, id) * runtime.texts.length + at(runtime.ids, id)) + at(library, id);
  }

  anyIsLibrary(marked: Uint8Array): boolean {
    return marked.some((mark, id) => mark && this.columns.library[id]);
  }

  hasRuntime(name: string): boolean {
    return this.columns.runtime.texts.includes(name);
  }

  has(id: number): boolean {
    return this.columns.name[id] !== undefined;
  }

  /** By id, each function's place when they are ordered by name. */
  alphabeticalRanks(): Int32Array {
    if (!this.ranks) {
      const names = this.columns.name.map((name) => name.toLowerCase());
      const ids = [...names.keys()].sort((a, b) => ((names[a] as string) < (names[b] as string) ? -1 : 1));
      this.ranks = new Int32Array(ids.length);
      for (const [rank, id] of ids.entries()) this.ranks[id] = rank;
    }
    return this.ranks;
  }

  search(query: string, isRegex: boolean): Search {
    if (!query) return {};
    try {
      const pattern = new RegExp(isRegex ? query : query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
      return { matches: Uint8Array.from(this.columns.name, (name) => Number(pattern.test(name))) };
    } catch (error) {
      return { error: error instanceof Error ? error.message : String(error) };
    }
  }
}
