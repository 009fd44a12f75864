"""Feeds damaged modules to the parser, the decoder and the rewriter: `python -m tests.wasm.fuzz MINUTES`.

Each must succeed or raise a CollectorError, promptly. An input that does otherwise is saved in
`regressions/`, where the tests pick it up.
"""

import itertools
import random
import signal
import sys
import time
import traceback
from functools import cache
from pathlib import Path

import wasmtime

from collector.capture.instrument.rewriter import Engine, rewrite
from collector.capture.instrument.scan import Exceptions, Scanner
from collector.wasm.parser import core_modules, is_component, parse_module
from collector.wasm.reader import MalformedModuleError
from tests.capture.instrument.programs import Program
from tests.wasm.test_parser import EVERY_SECTION

REGRESSIONS = Path(__file__).with_name("regressions")
FIXTURES = Path(__file__).parents[1] / "capture/instrument/fixtures"
HANG_CPU_SECONDS = 5
AWKWARD = [b"\0", b"\x7f", b"\x80", b"\xff", b"\x0b", b"\xff\xff\xff\xff\x0f", b"\x80" * 12, b"\x63\x7f"]


@cache
def corpus():
    texts = [EVERY_SECTION] * 4 + ["(component (component (core module (func))) (core module (func)))"]
    built = [(FIXTURES / name).read_bytes() for name in ("collatz.wasm", "sleeper-asyncify.wasm")]
    return [*(bytes(wasmtime.wat2wasm(text)) for text in texts), *built, *(Program(n).data for n in range(4))]


def damaged(seed):
    chance = random.Random(seed)
    data = bytearray(chance.choice(corpus()))
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(len(data) + 1)
        piece = chance.choice(
            [chance.choice(AWKWARD), chance.randbytes(1), chance.choice(corpus())[at : at + 9]]
        )
        # Mostly overwrite: that keeps the sizes right, so the damage reaches the inner readers.
        removed = chance.choice([len(piece)] * 12 + [0, chance.randrange(20), len(data)])
        data[at : at + removed] = piece
    return bytes(data)


def exercise(data):
    """Whether the input was accepted."""
    try:
        if is_component(data):
            core_modules(data, "damaged.wasm")
            return True
        module = parse_module(data, "damaged.wasm")
    except MalformedModuleError as error:
        assert str(error).startswith("damaged.wasm: ") and 0 <= error.position <= len(data)
        return False
    for function in range(len(module.imported_functions), module.function_count):
        _compare_scanner_with_decoder(module, function)
    rewritten = parse_module(
        rewrite(module, "hash", range(module.function_count), Engine(Exceptions.EXNREF, inline=True)).data
    )
    assert rewritten.function_types[: module.function_count] == module.function_types
    return True


def _compare_scanner_with_decoder(module, function):
    try:
        decoded = list(module.instructions(function))
    except MalformedModuleError:
        return
    if decoded and decoded[-1].name == "end":
        exits = [each.start for each in decoded if each.name.startswith("return")]
        scan = Scanner(module).scan(module.body(function))
        assert (scan.start, scan.exits) == (decoded[0].start, exits)


def _hang(*_):
    raise TimeoutError(f"no result after {HANG_CPU_SECONDS} s of CPU time")


def main(minutes):
    signal.signal(signal.SIGVTALRM, _hang)
    deadline = time.monotonic() + 60 * minutes
    first = random.getrandbits(40)
    accepted, failures = 0, set()
    for seed in itertools.count(first):
        if time.monotonic() > deadline:
            break
        data = damaged(seed)
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_CPU_SECONDS)
        try:
            accepted += exercise(data)
        except Exception as error:
            place = (type(error), traceback.extract_tb(error.__traceback__)[-1][:2])
            if place not in failures:
                failures.add(place)
                traceback.print_exc()
                REGRESSIONS.mkdir(exist_ok=True)
                (REGRESSIONS / f"{seed}.wasm").write_bytes(data)
    print(f"{seed - first} inputs from seed {first}, {accepted} accepted, {len(failures)} kinds of failure")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]) if sys.argv[1:] else 10))
