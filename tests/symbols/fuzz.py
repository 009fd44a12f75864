"""Feeds damaged input to everything that reads symbols: `python -m tests.symbols.fuzz MINUTES [FIRST_SEED]`.

Each must succeed or raise a CollectorError, promptly. An input that does otherwise is saved in
`regressions/`, where the tests pick it up.
"""

import faulthandler
import gzip
import io
import itertools
import json
import random
import signal
import struct
import sys
import tempfile
import time
import traceback
import zipfile
from functools import cache
from pathlib import Path

from collector.errors import CollectorError
from collector.symbols.apply.formats import format_of
from collector.symbols.apply.frames import FrameNamer
from collector.symbols.files import SymbolLibrary
from collector.symbols.outline import outline_from_facts
from collector.symbols.readable_names import readable_name
from collector.wasm.parser import parse_module
from tests.symbols.samples import (
    EMSCRIPTEN,
    FIXTURES,
    SHAPES_MAP,
    STRIPPED,
    UNSTRIPPED,
    table_of,
    without_sections,
)

REGRESSIONS = Path(__file__).with_name("regressions")
HANG_CPU_SECONDS = 5
AWKWARD = [
    *(b"\0", b"\x01", b"\x7f", b"\x80", b"\xff", b"\xff" * 4, b"\xff\xff\xff\xff\x0f", b"\x80" * 12, b"\x16"),
    *(b"\n", b"\r", b":", b",", b";", b'"', b"[", b"{", b"null", b"-1", b"9" * 30, b"\\ud800", b"////////A"),
    *(b"$u110000$", b"$ud800$", b"\\ff", b"S0_", b"1e999", b"@", b"(", b" "),
]
STACK_TRACE = b"""RuntimeError: divide by zero
    at wasm://wasm/f40ad0a2:wasm-function[9]:0x1cb
    at f (wasm://wasm/f40ad0a2:wasm-function[8]:0x1b3)
@http://localhost/app.wasm:wasm-function[9]:0x1cb
$func8 @ app.wasm:0x1b3
<?>.wasm-function[9]@[wasm code]
    0:    0x1cb - <unknown>!<wasm function 9>
"""


def jitdump(labels, order="<"):
    records = [struct.pack(f"{order}6I2Q", 0x4A695444, 1, 40, 62, 0, 1, 0, 0)]
    for number, label in enumerate(labels):
        payload = (
            struct.pack(f"{order}2I4Q", 1, 1, 4096, 4096, 3, number) + label.encode() + b"\0\x90\x90\xc3"
        )
        records.append(struct.pack(f"{order}2IQ", 0, 16 + len(payload), number) + payload)
    return b"".join(records)


@cache
def corpus():
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("shapes/shapes.so"), UNSTRIPPED.read_bytes(), zipfile.ZIP_DEFLATED)
    modules = [path.read_bytes() for path in sorted(FIXTURES.rglob("*.wasm"))]
    frame = {"functionName": "$func4", "url": "wasm://wasm/1", "lineNumber": 0, "columnNumber": 147}
    source_map = json.loads((EMSCRIPTEN / "sourced.wasm.map").read_text()) | {"sourcesContent": ["a", None]}
    return {
        "module": [*modules, *(without_sections(module, "name") for module in modules)],
        "symbols": [
            *(SHAPES_MAP.encode(), SHAPES_MAP.encode("utf-16"), gzip.compress(SHAPES_MAP.encode(), mtime=0)),
            *((EMSCRIPTEN / "mapped.js.symbols").read_bytes(), json.dumps(source_map).encode()),
            *(UNSTRIPPED.read_bytes(), without_sections(UNSTRIPPED, "[a-z]+"), wheel.getvalue()),
        ],
        "output": [
            STACK_TRACE,
            json.dumps({"nodes": [{"id": 1, "callFrame": frame}]}).encode(),
            b"1000 80 JS:wasm-function[4]-4-liftoff\n0x2000 c wasm[0]::function[2]\n",
            jitdump(["JS:wasm-function[4]-4-liftoff", "wasm[0]::function[2]"]),
        ],
        "name": [
            b"_ZNSt3__26vectorIiNS_9allocatorIiEEE21__push_back_slow_pathIRKiEEPiOT_",
            b"_ZN60_$LT$ledger..Account$LT$u32$GT$$u20$as$u20$ledger..Total$GT$5total17h0123456789abcdefE",
            b"_RNvXs_NtCs1234_4core3fmtINtB4_7AdapterRNtB4_9FormatterENtB4_5Write9write_str",
            rb"int\20geometry::twice<int>\28int\29",
            b"_$LT$a..B$u20$as$u20$c..D$GT$::fmt::h0123456789abcdef",
        ],
    }


