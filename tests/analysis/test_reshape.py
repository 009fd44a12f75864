import numpy as np
import pytest
from hypothesis import given, settings

from collector.analysis import reshape
from collector.model.profile import Function
from collector.runtimes.namespaces import is_within
from collector.runtimes.registry import namespace_of
from tests.support.random_trees import FUNCTION_COUNT, add_up, by_path, call_trees, path_of

examples = settings(deadline=None, max_examples=60)


@examples
@given(call_trees())
def test_focus_cuts_each_stack_at_the_first_call_of_the_function(tree):
    expected = add_up(
        (path[path.index(1) :], figures) for path, figures in by_path(tree).items() if 1 in path
    )
    assert by_path(reshape.focus(tree, tree.function == 1)) == expected


@examples
@given(call_trees())
def test_folding_keeps_the_first_frame_of_each_run_with_its_own_calls(tree):
    library = np.arange(FUNCTION_COUNT) < 2
    rows = []
    for path, (calls, own) in by_path(tree).items():
        inner = [place > 0 and library[f] and library[path[place - 1]] for place, f in enumerate(path)]
        kept = tuple(function for function, hidden in zip(path, inner, strict=True) if not hidden)
        rows.append((kept, (0 if inner[-1] else calls, own)))
    assert by_path(reshape.fold(tree, library)) == add_up(rows)


@examples
@given(call_trees())
def test_collapsing_leaves_no_recursion_and_keeps_each_functions_calls_and_own_time(tree):
    def per_function(of):
        return add_up((path[-1], figures) for path, figures in by_path(of).items())

    collapsed = reshape.collapse_recursion(tree)
    assert all(len(set(path)) == len(path) for path in by_path(collapsed))
    assert per_function(collapsed) == per_function(tree)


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
