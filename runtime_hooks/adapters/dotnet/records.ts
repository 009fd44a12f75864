// Writes the records and the sites that the callbacks read. assembly/dotnet/layout.ts describes them.
import * as layout from "../../assembly/dotnet/layout";
import { newKeySalt } from "../../recorder/key_salt";
import type { Session } from "../../session";
import type { Identity, MethodSelection } from "./method_selection";
import type { MonoRuntime } from "./mono_runtime";

const BLOCK_SIZE = 1 << 15;
const MUTED: Identity = { role: layout.MUTED, functionId: 0 };
const UNNAMED: Identity = { role: layout.UNNAMED, functionId: 0 };

export class Records {
  readonly keySalt = newKeySalt();
  readonly cache: number;
  readonly callingSite: number;
  /** The record of no method. */
  readonly none: number;
  private readonly byMethod = new Map<number, number>();
  private readonly fixed = new Set<number>();
  private readonly lastSites = new Map<number, number>();
  private readonly spareSites: number[] = [];
  private block = { next: 0, end: 0 };

  constructor(
    private readonly session: Session,
    private readonly mono: MonoRuntime,
    private readonly selection: MethodSelection,
  ) {
    this.callingSite = this.take(8);
    this.none = this.take(layout.RECORD_SIZE);
    this.describe(this.none, MUTED);
    this.cache = mono.allocate(layout.CACHE_SIZE);
    new Uint32Array(mono.memory.buffer, this.cache, layout.CACHE_SIZE / 4).fill(this.none);
    session.on("filter", () => this.describeAll(UNNAMED));
    session.on("stop", () => this.describeAll(MUTED));
  }

  find(method: number): number {
    let record = this.byMethod.get(method);
    if (record === undefined) {
      record = this.take(layout.RECORD_SIZE);
      this.mono.setWord(record + layout.RECORD_METHOD, method);
      this.byMethod.set(method, record);
      this.describe(record, UNNAMED);
    }
    this.session.recorder.bind(method ^ this.keySalt, record);
    return record;
  }

  /** `isRunning` is false for a method that is only about to be inlined. */
  identify(record: number, isRunning = true): void {
    const method = this.mono.word(record + layout.RECORD_METHOD);
    this.describe(record, this.selection.identify(method, isRunning) ?? MUTED);
  }

  roleOf(method: number): number {
    const record = this.find(method);
    if (this.mono.word(record + layout.RECORD_ROLE) === layout.UNNAMED) this.identify(record, false);
    return this.mono.word(record + layout.RECORD_ROLE);
  }

  /** For a method of the profiler's own, to which no rule applies. */
  fix(method: number, functionId: number): void {
    this.fixed.add(this.find(method));
    this.describe(this.find(method), { role: layout.CALL, functionId });
  }

  newSite(method: number, parent: number): number {
    const site = this.spareSites.pop() ?? this.take(layout.SITE_SIZE);
    this.mono.setWord(site + layout.SITE_PARENT, parent);
    this.mono.setWord(site + layout.SITE_RECORD, this.find(method));
    return site;
  }

  /** `root` is the method whose code now holds them. */
  addSites(root: number, sites: number[]): void {
    for (const site of sites) {
      const last = this.lastSites.get(root);
      this.mono.setWord(last ? last + layout.SITE_NEXT : this.find(root) + layout.RECORD_SITES, site);
      this.lastSites.set(root, site);
    }
  }

  discardSites(sites: number[]): void {
    this.spareSites.push(...sites.toReversed());
  }

  private describe(record: number, { role, functionId }: Identity): void {
    this.mono.setWord(record + layout.RECORD_ROLE, role);
    this.mono.setWord(record + layout.RECORD_FUNCTION, functionId);
  }

  private describeAll(identity: Identity): void {
    for (const record of this.byMethod.values()) if (!this.fixed.has(record)) this.describe(record, identity);
  }

  /** Zeroed, and for good. `size` is a multiple of 8. */
  private take(size: number): number {
    if (this.block.next + size > this.block.end) {
      const next = this.mono.allocate(BLOCK_SIZE);
      this.block = { next, end: next + BLOCK_SIZE };
    }
    this.block.next += size;
    return this.block.next - size;
  }
}
