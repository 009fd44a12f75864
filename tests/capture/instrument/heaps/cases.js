async function load(name, imports) {
  return (await WebAssembly.instantiateStreaming(fetch(`${name}.wasm`), imports)).instance.exports;
}

function outcome(action) {
  try {
    return String(action());
  } catch (error) {
    return error.name;
  }
}

const imports = { host: { resize: (pages) => first.memory.grow(pages + 0.9) } };
const [first, second] = [await load("bump", imports), await load("bump", imports)];
const [wide, shared] = [await load("wide"), await load("shared")];
const side = await load("side", { env: first });
// Or the browser might collect one.
globalThis.instances = [first, second, wide, shared];

const steps = [
  first.keep_100,
  // At the same address in the other instance.
  () => second.free(second.malloc(5)),
  first.trap,
  first.keep_21,
  first.keep_none,
  first.keep_50,
  first.keep_64,
  first.keep_70,
  second.keep_100,
  side.keep_40,
  wide.keep_900,
  shared.allocate_33,
  ...[2, 0, 100].map((pages) => () => first.grow(pages)),
  first.grow_by_host,
  ...[1, 100, -1].map((pages) => () => first.memory.grow(pages)),
  ...[4n, 1n << 40n].map((pages) => () => wide.grow_wide(pages)),
  ...[5, 50].map((pages) => () => wide.grow_narrow(pages)),
  () => `${first.memory.grow.name} ${Object.keys(wide)}`,
];
globalThis.results = steps.map(outcome);
