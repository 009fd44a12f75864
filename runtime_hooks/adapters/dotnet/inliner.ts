// Lets Mono inline methods that have probes. Inlined code raises no events, so each copy gets IL that counts
// its own calls, and that says where it is while it calls anything else. assembly/dotnet/sites.ts reads both.
import { CALL, MUTED, SITE_CALLS } from "../../assembly/dotnet/layout";
import type { Session } from "../../session";
import { Hook } from "../hook";
import { assignment, decode, extend, type Instruction, increment, Op } from "./il";
import type { MethodSelection } from "./method_selection";
import type { MonoRuntime } from "./mono_runtime";
import type { Records } from "./records";

// Mono's TransformData, its state while it translates a method; and its MonoMethodHeader.
const State = { root: 0, inlined: 4, code: 16, instruction: 24 } as const;
const Header = { code: 0, codeSize: 4 } as const;
const CALLS: number[] = [Op.call, Op.callvirt, Op.newobj];

type Hooks = Record<"inline" | "translate" | "prepare", Hook>;

/** One try at inlining a method. */
interface Attempt {
  state: number;
  header: number;
  method: number;
  /** Its own site, or if it has no probes, the one that it lies in. */
  site: number;
  /** The sites that it adds: its own, and those of what is inlined into it. */
  sites: number[];
  code: { address: number; size: number; moved: Map<number, Instruction> };
  /** It was translated, but has a call that does not say where it is. */
  mustRepeat: boolean;
  hasUnmarkedCall: boolean;
  isUnderstood: boolean;
}

export function inlinerHooks(exports: WebAssembly.Exports): Hooks | undefined {
  const [inline, translate, prepare] = (["inline", "translate", "prepare"] as const).map((name) =>
    Hook.of(exports, name),
  );
  return inline && translate && prepare && { inline, translate, prepare };
}

export class Inliner {
  // Innermost last.
  private readonly attempts: Attempt[] = [];
  // For each method, the offsets of its calls that Mono neither inlines nor replaces. Only trying tells.
  private readonly realCalls = new Map<number, Set<number>>();

  constructor(
    private readonly session: Session,
    private readonly mono: MonoRuntime,
    private readonly hooks: Hooks,
    private readonly selection: MethodSelection,
    private readonly records: Records,
  ) {}

  /** Gives 0 if the call stays a call. */
  readonly onInline = (state: number, method: number, header: number, error: number): number => {
    const inline = () => this.hooks.inline.original(state, method, header, error);
    for (;;) {
      const attempt = this.ownWork(() => this.plan(state >>> 0, method >>> 0, header >>> 0));
      if (!attempt) return 0;
      if (attempt === "unchanged") return inline();
      const inlined = this.withCodeOf(attempt, inline);
      this.conclude(attempt, inlined !== 0);
      if (!attempt.mustRepeat) return inlined;
    }
  };

  readonly onTranslate = (state: number, method: number, header: number, ...rest: number[]): number => {
    const translated = this.hooks.translate.original(state, method, header, ...rest);
    const attempt = this.attempts.at(-1);
    if (!translated || attempt?.header !== header >>> 0 || attempt.state !== state >>> 0) return translated;
    attempt.isUnderstood &&= this.mono.word(attempt.state + State.inlined) === attempt.method;
    attempt.mustRepeat = attempt.isUnderstood && attempt.hasUnmarkedCall;
    // Mono takes back all that it made of a method that it failed to translate.
    return attempt.isUnderstood && !attempt.hasUnmarkedCall ? translated : 0;
  };

  /** Mono prepares the target of each real call as it translates that. */
  readonly onPrepare = (method: number): number => {
    const attempt = this.attempts.at(-1);
    if (attempt) this.noteCall(attempt);
    return this.hooks.prepare.original(method);
  };

  private ownWork<Result>(action: () => Result): Result | undefined {
    return this.session.ownWork(() => this.session.guard("Inlining a .NET method", action));
  }