def damaged(seed):
    chance = random.Random(seed)
    kind = chance.choice(["module", "module", "symbols", "symbols", "output", "name"])
    data = bytearray(chance.choice(corpus()[kind]))
    # Overwriting keeps a module's sizes right, so that the damage reaches the inner readers.
    overwrites = 30 if data.startswith(b"\0asm") else 2
    for _ in range(chance.choice([1, 1, 2, 5, 12])):
        at, other = chance.randrange(len(data) + 1), chance.randrange(len(data) + 1)
        copied = bytes(data[other : other + chance.randrange(1, 9)])
        piece = chance.choice([chance.choice(AWKWARD), chance.randbytes(1), copied])
        removed = chance.choice([len(piece)] * overwrites + [0, 0, chance.randrange(20), len(data)])
        data[at : at + removed] = piece * (1 if removed else chance.choice([1, 1, 1, 300]))
    return kind, bytes(data)


def exercise(kind, data, folder):
    """Returns the messages that the user would see."""
    try:
        return READERS[kind](data, folder)
    except CollectorError as error:
        return [str(error)]


def read_module(data, _folder):
    parse_module(data, "damaged")
    return ask_everything(table_of(data, {"app.js": data}))


def read_symbols(data, folder):
    (folder / "damaged").write_bytes(data)
    modules = (STRIPPED, EMSCRIPTEN / "mapped.wasm")
    return [
        message
        for each in modules
        for message in ask_everything(table_of(each, symbols=[folder / "damaged"]))
    ]


def read_output(data, _folder):
    return format_of(data).rewrite(data, "damaged", FrameNamer([UNSTRIPPED], SymbolLibrary())).warnings


def read_name(data, _folder):
    (readable_name(data.decode(errors="replace")) or "").encode()
    return []


def ask_everything(table):
    for index in range(len(table)):
        function = table.function(index, "0" * 64)
        assert function.name.encode()
        assert function.line is None or 0 < function.line < 1 << 63
        (function.file or "").encode()
        if body := table.outline.body(index):
            table.location_at(index, body[-1])
    outline_from_facts(json.loads(json.dumps(table.module("").facts)), "")
    return [notice.message for notice in table.warnings]


READERS = {"module": read_module, "symbols": read_symbols, "output": read_output, "name": read_name}


def main(minutes, first_seed):
    def hang(*_):
        raise RuntimeError("it hangs")

    faulthandler.enable()
    signal.signal(signal.SIGVTALRM, hang)
    deadline, seen = time.monotonic() + 60 * minutes, set()
    with tempfile.TemporaryDirectory() as folder:
        print(f"From seed {first_seed}. After a crash of the process, the input is in {folder}.", flush=True)
        for seed in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count(first_seed)):
            kind, data = damaged(seed)
            Path(folder, kind).write_bytes(data)
            signal.setitimer(signal.ITIMER_VIRTUAL, HANG_CPU_SECONDS)
            try:
                exercise(kind, data, Path(folder))
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1][:2]
                if place not in seen:
                    seen.add(place)
                    REGRESSIONS.mkdir(exist_ok=True)
                    (REGRESSIONS / f"{kind}-{seed}.bin").write_bytes(data)
                    print(f"{kind}-{seed}:", *traceback.format_exception(error, limit=-3), flush=True)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(f"{seed - first_seed + 1:,} inputs, {len(seen)} distinct failures")
    return len(seen)


if __name__ == "__main__":
    start = int(sys.argv[2]) if len(sys.argv) > 2 else random.randrange(1 << 32)
    sys.exit(1 if main(float(sys.argv[1]), start) else 0)
