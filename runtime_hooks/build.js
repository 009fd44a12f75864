// Writes the shim and the app-side API into the Python package.
import { copyFileSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundle, compileAssembly, FOR_NODE } from "./bundler.js";

const here = import.meta.dirname;
const output = join(here, "../collector/static");

mkdirSync(output, { recursive: true });
for (const name of ["shim", "service_worker"]) {
  // Renamed into place, so that a running collector never serves half a script.
  writeFileSync(join(output, `${name}.new`), await bundle(join(here, `${name}.ts`)));
  renameSync(join(output, `${name}.new`), join(output, `${name}.js`));
}
const inject = [join(here, "node/globals.ts")];
writeFileSync(
  join(output, "node.cjs"),
  await bundle(join(here, "node/preload.ts"), "cjs", { ...FOR_NODE, inject }),
);
// Not optimised, which would inline the calls that it is there to make.
writeFileSync(join(output, "rehearsal.wasm"), await compileAssembly("wasm/rehearsal", { optimised: false }));
for (const name of ["wasmscope.js", "wasmscope.py"]) {
  copyFileSync(join(here, "app_api", name), join(output, name));
}
