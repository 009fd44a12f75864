"""Generates valid modules that leave their functions in every way there is.

Each function is passed a hash of the call path that leads to it, and tells the host its own, which
gives an account of the true stack that owes nothing to the probes.
"""

import random

import wasmtime

from collector.capture.instrument.scan import Exceptions

IMPORTS = 2
# Constants hold the bytes of `return` (0x0f), `return_call` (0x12) and `end` (0x0b), to mislead a scanner.
VALUES = {
    "i32": "(global.get $state)",
    "i64": "(i64.const 0x0f120b0f)",
    "f64": "(f64.const 0x1.f0f0f0f0f0f0fp-783)",
    "v128": "(v128.const i8x16 15 18 11 6 31 15 18 11 6 31 15 18 11 6 31 15)",
    "externref": "(ref.null extern)",
    "(ref $box)": "(struct.new $box (global.get $state))",
}
TO_I32 = {
    "i32": "",
    "i64": "i32.wrap_i64",
    "f64": "i64.reinterpret_f64 i32.wrap_i64",
    "v128": "i8x16.extract_lane_u 15",
    "externref": "ref.is_null",
    "(ref $box)": "struct.get $box 0",
}
SHAPES = [(), ("i32",), ("v128",), ("(ref $box)",), ("i32", "i64"), ("f64", "externref", "(ref $box)")]
NUMBERS = [
    "(i32.load offset=15 (i32.const 15))",
    "(i32.load $wide offset=15 (i64.const 18))",
    "(i32.atomic.rmw.add offset=15 (i32.const 1) (i32.const 15))",
    "(i32x4.extract_lane 3 (v128.load8_lane offset=15 15 (i32.const 0) (v128.load (i32.const 8))))",
    f"(i32x4.bitmask (i8x16.shuffle {'15 18 ' * 8} {VALUES['v128']} (i32x4.splat (global.get $state))))",
    "(select (result i32) (i32.const 15) (i32.const -15) (call $coin))",
    "(i32.trunc_sat_f32_s (f32.const 0x1.1e1e1ep-97))",
    "(ref.test (ref $box) (ref.i31 (i32.const 15)))",
    "(array.len (array.new_default $list (i32.const 15)))",
    "(ref.is_null (block (result anyref) (br_on_cast 0 anyref (ref $box) (ref.null any))))",
    "(table.size $functions)",
]


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.exceptions = self.random.choice(list(Exceptions))
        shapes = self.random.sample(SHAPES, 3)
        self.shapes = [()] + [self.random.choice(shapes) for _ in range(self.random.randint(3, 20))]
        share = self.random.choice([1, 1, 0.5])
        self.selected = {IMPORTS + n for n in range(len(self.shapes)) if self.random.random() < share}
        self.data = bytes(wasmtime.wat2wasm(self._module()))

    def _module(self):
        types = " ".join(
            f"(type $t{n} (func (param i32) (result {' '.join(s)})))" for n, s in enumerate(SHAPES)
        )
        functions = range(len(self.shapes))
        return f"""(module
          (rec (type $box (struct (field i32))) (type $list (array (mut i8))) (type (func (param i32))))
          {types}
          (import "host" "arrived" (func $arrived (param i32)))
          (import "host" "fail" (func $fail))
          (memory 1) (memory $wide i64 1) (tag $oops)
          (table $functions funcref (elem {" ".join(f"$f{n}" for n in functions)}))
          (global $state (export "state") (mut i32) (i32.const {self.random.getrandbits(31)}))
          (export "run" (func $f0))
          {" ".join(map(self._function, functions))}
          (func $mix (param i32)
            (global.set $state (i32.add (i32.mul (global.get $state) (i32.const 69069)) (local.get 0))))
          (func $coin (result i32)
            (call $mix (i32.const 1))
            (i32.eqz (i32.shr_u (global.get $state) (i32.const 30)))))"""

    def _function(self, n):
        own_path = "(local.get $above)"
        if IMPORTS + n in self.selected:
            own_path = f"(i32.add (i32.mul {own_path} (i32.const 31)) (i32.const {IMPORTS + n}))"
        return f"""(func $f{n} (type $t{SHAPES.index(self.shapes[n])})
          (param $above i32) (result {" ".join(self.shapes[n])}) (local $path i32)
          (call $arrived (local.tee $path {own_path}))
          {self._statements(n, 0)} {self._results(n)})"""

    def _results(self, n):
        return " ".join(VALUES[kind] for kind in self.shapes[n])

    def _statements(self, n, depth):
        """`depth` is the number of enclosing blocks, which is the label of the function itself."""
        kinds = [self._number, self._call, self._call, self._exit] + [self._block] * (depth < 3)
        return " ".join(self.random.choice(kinds)(n, depth) for _ in range(self.random.randint(1, 4)))

    def _number(self, n, depth):
        return f"(call $mix {self.random.choice(NUMBERS)})"

    def _invoke(self, prefix, callee, path):
        kind = f"$t{SHAPES.index(self.shapes[callee])}"
        return self.random.choice(
            [
                f"({prefix}call $f{callee} (local.get {path}))",
                f"({prefix}call_indirect (type {kind}) (local.get {path}) (i32.const {callee}))",
                f"({prefix}call_ref {kind} (local.get {path}) (ref.func $f{callee}))",
            ]
        )

    def _call(self, n, depth):
        if n + 1 == len(self.shapes):
            return "nop"
        callee = self.random.randrange(n + 1, len(self.shapes))
        use = " ".join(f"{TO_I32[kind]} call $mix" for kind in reversed(self.shapes[callee]))
        return f"{self._invoke('', callee, '$path')} {use} (call $arrived (local.get $path))"

    def _exit(self, n, depth):
        results, label = self._results(n), depth + 1
        exits = [
            f"{results} return",
            f"(i32.const 5) {results} return",
            f"{results} br {label}",
            f"{results} (br_table {label} {label} (call $coin))",
            "(call $fail)",
            self.random.choice(["unreachable", "(call $mix (i32.div_u (i32.const 1) (i32.const 0)))"]),
        ]
        exits += ["(throw $oops)"] * 2 * (self.exceptions != Exceptions.NONE)
        alike = [other for other in range(n + 1, len(self.shapes)) if self.shapes[other] == self.shapes[n]]
        exits += [self._invoke("return_", other, "$above") for other in alike[:3]]
        return f"(if (call $coin) (then {self.random.choice(exits)}))"

    def _block(self, n, depth):
        def inner(blocks=1):
            return self._statements(n, depth + blocks)

        caught = "(call $arrived (local.get $path))"
        blocks = [lambda: f"block {inner()} end", lambda: f"loop {inner()} (br_if 0 (call $coin)) end"]
        if self.exceptions == Exceptions.LEGACY:
            blocks += [
                lambda: f"try {inner()} catch $oops {caught} {inner()} end",
                lambda: f"try {inner()} catch_all {caught} (if (call $coin) (then rethrow 1)) end",
                lambda: f"try {inner()} delegate {depth}",
            ]
        elif self.exceptions == Exceptions.EXNREF:
            blocks += [
                lambda: f"block try_table (catch $oops 0) {inner(2)} end end {caught}",
                lambda: (
                    f"""block block (result exnref) try_table (catch_all_ref 0) {inner(3)} end br 1 end
                  {caught} throw_ref end"""
                ),
            ]
            if not self.shapes[n]:
                blocks.append(lambda: f"try_table (catch_all {depth}) {inner()} end")
        return self.random.choice(blocks)()
