"""Patterns, against a reference that compares lists of namespace parts."""

from fnmatch import fnmatchcase

from hypothesis import given, settings
from hypothesis import strategies as st

from collector.capture.filters.patterns import compile_pattern

parts = st.lists(st.sampled_from(["app", "apple", "a", "é", "a_b", "a+b"]), min_size=1, max_size=4)
globs = st.lists(st.sampled_from(["app", "app*", "*", "*le", "a", "é", "a+b"]), min_size=1, max_size=3)
runtimes = st.sampled_from(["python", "dotnet", "wasm"])


@settings(derandomize=True, max_examples=1500, deadline=None)
@given(parts, globs, st.sampled_from([".", "::"]), runtimes, st.none() | runtimes)
def test_a_pattern_matches_whole_leading_parts(name, pattern, separator, runtime, only):
    rule = compile_pattern((f"{only}:" if only else "") + separator.join(pattern), include=True)
    namespaces = ("/".join(name[:length]) for length in range(1, len(name) + 1))
    expected = only in (None, runtime) and any(fnmatchcase(one, "/".join(pattern)) for one in namespaces)
    assert rule.matches({"name": separator.join(name), "runtime": runtime, "module": "other"}) == expected
