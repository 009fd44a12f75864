"""The settings in pyproject.toml."""

from itertools import permutations

import pytest

from collector.capture.filters.rules import selects
from collector.capture.options import project_options
from collector.errors import UsageError


def read(folder, text):
    (folder / "pyproject.toml").write_text(text)
    return project_options(folder)


@pytest.mark.parametrize("table", ["wasmscope", "collector"])
def test_the_order_of_keys_does_not_matter(tmp_path, table):
    lines = ['exclude = ["leaf"]', 'include = ["work", "leaf"]', 'filters = [{ include = "extra" }]']
    for order in permutations(lines):
        rules = read(tmp_path, "\n".join([f"[tool.{table}]", *order])).rules
        names = ["work", "leaf", "extra", "other"]
        assert [name for name in names if selects(rules, {"name": name})] == ["work", "extra"]


def test_an_allocators_name_may_have_commas(tmp_path):
    options = read(tmp_path, "[tool.wasmscope]\nallocator = 'malloc=Pool::get(Pool*, int)@1, free=put'")
    assert options.allocators == (("malloc", "Pool::get(Pool*, int)", 1), ("free", "put", 0))


def test_both_tables_are_read(tmp_path):
    options = read(tmp_path, "[tool.wasmscope]\nexclude = 'a.b'\n[tool.collector]\ninclude = 'a'")
    assert options.filters == (("include", "a"), ("exclude", "a.b"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tool.wasmscope]\nmin-duraton = 1", r"\[tool.wasmscope\].*Did you mean 'min-duration'"),
        ("[tool.wasmscope]\nnative = true\n[tool.collector]\nnative = false", "native is set twice"),
        ("[tool.wasm-scope]\nnative = true", r"Did you mean \[tool.wasmscope\]"),
        ("[wasmscope]\nnative = true", r"Did you mean \[tool.wasmscope\]"),
        ("[tool]\nwasmscope = 1", "must be a table"),
        ("[tool.wasmscope]\nallocator = 'alloc=get'", "The roles are malloc, calloc"),
        ("[tool.wasmscope]\nallocator = 'malloc='", "is not ROLE=NAME"),
    ],
)
def test_no_setting_is_ignored_in_silence(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, text)
