// Gives out this thread's function ids.
import { FOLDED_FUNCTION } from "./assembly/recorder/layout";
import type { FunctionDefinition, Message } from "./protocol";
import { isLine } from "./recorder/memory";
import type { Warning } from "./warnings";

const MAX_DEFINITIONS = 200_000;
export const MAX_NAME_LENGTH = 4096;

export class FunctionTable {
  private readonly ids = new Map<string, number>();
  private readonly definitions = new Map<number, FunctionDefinition>();
  private readonly moduleIds = new Map<string, { firstId: number; count: number }>();
  private nextId = FOLDED_FUNCTION + 1;

  constructor(
    private readonly send: (message: Message) => void,
    private readonly warn: (...warning: Warning) => void,
  ) {}

  /** Equal definitions get the same id, which is never 0. */
  define(definition: FunctionDefinition): number {
    const { name, runtime, module, file, line, source, variant } = definition;
    const key = [name, runtime, module, file, line, source, variant].join("\0");
    const known = this.ids.get(key);
    if (known) return known;
    if (this.ids.size < MAX_DEFINITIONS) return this.add(key, definition);
    this.warn("too-many-functions", { limit: MAX_DEFINITIONS });
    return this.ids.get("") ?? this.add("", { name: "(other functions)", runtime: "profiler", module: "" });
  }

  /**
   * Function `index` of this wasm module has the returned id plus `index`. The collector names it.
   * `fixedId` is the id that its probes were written for, and is given unless another module is in the way.
   */
  defineModule(hash: string, count: number, fixedId: number): number {
    const known = this.moduleIds.get(hash);
    if (known) return known.firstId;
    const isTaken = [...this.moduleIds.values()].some(
      (other) => other.firstId < fixedId + count && fixedId < other.firstId + other.count,
    );
    const firstId = isTaken ? this.nextId : fixedId;
    if (isTaken) this.nextId += count;
    this.moduleIds.set(hash, { firstId, count });
    this.send({ type: "module", firstId, count, hash });
    return firstId;
  }

  get(id: number): FunctionDefinition | undefined {
    return this.definitions.get(id);
  }

  /** Only Python has lines. */
  runtimeOf(id: number): string {
    return isLine(id) ? "python" : (this.get(id)?.runtime ?? "wasm");
  }

  /** The wasm module and index that an id stands for, if it is not a defined function. */
  locate(id: number): { hash: string; index: number } | undefined {
    const module = [...this.moduleIds].find(
      ([, { firstId, count }]) => firstId <= id && id < firstId + count,
    );
    return module && { hash: module[0], index: id - module[1].firstId };
  }

  private add(key: string, whole: FunctionDefinition): number {
    const id = this.nextId++;
    const definition = { ...whole, name: clip(whole.name), module: clip(whole.module) };
    if (whole.file) definition.file = clip(whole.file);
    this.send({ type: "function", id, ...definition });
    this.ids.set(key, id);
    this.definitions.set(id, definition);
    return id;
  }
}

export function clip(text: string): string {
  return text.length > MAX_NAME_LENGTH ? `${text.slice(0, MAX_NAME_LENGTH - 1)}…` : text;
}
