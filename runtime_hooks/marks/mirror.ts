// `--marks`: mirrors timeline calls into the page's own performance timeline, at a bounded rate.

import { SPAN_SIZE } from "../assembly/recorder/layout";
import { nativeFetch } from "../platform";
import type { FunctionDefinition, Slice } from "../protocol";
import { ROUTES } from "../protocol";
import type { Session } from "../session";
import { type Call, Entries, MAX_ENTRIES } from "./entries";

const CALLS_PER_SECOND = 1000;
const BURST_CALLS = 2000;
const MIRRORED_EVENTS = new Set(["section", "interaction", "mark"]);

export function mirrorTimeline(session: Session): void {
  const { runtimes, eventKinds } = session.config;
  const entries = new Entries(session.thread.name, runtimes);
  const mirror = new CallMirror(session, entries);
  session.on("slice", (slice) => mirror.read(slice));
  session.timeline.mirror = (event) => {
    const shown = MIRRORED_EVENTS.has(event.kind) && eventKinds[event.kind];
    if (shown) session.guard("Mirroring an event", () => entries.addEvent(event, shown));
  };
}

class CallMirror {
  /** Per depth, the time in the calls that have left since their caller began. */
  private readonly calleeTime: number[] = [];
  /** Only the collector knows the names of wasm functions, so calls wait here while it is asked. */
  private readonly wasmNames = new Map<number, FunctionDefinition>();
  private unnamed: Call[] = [];
  private allowance = BURST_CALLS;
  private allowedAt = 0;

  constructor(
    private readonly session: Session,
    private readonly entries: Entries,
  ) {}

  read(slice: Slice): void {
    const earned = (Math.max(0, slice.end - this.allowedAt) / 1e6) * CALLS_PER_SECOND;
    this.allowance = Math.min(BURST_CALLS, this.allowance + earned);
    this.allowedAt = slice.end;
    const wasAsking = this.unnamed.length > 0;
    for (const call of this.longestCalls(slice, Math.floor(this.allowance))) {
      this.allowance--;
      const definition = this.session.functions.get(call.functionId) ?? this.wasmNames.get(call.functionId);
      if (definition && !this.unnamed.length) this.entries.addCall(call, definition);
      else if (this.unnamed.length < MAX_ENTRIES) this.unnamed.push(call);
    }
    if (this.unnamed.length && !wasAsking) queueMicrotask(() => void this.nameWaitingCalls());
  }

  /** Callees first. A caller lasts at least as long as its callees, so the longest calls form a tree. */
  private longestCalls({ spans, spanCount, start }: Slice, limit: number): Call[] {
    const words = new Uint32Array(spans.buffer, spans.byteOffset, spans.byteLength / 4);
    const wordAt = (span: number, word: number) => words[(span * SPAN_SIZE) / 4 + word] ?? 0;
    const durations = Float64Array.from(
      { length: spanCount },
      (_, span) => wordAt(span, 3) * 0x10000 + (wordAt(span, 2) >>> 16),
    );
    let tooShort = -1;
    if (spanCount > limit) {
      tooShort = durations.slice().sort()[spanCount - limit - 1] ?? 0;
      this.session.warn("marks-rate", { perSecond: CALLS_PER_SECOND });
    }
    const calls: Call[] = [];
    for (const [span, duration] of durations.entries()) {
      const depth = wordAt(span, 2) & 0xffff;
      const own = Math.max(0, duration - (this.calleeTime[depth + 1] ?? 0));
      this.calleeTime[depth + 1] = 0;
      this.calleeTime[depth] = (this.calleeTime[depth] ?? 0) + duration;
      if (duration <= tooShort) continue;
      const functionId = this.session.recorder.memory.functionOf(wordAt(span, 0));
      calls.push({ functionId, start: start + wordAt(span, 1) - duration, duration, own });
    }
    return calls;
  }

  private async nameWaitingCalls(): Promise<void> {
    const { functions } = this.session;
    const known = (id: number) => functions.get(id) ?? this.wasmNames.get(id);
    for (let ids: number[]; ; ) {
      ids = [...new Set(this.unnamed.map((call) => call.functionId))].filter((id) => !known(id));
      if (!ids.length) break;
      const places = ids.map((id) => functions.locate(id));
      const named = await this.askCollector(places);
      for (const [at, id] of ids.entries()) {
        const name = places[at] ? `wasm-function[${places[at].index}]` : "(folded call paths)";
        this.wasmNames.set(id, named[at] ?? { name, runtime: "wasm", module: "" });
      }
    }
    for (const call of this.unnamed.splice(0)) {
      const definition = known(call.functionId);
      if (definition) this.session.guard("Mirroring a call", () => this.entries.addCall(call, definition));
    }
  }

  private async askCollector(places: unknown[]): Promise<(FunctionDefinition | null)[]> {
    try {
      const request = { method: "POST", body: JSON.stringify(places) };
      return await (await nativeFetch(this.session.config.endpoint + ROUTES.names, request)).json();
    } catch {
      return [];
    }
  }
}
