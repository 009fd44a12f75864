import pytest

from collector.capture.filters.callspec import compile_callspec
from collector.capture.filters.patterns import compile_pattern
from collector.capture.filters.rules import selects
from collector.errors import UsageError


def method(module, namespace, type_name, name):
    full = f"{namespace}.{type_name}".lstrip(".")
    fields = {"module": module, "namespace": namespace, "type": full, "method": name}
    return {"runtime": "dotnet", "name": f"{full.replace('/', '.')}.{name}", **fields}


FUNCTIONS = {
    "add": method("Shop", "Shop", "Cart", "Add"),
    "add_all": method("Shop", "Shop", "Cart", "AddAll"),
    "new": method("Shop", "Shop", "Cart", ".ctor"),
    "line": method("Shop", "Shop", "Cart/Line", "Add"),
    "carton": method("Shop", "Shop", "Carton", "Add"),
    "page": method("Shop.Web", "Shop.Pages", "Cart", "Add"),
    "list": method("System.Private.CoreLib", "System.Collections.Generic", "List`1", "Add"),
    "main": method("Shop.Web", "", "Program", "Main"),
    "python": {"runtime": "python", "name": "Shop.add", "module": "Shop"},
}


def selected(rules):
    return " ".join(key for key, function in FUNCTIONS.items() if selects(rules, function))


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("all", "add add_all new line carton page list main"),
        ("", "add add_all new line carton page list main"),
        ("Shop", "add add_all new line carton"),
        ("Shop.Web", "page main"),
        ("N:Shop", "add add_all new line carton"),
        ("N:Sho", ""),
        ("N:", "main"),
        ("T:Shop.Cart", "add add_all new line"),
        ("T:Shop.Cart/Line", "line"),
        ("T:Shop.Cart.Line", "line"),
        ("T:Shop", ""),
        ("T:Cart", ""),
        ("T:System.Collections.Generic.List`1", "list"),
        ("M:Shop.Cart:Add", "add"),
        ("M:Shop.Cart::Add", "add"),
        ("M:Cart:Add", "add page"),
        ("M::Add", "add line carton page list"),
        ("M:Shop.Cart:.ctor", "new"),
        ("all,-Shop,+M:Shop.Cart:Add", "add page list main"),
        (" N:Shop , -T:Shop.Cart, ", "carton"),
        ("-T:Shop.Cart,N:Shop", "add add_all new line carton"),
        ("-N:Shop", ""),
    ],
)
def test_selects(spec, expected):
    assert selected(compile_callspec(spec)) == expected


def test_an_excluding_callspec_narrows_earlier_patterns():
    rules = [compile_pattern("dotnet:Shop", include=True), *compile_callspec("-T:Shop.Cart")]
    assert selected(rules) == "carton page"


@pytest.mark.parametrize(
    ("term", "reason"),
    [
        ("program", "'program' has no meaning"),
        ("-wrapper", "'wrapper' has no meaning"),
        ("disabled", "'disabled' has no meaning"),
        ("E:all", "--events exceptions"),
        ("X:Shop", "not a kind of term"),
        ("M:Shop.Cart.Add", "M:Type:Method"),
        ("M:Shop.Cart:", "M:Type:Method"),
        ("N:Shop.*", "--include"),
        ("T:", "not a name"),
        ("-", "not a name"),
        ("--Shop", "not a name"),
        ("N:Shop N:Web", "commas"),
    ],
)
def test_refuses_by_name(term, reason):
    with pytest.raises(UsageError) as error:
        compile_callspec(f"all,{term}")
    assert repr(term) in str(error.value)
    assert reason in str(error.value)
