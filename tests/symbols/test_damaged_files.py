"""Files as people have them give the same names; broken ones an error with the file and the position."""

import codecs
import gzip
import re

import pytest

from tests.symbols import fuzz
from tests.symbols.samples import (
    EMSCRIPTEN,
    SHAPES_MAP,
    STRIPPED,
    UNSTRIPPED,
    symbols_of,
    table_of,
    with_section,
    without_sections,
)

SOURCE_MAP = (EMSCRIPTEN / "sourced.wasm.map").read_text()
POSITION = re.compile(r"(line|byte|character) \d+")
FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "PowerShell": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", " \n\n") + "\n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip in two members": lambda text: gzip.compress(text[:50].encode()) + gzip.compress(text[50:].encode()),
    "gzip of UTF-16": lambda text: gzip.compress(text.encode("utf-16")),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("module", "text"),
    [(STRIPPED, SHAPES_MAP.replace("divide", "größe")), (EMSCRIPTEN / "sourced.wasm", SOURCE_MAP)],
    ids=["symbol map", "source map"],
)
def test_a_saved_form_gives_the_same_symbols(form, module, text):
    clean, table = (table_of(module, {"file": data}) for data in (text.encode(), FORMS[form](text)))
    assert symbols_of(table) == symbols_of(clean) != symbols_of(table_of(module))
    assert table.warnings == []


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [
        ("utf-16-le", "UTF-16 without a byte order mark"),
        ("utf-16-be", "UTF-16 without a byte order mark"),
        ("cp1252", "it is not UTF-8 text"),
    ],
)
@pytest.mark.parametrize("text", [SHAPES_MAP + "größe", SOURCE_MAP + "ö"], ids=["symbol map", "source map"])
def test_another_encoding_without_a_mark_is_refused_with_the_cause_and_the_remedy(text, encoding, cause):
    table = table_of(STRIPPED, {"file": text.encode(encoding)})
    (warning,) = table.warnings
    assert cause in warning.message
    assert "Save it as UTF-8" in warning.message
    assert symbols_of(table) == symbols_of(table_of(STRIPPED))


def test_a_gzipped_twin():
    table = table_of(STRIPPED, {"twin.wasm.gz": gzip.compress(UNSTRIPPED.read_bytes())})
    assert symbols_of(table) == symbols_of(table_of(STRIPPED, symbols=[UNSTRIPPED]))


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", "line 1: it is empty"),
        (SHAPES_MAP.replace("5:", "five ").encode(), "line 6: expected INDEX:NAME but found 'five collatz"),
        (SHAPES_MAP.encode() + b"\n3:again\n", "line 12: function 3 is named twice"),
        (b"a:_main\nb:_free\n", "JavaScript build"),
        (SHAPES_MAP.encode("utf-16")[:-1], "line 10 (byte"),
        (SHAPES_MAP.encode().replace(b"ratio", b"\0\0\0\0\0"), "line 9"),
        (gzip.compress(SHAPES_MAP.encode())[:60], "byte 60: the gzip data is cut short"),
        (SOURCE_MAP[:-40].encode(), "line 1, column"),
        (b'{"sources": ["a"], "mappings": "AAAA,g"}', 'character 6 of "mappings": a number is cut short'),
        (b'{"sources": ["a"], "mappings": "AAAA,ACAA"}', "more sources than the 1 it lists"),
        (b'{"sources": ["a"], "mappings": "AAAA;AAAA"}', "it maps JavaScript"),
        (UNSTRIPPED.read_bytes()[:1000], "is cut short"),
        (b"PK\x03\x04 and no more", "the archive is cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_file_is_named_with_the_position_and_left_out(data, problem):
    table = table_of(STRIPPED, {"broken.symbols": data})
    (warning,) = table.warnings
    assert warning.message.startswith("broken.symbols")
    assert problem in warning.message
    assert POSITION.search(warning.message)
    assert symbols_of(table) == symbols_of(table_of(STRIPPED))


@pytest.mark.parametrize("section", ["name", ".debug_info", ".debug_abbrev", ".debug_line"])
def test_a_damaged_section_leaves_the_other_sources_working(section):
    table = table_of(with_section(without_sections(UNSTRIPPED, section), section, b"\x01\xff\xff\x00\x00"))
    assert table.symbol(5).name == "collatz_steps(unsigned int)"
    (warning,) = table.warnings
    assert warning.message.startswith("app.wasm")
    assert POSITION.search(warning.message)


@pytest.mark.parametrize(
    ("module", "data"),
    [
        (STRIPPED, SHAPES_MAP.encode()[: SHAPES_MAP.index("9:") + 3]),
        (STRIPPED, gzip.compress(SHAPES_MAP.encode())),
        (EMSCRIPTEN / "sourced.wasm", SOURCE_MAP.encode()),
    ],
    ids=["symbol map", "gzip", "source map"],
)
def test_no_truncation_passes_in_silence(module, data):
    for size in range(0, len(data), len(data) // 200 + 1):
        (warning,) = table_of(module, {"cut": data[:size]}).warnings
        assert "cut" in warning.message.split(":")[0]
        assert POSITION.search(warning.message)


@pytest.mark.parametrize("first_seed", range(0, 1200, 300))
def test_damaged_input_gives_names_or_an_error_that_names_the_file(first_seed, tmp_path):
    complaints = 0
    found_by_fuzzing = [
        (path.name.partition("-")[0], path.read_bytes()) for path in fuzz.REGRESSIONS.glob("*.bin")
    ]
    for kind, data in [*found_by_fuzzing, *map(fuzz.damaged, range(first_seed, first_seed + 300))]:
        for message in fuzz.exercise(kind, data, tmp_path):
            assert "damaged" in message or "app.wasm" in message
            complaints += 1
    assert complaints > 50
