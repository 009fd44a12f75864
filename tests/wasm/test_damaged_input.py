import contextlib

from collector.wasm.parser import parse_module
from collector.wasm.reader import MalformedModuleError
from tests.wasm.fuzz import REGRESSIONS, corpus, damaged, exercise


def test_damage_gives_a_result_or_an_error_with_a_position():
    found_by_fuzzing = [path.read_bytes() for path in REGRESSIONS.glob("*.wasm")]
    accepted = sum(map(exercise, [*found_by_fuzzing, *map(damaged, range(1500))]))
    assert 150 < accepted < 1350


def test_a_module_cut_anywhere_but_between_sections_is_refused():
    data = corpus()[0]
    accepted = set()
    for length in range(len(data)):
        with contextlib.suppress(MalformedModuleError):
            parse_module(data[:length])
            accepted.add(length)
    assert accepted <= {section.header for section in parse_module(data).sections}
