"""Large optimised builds, against LLVM's own reading of their DWARF."""

import json
import posixpath
import re

import pytest

from tests.support import toolchains
from tests.symbols.samples import table_of, without_sections


@pytest.mark.parametrize(
    ("package", "file"),
    [
        ("@ruby/3.4-wasm-wasi@2.10.1", "@ruby/3.4-wasm-wasi/dist/ruby.debug+stdlib.wasm"),
        ("web-tree-sitter@0.27.0", "web-tree-sitter/debug/web-tree-sitter.wasm"),
    ],
)
def test_functions_and_lines_are_those_that_llvm_finds(package, file):
    path = toolchains.npm(package) / file
    table = table_of(without_sections(path, "name"))
    outline = table.outline
    described = [index for index in range(len(table)) if table.symbol(index).origin.value == "dwarf"]
    assert len(described) > len(table) / 2
    sample = described[:: len(described) // 500]
    offsets = [outline.body(index)[len(outline.body(index)) // 2] for index in sample]
    symbolizer = toolchains.conda("emscripten=4.0.9") / "bin/llvm-symbolizer"
    addresses = [hex(offset - outline.code_start) for offset in offsets]
    answers = json.loads(
        toolchains.run(symbolizer, "--output-style=JSON", "--functions=short", "-e", path, *addresses)
    )

    compared = 0
    for index, offset, answer in zip(sample, offsets, answers, strict=True):
        innermost, outermost = answer["Symbol"][0], answer["Symbol"][-1]
        if not outermost["StartLine"]:
            continue
        compared += 1
        symbol = table.symbol(index)
        assert (symbol.file, symbol.line) == (
            posixpath.normpath(outermost["StartFileName"]),
            outermost["StartLine"],
        )
        assert re.split(r"[<{]", outermost["FunctionName"])[0] in symbol.name
        if innermost["Line"]:
            place = (posixpath.normpath(innermost["FileName"]), innermost["Line"])
            assert table.location_at(index, offset) == place
    assert compared > 0.9 * len(sample)
    assert table.warnings == []
