"""A real profile of each format version opens whole. Never regenerate a sample: add one for a new version.

Each is the load of examples/budget and a click, in the section `clean`, plus
fib(10) in a wasm module, with `--min-duration 0`.
"""

import shutil
from pathlib import Path

import pytest

from collector.present.exports.registry import EXPORTERS
from collector.store.reader import open_profile
from collector.store.schema import FORMAT_VERSION
from tests.support.command import collector
from tests.support.recording import Report


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_sample_opens_whole(tmp_path, version):
    path = Path(shutil.copy(Path(__file__).parent / f"samples/version-{version}.wprof", tmp_path))
    profile = open_profile(path)
    assert (profile.info.label, profile.info.complete) == ("sample", True)
    assert Report(path).figure("fib") == 177
    assert Report(path, "--section", "clean").paths("mailing.") == {
        ("<module>",): 1,
        ("count_unique",): 1,
        ("count_unique", "normalize"): 500,
    }
    assert sum(map(len, profile.detail.spans(0))) == 177 + 502
    assert {"interaction", "resource", "memory"} <= {event.kind for event in profile.events}
    assert [module.name for module in profile.modules] == ["fib.wasm"]
    (normalize,) = (function for function in profile.functions if function.name == "mailing.normalize")
    assert (
        profile.detail.source(normalize.source).splitlines()[normalize.line - 1].startswith("def normalize")
    )
    for name in (name for name, exporter in EXPORTERS.items() if not exporter.runtime):
        collector("export", path, "--format", name, "-o", tmp_path / name)
        assert (tmp_path / name).stat().st_size > 0
