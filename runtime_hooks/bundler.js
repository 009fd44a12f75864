// Bundles TypeScript with the AssemblyScript, workers and Python that it imports (see bundled.d.ts).
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as esbuild from "esbuild";

const ASSEMBLY = join(import.meta.dirname, "assembly");
const CACHE = join(import.meta.dirname, "../.cache/assembly");
// Every module imports its memory and keeps no data or heap in it, since it may be the app's.
const COMPILE_FLAGS = ["--noAssert", "--runtime", "stub", "--importMemory", "--noExportMemory"];
const SHARED_FLAGS = ["--enable", "threads", "--sharedMemory", "--maximumMemory", "65536"];
// `ws` does without its two optional addons.
export const FOR_NODE = { platform: "node", minify: true, external: ["bufferutil", "utf-8-validate"] };

export async function compileAssembly(name, { shared = false, optimised = true } = {}) {
  const entry = join(ASSEMBLY, `${name}.ts`);
  const flags = [...COMPILE_FLAGS, optimised ? "-O3" : "-O0", ...(shared ? SHARED_FLAGS : [])];
  const sources = readdirSync(ASSEMBLY, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const key = createHash("sha256").update(`${name} ${flags}`);
  for (const file of sources.sort()) key.update(readFileSync(join(ASSEMBLY, file)));
  const cached = join(CACHE, `${key.digest("hex")}.wasm`);
  if (!existsSync(cached)) {
    const { main } = await import("assemblyscript/asc");
    mkdirSync(dirname(cached), { recursive: true });
    const { error, stderr } = await main([entry, ...flags, "--outFile", "out.wasm"], {
      writeFile: (_name, bytes) => writeFileSync(cached, bytes),
    });
    if (error) throw new Error(`${entry}: ${error.message}\n${stderr}`);
  }
  return readFileSync(cached);
}

const embedded = {
  name: "embedded",
  setup(build) {
    build.onResolve({ filter: /^(wasm|wasm-shared|worker|node-worker):/ }, ({ path, resolveDir }) => {
      const [namespace, name] = path.split(":");
      return { namespace, path: namespace.endsWith("worker") ? resolve(resolveDir, name) : name };
    });
    for (const namespace of ["wasm", "wasm-shared"]) {
      build.onLoad({ filter: /./, namespace }, async ({ path }) => ({
        contents: await compileAssembly(path, { shared: namespace === "wasm-shared" }),
        loader: "binary",
      }));
    }
    build.onLoad({ filter: /./, namespace: "worker" }, async ({ path }) => ({
      contents: await bundle(path),
      loader: "text",
    }));
    build.onLoad({ filter: /./, namespace: "node-worker" }, async ({ path }) => ({
      contents: await bundle(path, "cjs", FOR_NODE),
      loader: "text",
    }));
  },
};

export async function bundle(entry, format = "iife", options = {}) {
  const { outputFiles } = await esbuild.build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    minify: format === "iife",
    format,
    target: "es2022",
    loader: { ".py": "text", ".dll": "binary" },
    plugins: [embedded],
    ...options,
  });
  return outputFiles[0].text;
}
