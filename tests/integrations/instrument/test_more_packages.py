"""Packages from npm give the same results as unprofiled, and every thread that runs them is recorded."""

import hashlib
import json
from dataclasses import dataclass

import pytest

from tests.capture.instrument.apps import Recording, serving, write_app
from tests.support.toolchains import npm

SCRIPT_TAG = """const script = (src) => new Promise((onload) =>
  document.head.append(Object.assign(document.createElement("script"), { src, onload })));
const digest = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-1", bytes)).join();
"""
# Put in front of a threaded package's script. It tells, with no profiler, how many threads load it.
CENSUS = """
{ const { Instance, instantiate } = WebAssembly;
  // Once, since a thread may also make small modules of its own.
  let told = 0;
  const tell = () => told++ || new BroadcastChannel("census").postMessage(0);
  if (globalThis.name !== "main" && !globalThis.document) {
    WebAssembly.Instance = new Proxy(Instance, { construct: (to, args) => (tell(), new to(...args)) });
    WebAssembly.instantiate = (...args) => (tell(), instantiate(...args));
  } }
"""


@dataclass(frozen=True)
class Package:
    spec: str
    script: str
    # An export, and how often the script calls it.
    counted: tuple[str, int] | None = None


PACKAGES = [
    Package(
        "brotli-wasm@3.0.1",
        """const brotli = await (await import("./package/index.web.js")).default;
        const packed = [9, 99, 999].map((n) => brotli.compress(new TextEncoder().encode("wasm ".repeat(n))));
        globalThis.results = [packed.map(String), brotli.decompress(packed[2]).length];""",
        ("compress", 3),
    ),
    Package(
        "hash-wasm@4.13.0",
        """const { sha256, argon2id } = await import("./package/dist/index.esm.js");
        const costs = { parallelism: 1, iterations: 3, memorySize: 256, hashLength: 16 };
        const key = await argon2id({ password: "a", salt: "saltsalt", ...costs });
        globalThis.results = [await sha256("abc"), key];""",
    ),
    Package(
        "wasmoon@1.16.0",
        """await script("package/dist/index.js");
        const lua = await new wasmoon.LuaFactory("package/dist/glue.wasm").createEngine();
        globalThis.results = lua.doStringSync(`
          local next = coroutine.wrap(function() for n = 1, 3 do coroutine.yield(n) end end)
          return { next(), next(), select(2, pcall(error, "caught")), ("ab"):rep(3):upper() }`);""",
        ("luaL_newstate", 1),
    ),
    Package(
        "vscode-oniguruma@2.0.1",
        """await script("package/release/main.js");
        await onig.loadWASM(await fetch("package/release/onig.wasm"));
        const scanner = new onig.OnigScanner(["(?<word>[a-z]+)\\\\k<word>", "\\\\d+"]);
        globalThis.results = [0, 3, 9].map((at) => scanner.findNextMatchSync("12 abab 345", at));""",
        ("findNextOnigScannerMatch", 3),
    ),
    Package(
        "@resvg/resvg-wasm@2.6.2",
        """const { initWasm, Resvg } = await import("./package/index.mjs");
        await initWasm(fetch("package/index_bg.wasm"));
        const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99"><circle r="50"/></svg>';
        let refusal;
        try { new Resvg("<svg"); } catch (error) { refusal = error.message; }
        globalThis.results = [await digest(new Resvg(svg).render().asPng()), refusal];""",
        ("resvg_new", 2),
    ),
    Package(
        "quickjs-emscripten@0.31.0",
        """await script("package/dist/index.global.js");
        const engine = await QJS.getQuickJS();
        globalThis.results = [500, 900].map((n) => engine.evalCode(`[...Array(${n}).keys()].join()`));""",
    ),
]
VIPS = """
const vips = await (await import("./package/lib/vips-es6.js")).default({ dynamicLibraries: [] });
vips.concurrency(3);
const image = vips.Image.xyz(1200, 1200).extractBand(0).remainder(251).gaussblur(3).cast("uchar");
globalThis.results = [image.avg(), await digest(image.writeToBuffer(".png").slice())];"""
OXIPNG = """
const worker = new Worker("optimise.js", { type: "module", name: "main" });
const { data } = await new Promise((resolve) => { worker.onmessage = resolve; });
globalThis.results = await digest(data);"""
OXIPNG_WORKER = """
import load, { initThreadPool, optimise_raw } from "./package/codec/pkg-parallel/squoosh_oxipng.js";
await load();
await initThreadPool(3);
const pixels = Uint8ClampedArray.from({ length: 4 * 160 * 160 }, (_, n) => n % 239);
postMessage(optimise_raw(pixels, 160, 160, 3, false, false));"""


def install(folder, spec, script):
    return write_app(folder, SCRIPT_TAG + script, package=npm(spec) / spec.rpartition("@")[0])


def edit(path, change):
    """Not in place, since the file is a link into the cache."""
    text = change(path.read_text())
    path.unlink()
    path.write_text(text)


def compare(chromium, app):
    """The recording, and how many workers loaded the module with no profiler."""
    with serving(app) as url, chromium.new_context() as context:
        page = context.new_page()
        page.add_init_script(
            'globalThis.census = 0; new BroadcastChannel("census").onmessage = () => census++;'
        )
        page.goto(url)
        page.wait_for_function("globalThis.done", timeout=200_000)
        results, census = json.loads(page.evaluate("JSON.stringify([results, census])"))
    assert "failed: " not in json.dumps(results), results
    recording = Recording(app)
    assert recording.results == results
    assert recording.profile.info.complete
    assert set(recording.warnings) <= {"clock-stalled", "wasm-start", "script-engine"}
    return recording, census


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.spec)
def test_a_package_with_one_thread(chromium, tmp_path, package):
    recording, _ = compare(chromium, install(tmp_path, package.spec, package.script))
    assert recording.calls().total() > 100
    if package.counted:
        name, calls = package.counted
        assert recording.calls()[name] == calls
    if package.spec.startswith("hash-wasm"):
        assert recording.results[0] == hashlib.sha256(b"abc").hexdigest()


def calls_in_workers(recording):
    tree = recording.profile.tree
    return [
        int(tree.calls[tree.thread == number].sum())
        for number, thread in enumerate(recording.profile.threads)
        if thread.name not in ("main", "worker main")
    ]


def test_libvips_with_pthreads(chromium, tmp_path):
    app = install(tmp_path, "wasm-vips@0.0.19", VIPS)
    edit(app / "package/lib/vips-es6.js", lambda text: CENSUS + text)
    recording, workers = compare(chromium, app)
    calls = calls_in_workers(recording)
    assert len(calls) == workers >= 3
    assert sum(count > 1000 for count in calls) >= 2


def test_oxipng_with_rayon(chromium, tmp_path):
    app = install(tmp_path, "@jsquash/oxipng@2.3.0", OXIPNG)
    (app / "optimise.js").write_text(OXIPNG_WORKER)
    (helper,) = app.glob("package/codec/pkg-parallel/snippets/*/src/workerHelpers.worker.js")
    # As a bundler would resolve it.
    edit(helper, lambda text: CENSUS + text.replace("'../../../'", "'../../../squoosh_oxipng.js'"))
    recording, workers = compare(chromium, app)
    calls = calls_in_workers(recording)
    assert (len(calls), recording.calls()["wbg_rayon_start_worker"]) == (workers, workers) == (3, 3)
    assert sum(calls) > 10_000
