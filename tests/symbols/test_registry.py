"""A new source of symbols needs only its own code and a line in the registry."""

import pytest

from collector.symbols import registry
from collector.symbols.side_files import side_file_urls
from collector.symbols.source import FileFormat, MismatchError, NameList, Origin, SourceKind
from collector.symbols.sources import symbol_map
from collector.wasm.parser import parse_module
from tests.symbols.samples import SHAPES_MAP, STRIPPED, table_of, with_section

ORIGIN = Origin("toy")


class ToyFile:
    """`TOY`, then a word for each function."""

    def __init__(self, data, file):
        self.file = file
        self.words = data.decode().split()[1:]

    def sources_for(self, outline):
        if len(self.words) != outline.function_count:
            raise MismatchError(self.file, outline.name, "it has too few words")
        return [NameList(ORIGIN, dict(enumerate(self.words)))]


TOY = SourceKind(
    ORIGIN,
    in_module=lambda module, _: NameList(ORIGIN, {5: "inside"}) if module.custom_sections("toy") else None,
    file_format=FileFormat((".toy",), lambda data: data.startswith(b"TOY"), ToyFile),
    guesses=lambda _, name: [f"{name}.toy"],
)
WORDS = b"TOY a b c d e five g h i j"


@pytest.fixture(autouse=True)
def registered():
    registry.SOURCES.insert(registry.SOURCES.index(symbol_map.KIND) + 1, TOY)
    yield
    registry.SOURCES.remove(TOY)


def test_it_is_looked_for_beside_the_module_and_read():
    assert "app.wasm.toy" in side_file_urls(parse_module(STRIPPED.read_bytes()), "app.wasm")
    function = table_of(STRIPPED, {"app.wasm.toy": WORDS}).function(5, "hash")
    assert (function.name, function.name_source) == ("five", "toy")


def test_it_is_found_in_a_folder(tmp_path):
    (tmp_path / "names.toy").write_bytes(WORDS)
    assert table_of(STRIPPED, symbols=[tmp_path]).name(5) == "five"


def test_it_is_found_in_the_module():
    assert table_of(with_section(STRIPPED.read_bytes(), "toy", b"")).name(5) == "inside"


def test_its_place_in_the_registry_is_its_rank():
    assert table_of(STRIPPED, {"app.toy": WORDS}).symbol(4).origin == "toy"
    both = table_of(STRIPPED, {"app.toy": WORDS, "app.symbols": SHAPES_MAP.encode()})
    assert both.symbol(4).origin == Origin.SYMBOL_MAP


def test_its_refusal_is_a_warning():
    (warning,) = table_of(STRIPPED, {"app.toy": b"TOY a"}).warnings
    assert "it has too few words" in warning.message
