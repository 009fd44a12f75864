// Runs probed modules on the real recorder, with a clock that moves only when it is told to. Between its
// ticks every probe is free to take its fast path, which a real ticker allows only to dense calls.
import { manifestIn } from "../../../runtime_hooks/adapters/wasm/manifest";
import { bytesOf, twinBytes, twinImports } from "../../../runtime_hooks/adapters/wasm/twin";
import { ALERT, COUNT_MASK, LIMIT, TICKED_TIME } from "../../../runtime_hooks/assembly/recorder/layout";
import { createRecorder } from "../../../runtime_hooks/recorder/recorder";
import { followStackSwitches } from "../../../runtime_hooks/recorder/stack_switching";

let current = null;
followStackSwitches(() => current ?? undefined);

// (module (func (export "f") (import "m" "f") (param i32)))
const FORWARDER = new WebAssembly.Module(bytesOf("AGFzbQEAAAABBQFgAX8AAgcBAW0BZgAABwUBAWYAAA=="));
const asWasm = (f) => new WebAssembly.Instance(FORWARDER, { m: { f } }).exports.f;

class Run {
  nowUs = 1000;
  nodes = [];
  counters = new Map();
  spans = 0;
  /** How often the module has called the recorder to enter a function. */
  slowEntries = 0;

  constructor() {
    this.recorder = current = createRecorder({
      shared: true,
      minDurationUs: 200,
      performanceNow: () => this.nowUs / 1000,
      sliceBegan() {},
      rehearse: () => Number.POSITIVE_INFINITY,
      sendSlice: (slice) => this.read(slice),
    });
    this.tick(0);
    // Enough calls for the recorder to go over to the ticker.
    this.recorder.setPaused(true);
    for (let call = 0; call < 1000; call++) {
      this.recorder.enter(1);
      this.recorder.leave(1);
    }
    this.recorder.setPaused(false);
  }

  tick(us) {
    this.tickInNextProbe(us);
    new Int32Array(this.recorder.buffer)[LIMIT / 4] = ALERT;
  }

  /** What a probe sees of a tick that comes after its first look. */
  tickInNextProbe(us) {
    this.nowUs += us;
    new Float64Array(this.recorder.buffer)[TICKED_TIME / 8] = this.nowUs;
    new Int32Array(this.recorder.buffer)[COUNT_MASK / 4] = 0;
  }

  read({ nodes, counters, counterNames, spanCount }) {
    for (let at = 0; at < nodes.length; at += 2) this.nodes.push([nodes[at], nodes[at + 1]]);
    for (let at = 0; at < counters.length; at += 1 + counterNames.length) {
      const entries = counterNames.map((name, column) => [name, counters[at + 1 + column]]);
      this.counters.set(counters[at], Object.fromEntries(entries));
    }
    this.spans += spanCount;
  }

  /** `asTwin` is false for the module that the app would hold. */
  instantiate(base64, asTwin, imports) {
    const { recorder } = this;
    const bytes = bytesOf(base64);
    const { twin, firstId } = manifestIn(bytes);
    this.firstId = firstId;
    const { exports } = new WebAssembly.Instance(
      new WebAssembly.Module(asTwin ? twinBytes(bytes, twin) : bytes),
      {
        ...imports,
        ...(asTwin && twinImports(twin, recorder.wasmMemory)),
      },
    );
    const enter = (id) => {
      this.slowEntries++;
      recorder.enter(id);
    };
    exports["wasmscope:connect"](asWasm(enter), recorder.resume, recorder.leave, recorder.setParked, firstId);
    return exports;
  }

  /** By path of function indices: calls, resumes and own time. */
  finish() {
    const repaired = this.recorder.depth();
    this.recorder.flushIdle();
    const [paths, tree] = [[], {}];
    let [clockReads, inProbesUs] = [0, 0];
    for (const [node, [parent, id]] of this.nodes.entries()) {
      paths.push(parent < 0 ? `${id - this.firstId}` : `${paths[parent].slice(-100)} ${id - this.firstId}`);
      const { calls = 0, resumes = 0, self_us = 0, clock_reads = 0 } = this.counters.get(node) ?? {};
      const before = tree[paths[node]] ?? [0, 0, 0];
      tree[paths[node]] = [before[0] + calls, before[1] + resumes, before[2] + self_us];
      clockReads += clock_reads;
      inProbesUs += this.counters.get(node)?.in_probes_us ?? 0;
    }
    return { tree, clockReads, inProbesUs, repaired, spans: this.spans, slowEntries: this.slowEntries };
  }
}

globalThis.Run = Run;

/** For programs.py, whose functions tell the host a hash of their true call path. */
globalThis.recordProgram = ({ module, asTwin, pauses }) => {
  const run = new Run();
  const { recorder } = run;
  const log = [];
  const host = {
    arrived(path) {
      log.push(path);
      if (log.length % 7 === 0) run.tick((log.length % 30) * 10);
      if (pauses && log.length % 13 === 0) recorder.setPaused(log.length % 3 !== 0);
      if (log.length % 11) return;
      let seen = 0;
      for (let level = 1; level <= recorder.depth(); level++) {
        seen = (Math.imul(seen, 31) + recorder.functionAt(level) - run.firstId) | 0;
      }
      if (seen !== path) log.push("wrong stack");
    },
    fail() {
      throw new TypeError("from the host");
    },
  };
  const exports = run.instantiate(module, asTwin, { host });
  for (let turn = 0; turn < 20; turn++) {
    try {
      exports.run(0);
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) recorder.unwindTo(0);
    }
    log.push(exports.state.value, recorder.depth());
  }
  const { slowEntries: _, ...alike } = run.finish();
  return { ...alike, log: log.join(" ") };
};
