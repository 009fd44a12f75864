import pytest

from collector.capture.filters.patterns import compile_pattern
from collector.symbols.readable_names import readable_name
from tests.symbols.samples import FIXTURES, UNSTRIPPED, names_of, table_of


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("_ZN2ns1fEPKc", "ns::f(char const*)"),
        ("__ZN2ns1fEv", "ns::f()"),
        ("_ZN2ns1fEv.llvm.1234", "ns::f()"),
        ("_ZN2ns1fEv.7", "ns::f()"),
        ("legalstub$_ZN2ns1fEx", "legalstub$ns::f(long long)"),
        (r"ns::f\28ns::T\2c\20int\29", "ns::f(ns::T, int)"),
        (r"gr\c3\b6\c3\9fe", "größe"),
        (
            "unsigned long ns::size<a::B<int, int>>(a::B<int, int> const&)",
            "ns::size<a::B<int, int>>(a::B<int, int> const&)",
        ),
        ("std::pair<int, int> (anonymous namespace)::f<int>(int)", "(anonymous namespace)::f<int>(int)"),
        ("decltype(fp->x) ns::f<A>(A)", "ns::f<A>(A)"),
        ("bool ns::operator<<int>(A<int>, A<int>)", "ns::operator<<int>(A<int>, A<int>)"),
        ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("app::main::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef", "app::main::{{closure}}"),
        (
            "_$LT$$RF$T$u20$as$u20$core..fmt..Debug$GT$::fmt::h0123456789abcdef (.llvm.42)",
            "<&T as core::fmt::Debug>::fmt",
        ),
        ("_RNvNtCs1234_7mycrate4grid4sort", "mycrate::grid::sort"),
        ("mycrate[3c1c0d2e5f6a7b89]::grid::sort", "mycrate::grid::sort"),
        ("__rustc[b7974e8690430dd9]::__rust_alloc", "__rustc::__rust_alloc"),
        (
            "<alloc[5a1f2e]::vec::Vec<[u8; 16]> as core[c5930c85a12de822]::ops::drop::Drop>::drop[3]",
            "<alloc::vec::Vec<[u8; 16]> as core::ops::drop::Drop>::drop[3]",
        ),
        ("core::fmt::write::h0123456789abcdef[2]", "core::fmt::write"),
        ("app::run::h0123456789abcdef multivalue shim", "app::run multivalue shim"),
        (
            "wasm_bindgen__convert__closures_____invoke__h0123456789abcdef",
            "wasm_bindgen__convert__closures_____invoke",
        ),
        (
            "wasm_bindgen_3c1c0d2e5f6a7b89___convert__closures_____invoke___bool",
            "wasm_bindgen___convert__closures_____invoke___bool",
        ),
    ],
)
def test_symbols_become_the_names_in_the_source(symbol, name):
    assert readable_name(symbol) == name


@pytest.mark.parametrize(
    "name",
    [
        *("main", "_Zero", "_Reset", "runtime.mallocgc", "assembly/index/add", "a$LT$b", "dynCall_vii"),
        *("A<int>::f(B<int> (*)())", "A::operator B<int>() const", "non-virtual thunk to A::f<int>(int)"),
    ],
)
def test_other_names_stay_as_they_are(name):
    assert readable_name(name) == name


@pytest.mark.parametrize("symbol", ["", "12", "$12", "$func12", "fimport$3", "wasm-function[12]"])
def test_a_placeholder_is_no_name(symbol):
    assert readable_name(symbol) is None


@pytest.mark.parametrize("scheme", ["legacy", "v0"])
def test_both_of_rusts_schemes_give_the_same_names(scheme):
    assert sorted(names_of(table_of(FIXTURES / f"ledger-{scheme}.wasm"))) == [
        "<ledger::Account<u32> as ledger::Total>::total",
        "balance",
        "ledger::audit::check",
    ]


@pytest.mark.parametrize(
    ("module", "namespace", "count"),
    [(UNSTRIPPED, "geometry", 4), (FIXTURES / "ledger-v0.wasm", "ledger", 2)],
)
def test_a_filter_matches_every_function_of_a_namespace(module, namespace, count):
    rule = compile_pattern(namespace, include=True)
    assert sum(rule.matches({"name": name}) for name in names_of(table_of(module))) == count


def doubling_symbol(steps):
    """f(A, B<A, A>, B<B<A, A>, B<A, A>>, ...), where each parameter refers twice to the one before."""
    digits = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[:steps]
    return "_Z1f1A1BIS_S_E" + "".join(f"S0_IS{digit}_S{digit}_E" for digit in digits)


def test_a_symbol_that_stands_for_gigabytes_stays_mangled_and_harms_no_other():
    assert readable_name(doubling_symbol(35)) == doubling_symbol(35)
    parameters = ["A"]
    for _ in range(7):
        parameters.append(f"B<{parameters[-1]}, {parameters[-1]}>")
    assert readable_name(doubling_symbol(6)) == f"f({', '.join(parameters)})"
