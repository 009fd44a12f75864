"""A page whose JavaScript calls wasm and is called by it, and that times its own parts."""

import wasmtime

from tests.support.fib_app import page_html
from tests.support.recording import write_app

MODULE = """(module (import "env" "host" (func $host)) (import "env" "now" (func $now (result f64)))
  (func $burn (param $ms f64) (local $end f64) (local $turns i32)
    (local.set $end (f64.add (call $now) (local.get $ms)))
    (loop $again
      (local.set $turns (i32.const 20000))
      (loop (br_if 0 (local.tee $turns (i32.sub (local.get $turns) (i32.const 1)))))
      (br_if $again (f64.lt (call $now) (local.get $end)))))
  (func $work (export "work") (param $ms f64) (call $burn (local.get $ms)))
  (func $outward (export "outward") (call $host)))"""
PARTS = """
const spent = (globalThis.spent = {});
function timed(name, action) {
  const began = performance.now();
  action();
  spent[name] = (spent[name] ?? 0) + performance.now() - began;
}
function spin(ms) { for (const end = performance.now() + ms; performance.now() < end; ); }
function layout() { timed("layout", () => spin(200)); }
const env = { host() { layout(); }, now: () => performance.now() };
const { instance } = await WebAssembly.instantiateStreaming(fetch("work.wasm"), { env });
const { work, outward } = instance.exports;
const rest = () => new Promise((resolve) => setTimeout(resolve, 150));
function physics() { timed("physics", () => { for (let step = 0; step < 3; step++) work(100); }); }
function render() { timed("render", () => work(150)); }
function think() { timed("think", () => spin(250)); }
function paint() { outward(); }
"""
ALL_PARTS = "for (const part of [physics, render, think, paint]) { await rest(); part(); }"


def busy_app(folder, script=ALL_PARTS, files=None):
    return write_app(
        folder,
        {
            "index.html": page_html(),
            "app.js": f"{PARTS}{script};\nawait rest(); window.done = true;",
            "work.wasm": bytes(wasmtime.wat2wasm(MODULE)),
            **(files or {}),
        },
    )
