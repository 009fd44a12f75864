const { readFileSync } = require("node:fs");

exports.compile = () => new WebAssembly.Module(readFileSync(`${__dirname}/fib.wasm`));
exports.load = (module = exports.compile()) => new WebAssembly.Instance(module).exports.fib;
