// An app that uses WebAssembly in every way. Each scenario returns what an app could observe.

const download = async (name) => (await fetch(`${name}.wasm`)).arrayBuffer();
const load = async (name, imports) =>
  (await WebAssembly.instantiateStreaming(fetch(`${name}.wasm`), imports)).instance.exports;
const pause = (value) => new Promise((resolve) => setTimeout(resolve, 30, value));

function failure(action) {
  try {
    return `returned ${action()}`;
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}

/** Runs a compiled fixture, whose functions report their own names as they are called. */
async function tallied(name) {
  const tally = {};
  const host = {
    tally(address) {
      const bytes = new Uint8Array(exports.memory.buffer, address);
      const text = new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
      tally[text] = (tally[text] ?? 0) + 1;
    },
  };
  const unused = new Proxy({}, { get: () => () => 0 });
  const exports = await load(name, { host, env: unused, wasi_snapshot_preview1: unused });
  exports._initialize?.();
  return { failure: exports.fail && failure(exports.fail), result: exports.run(), tally };
}

const scenarios = {
  calls: () => tallied("calls"),
  shapes: () => tallied("shapes"),
  "shapes-exnref": () => tallied("shapes-exnref"),
  collatz: () => tallied("collatz"),

  async ways() {
    const { Module, Instance, compile, compileStreaming, instantiate } = WebAssembly;
    const padded = new Uint8Array([0, 0, 0, ...new Uint8Array(await download("view"))]);
    const instances = [
      (await WebAssembly.instantiateStreaming(fetch("streaming.wasm"))).instance,
      await instantiate(await compileStreaming(fetch("compile-streaming.wasm"))),
      (await instantiate(await download("bytes"))).instance,
      (await instantiate(padded.subarray(3))).instance,
      new Instance(await compile(await download("compile"))),
      new Instance(new Module(await download("constructors"))),
    ];
    return instances.map(({ exports }) => exports.fib(10));
  },

  async reflection() {
    const { module, instance } = await WebAssembly.instantiate(await download("reflected"));
    const { fib } = instance.exports;
    const table = new WebAssembly.Table({ element: "anyfunc", initial: 1 }, fib);
    table.grow(1, fib);
    const global = new WebAssembly.Global({ value: "anyfunc", mutable: true }, fib);
    global.value = fib;
    return {
      exports: WebAssembly.Module.exports(module),
      imports: WebAssembly.Module.imports(module),
      keys: Object.keys(instance.exports),
      frozen: Object.isFrozen(instance.exports),
      function: [fib.name, fib.length, failure(() => fib(1n))],
      same: [table.get(0) === fib, table.get(1) === fib, global.value === fib],
      classes: [table instanceof WebAssembly.Table, table.constructor === WebAssembly.Table],
      refused: failure(() => table.set(0, () => 0)),
    };
  },

  async traps() {
    const log = [];
    const thrown = new Error("from the host");
    const host = {
      attempt: () => log.push(failure(exports.trap), exports.after()),
      fail() {
        throw thrown;
      },
    };
    const exports = await load("traps", { host });
    for (const action of [exports.trap, exports.table.get(0), exports.overflow, exports.throw]) {
      log.push(failure(action), exports.after());
    }
    log.push(exports.outer(), exports.table.get(1) === exports.after);
    return log;
  },

  async features() {
    const kept = {};
    const [even, sum, returned] = (await load("features")).run(kept);
    return [even, String(sum), returned === kept];
  },

  async starter() {
    const module = await WebAssembly.compileStreaming(fetch("starter.wasm"));
    const runs = (imports) => failure(() => new WebAssembly.Instance(module, imports).exports.runs.value);
    const later = await WebAssembly.instantiate(module, { host: { ready: () => 0 } }).catch(String);
    const wrong = [{ host: {} }, {}, undefined].map(runs);
    return [later, runs({ host: { ready: () => 0 } }), runs({ host: { ready: () => 1 } }), ...wrong];
  },

  // The engine reads imports as it is called, so one object can serve several instances.
  async reusedImports() {
    const module = await WebAssembly.compileStreaming(fetch("echo.wasm"));
    const echoes = (of) => {
      const imports = { host: {} };
      const instances = [1, 2, 3].map((value) => {
        imports.host.value = value;
        return WebAssembly.instantiate(of, imports);
      });
      return Promise.all(instances.map(async (instance) => (await instance).exports.echo()));
    };
    // A copy is a module that this thread has not seen.
    return [await echoes(module), await echoes(structuredClone(module))];
  },

  async linked() {
    const { fib } = await load("library");
    const table = new WebAssembly.Table({ element: "anyfunc", initial: 1 });
    table.set(0, fib);
    return (await load("linked", { main: { fib, table } })).both();
  },

  async references() {
    const { seven, pick, apply } = await load("references");
    return [apply(seven), pick() === seven];
  },

  async jspi() {
    const exports = await load("sleeper", { host: { sleep: new WebAssembly.Suspending(pause) } });
    const run = WebAssembly.promising(exports.run);
    return Promise.all([run(3), run(2), exports.other()]);
  },

  async asyncify() {
    const DATA = 16;
    let waiting;
    const sleep = (value) => {
      if (exports.asyncify_get_state()) {
        exports.asyncify_stop_rewind();
        return value;
      }
      new Int32Array(exports.memory.buffer, DATA).set([DATA + 8, 1024]);
      exports.asyncify_start_unwind(DATA);
      waiting = pause();
    };
    const exports = await load("sleeper-asyncify", { host: { sleep } });
    let result = exports.run(3);
    while (exports.asyncify_get_state()) {
      exports.asyncify_stop_unwind();
      exports.other();
      await waiting;
      exports.asyncify_start_rewind(DATA);
      result = exports.run(3);
    }
    return result;
  },

  async posted() {
    const module = await WebAssembly.compileStreaming(fetch("posted.wasm"));
    const worker = new Worker("worker.js");
    worker.postMessage(module);
    return new Promise((resolve) => worker.addEventListener("message", ({ data }) => resolve(data)));
  },

  // Stripped modules, with a symbol map beside each.
  async mapped() {
    const synchronous = new WebAssembly.Instance(new WebAssembly.Module(await download("mapped-sync")));
    return [(await load("mapped")).fib(5), synchronous.exports.fib(5), (await load("mapped-badly")).fib(5)];
  },

  truncated: () => load("truncated").catch((error) => error.name),
};

const results = {};
for (const [name, scenario] of Object.entries(scenarios)) {
  results[name] = await scenario().catch((error) => `failed: ${error.stack}`);
}
globalThis.results = results;