  private plan(state: number, method: number, header: number): Attempt | "unchanged" | undefined {
    const { mono, selection, records } = this;
    const outer = this.attempts.at(-1);
    const parent = outer?.state === state ? outer.site : 0;
    const isCounted = selection.hasProbes(method);
    if (!isCounted && !parent) return "unchanged";
    const start = mono.word(header + Header.code);
    const original = mono.bytes().slice(start, start + mono.word(header + Header.codeSize));
    const instructions = decode(original);
    if (!instructions?.length || (isCounted && !this.canCount(state, method, instructions))) return undefined;
    const around = this.realCallsOf(method, original, instructions);
    const site = isCounted ? records.newSite(method, parent) : parent;
    const { code, moved } = extend(original, instructions, {
      first: isCounted ? increment(site + SITE_CALLS) : [],
      around,
      before: assignment(records.callingSite, site),
      after: assignment(records.callingSite, 0),
    });
    return {
      ...{ state, header, method, site, sites: isCounted ? [site] : [] },
      code: { address: mono.copyIn(code), size: code.length, moved },
      ...{ mustRepeat: false, hasUnmarkedCall: false, isUnderstood: true },
    };
  }

  private canCount(state: number, method: number, instructions: Instruction[]): boolean {
    const { mono, selection, records } = this;
    const root = mono.word(state + State.root);
    // The counts are collected as the method that holds the code returns.
    if (mono.isWrapper(root) || !selection.hasProbes(root)) return false;
    // A loop can take any time, so it gets probes that measure it.
    if (instructions.some(({ offset, targets }) => targets.some((target) => target <= offset))) return false;
    return [CALL, MUTED].includes(records.roleOf(method));
  }

  private realCallsOf(method: number, code: Uint8Array, instructions: Instruction[]): Set<number> {
    let offsets = this.realCalls.get(method);
    if (!offsets) {
      // These have no target for Mono to prepare.
      const isIndirect = ({ opcode, offset }: Instruction) => {
        if (opcode !== Op.call && opcode !== Op.callvirt) return opcode === Op.calli;
        const token = new DataView(code.buffer).getUint32(offset + 1, true);
        return (this.selection.catalog.calleeName(method, token) ?? "Invoke") === "Invoke";
      };
      offsets = new Set(instructions.filter(isIndirect).map(({ offset }) => offset));
      this.realCalls.set(method, offsets);
    }
    return offsets;
  }

  private withCodeOf(attempt: Attempt, inline: () => number): number {
    const { mono } = this;
    const { header, code } = attempt;
    const swap = (field: number, value: number) => {
      const before = mono.word(header + field);
      mono.setWord(header + field, value);
      return before;
    };
    const [address, size] = [swap(Header.code, code.address), swap(Header.codeSize, code.size)];
    if (this.attempts.push(attempt) === 1) this.watchTranslation(true);
    try {
      return inline();
    } finally {
      this.attempts.pop();
      if (!this.attempts.length) this.watchTranslation(false);
      swap(Header.code, address);
      swap(Header.codeSize, size);
      mono.free(code.address);
    }
  }

  private watchTranslation(isOn: boolean): void {
    this.hooks.translate.setActive(isOn);
    this.hooks.prepare.setActive(isOn);
  }

  private noteCall(attempt: Attempt): void {
    const { state, code, method } = attempt;
    const instruction = code.moved.get(this.mono.word(state + State.instruction) - code.address);
    const realCalls = this.realCalls.get(method);
    if (!instruction || !realCalls || this.mono.word(state + State.code) !== code.address) {
      attempt.isUnderstood = false;
    } else if (CALLS.includes(instruction.opcode) && !realCalls.has(instruction.offset)) {
      realCalls.add(instruction.offset);
      attempt.hasUnmarkedCall = true;
    }
  }

  private conclude({ state, sites }: Attempt, isInlined: boolean): void {
    const outer = this.attempts.at(-1);
    if (!isInlined) this.records.discardSites(sites);
    else if (outer?.state === state) outer.sites.push(...sites);
    else this.ownWork(() => this.records.addSites(this.mono.word(state + State.root), sites));
  }
}
