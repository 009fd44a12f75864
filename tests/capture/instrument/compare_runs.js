// Runs a module before and after rewriting, with probes that keep a plain stack.

const decode = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
const instantiate = (base64, imports) =>
  new WebAssembly.Instance(new WebAssembly.Module(decode(base64)), imports).exports;
const BASE = 1000;

class Probes {
  stack = [];
  entries = 0;
  faults = [];

  connect(exports, reexporter) {
    const { enter, leave, ignore } = instantiate(reexporter, {
      probes: {
        ignore() {},
        enter: (id) => {
          this.entries++;
          this.stack.push(id - BASE);
        },
        leave: (id) => {
          if (this.stack.pop() !== id - BASE) this.faults.push(`left ${id - BASE} out of turn`);
        },
      },
    });
    exports["wasmscope:connect"](enter, enter, leave, ignore, BASE);
  }

  /** The outcome of a call, after which the stack must be empty unless it trapped. */
  outcome(call) {
    let trapped = false;
    try {
      return describe(call());
    } catch (error) {
      trapped = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
      return error instanceof Error ? `${error.name}: ${error.message}` : describe(error);
    } finally {
      if (this.stack.length && !trapped) this.faults.push(`never left ${this.stack}`);
      this.stack = [];
    }
  }
}

function describe(value) {
  if (Array.isArray(value)) return value.map(describe).join();
  return value === null || !["object", "function"].includes(typeof value) ? String(value) : typeof value;
}

globalThis.runProgram = ({ module, reexporter }) => {
  const probes = new Probes();
  const log = [];
  const host = {
    arrived(path) {
      log.push(path);
      const seen = probes.stack.reduce((hash, index) => (Math.imul(hash, 31) + index) | 0, 0);
      if (reexporter && seen !== path) probes.faults.push(`wrong stack ${probes.stack}`);
    },
    fail() {
      throw new TypeError("from the host");
    },
  };
  const exports = instantiate(module, { host });
  if (reexporter) probes.connect(exports, reexporter);
  for (let run = 0; run < 20; run++) {
    log.push(
      probes.outcome(() => exports.run(0)),
      exports.state.value,
    );
  }
  return { log: log.join("\n"), entries: probes.entries, faults: probes.faults.slice(0, 3) };
};

/** For the modules of Binaryen's fuzzer, whose imports log values or throw. */
globalThis.runFuzzed = ({ module, reexporter }) => {
  const probes = new Probes();
  const log = [];
  const provided = {
    wasmtag: new WebAssembly.Tag({ parameters: ["i32"] }),
    jstag: WebAssembly.JSTag,
    throw() {
      throw new Error("from the host");
    },
    "table-get": () => null,
  };
  const logger =
    (name) =>
    (...values) =>
      log.push(`${name} ${describe(values)}`) % 2;
  const namespace = new Proxy({}, { get: (_, name) => provided[name] ?? logger(name) });
  const exports = instantiate(module, new Proxy({}, { get: () => namespace }));
  if (reexporter) probes.connect(exports, reexporter);
  for (const [name, value] of Object.entries(exports)) {
    if (typeof value !== "function" || name.startsWith("wasmscope:")) continue;
    log.push(`${name} ${probes.outcome(value)}`);
  }
  return { log: log.join("\n"), entries: probes.entries, faults: probes.faults.slice(0, 3) };
};
