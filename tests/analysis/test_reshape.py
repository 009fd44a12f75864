import pytest
from hypothesis import given, settings

from collector.analysis import reshape
from collector.model.profile import Function
from collector.runtimes.namespaces import is_within
from collector.runtimes.registry import namespace_of
from tests.support.random_trees import call_trees, path_of

examples = settings(deadline=None, max_examples=60)


@examples
@given(call_trees(), call_trees())
def test_keys_are_equal_exactly_where_paths_are(first, second):
    pairs = {
        (path_of(tree, node), key)
        for tree in (first, second)
        for node, key in enumerate(reshape.path_keys(tree))
    }
    assert len(pairs) == len({path for path, _ in pairs}) == len({key for _, key in pairs})


@pytest.mark.parametrize(
    ("name", "runtime", "expected"),
    [
        ("shop.grid.Row.cells", "python", "the.module"),
        ("MyApp.Data.Orders.Sort", "dotnet", "MyApp.Data"),
        ("MyApp.Orders..ctor", "dotnet", "MyApp"),
        ("MyApp.Orders.<Sort>b__0", "dotnet", "MyApp"),
        ("MyApp.Orders+<>c.<Sort>b__0", "dotnet", "MyApp"),
        ("MyApp.Orders.Sort(System.Int32)", "dotnet", "MyApp"),
        ("System.Collections.Generic.List<T>.Add", "dotnet", "System.Collections.Generic"),
        ("Program.Main", "dotnet", "the.module"),
        ("geo::Mesh::area(std::vector<int> const&)", "wasm", "geo::Mesh"),
        ("void std::__2::sort<int*>(int*, int*)", "wasm", "std::__2"),
        ("<alloc::vec::Vec<T> as core::ops::Drop>::drop", "wasm", "alloc::vec"),
        ("runtime.(*mheap).alloc", "wasm", "runtime"),
        ("sqlite3VdbeExec", "wasm", "the.module"),
        ("wasm-function[12]", "wasm", "the.module"),
    ],
)
def test_namespaces(name, runtime, expected):
    assert namespace_of(Function(name, runtime, "the.module")) == expected


def test_a_namespace_holds_whole_parts_only():
    assert is_within("app.grid", "app")
    assert is_within("geo::Mesh", "geo")
    assert not is_within("apple", "app")
