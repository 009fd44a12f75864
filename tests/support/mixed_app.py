"""A .NET app with compiled and interpreted methods, whose figures can be worked out by hand."""

from collector.model.profile import INTERPRETED, TO_COMPILED, TO_INTERPRETED, Function
from tests.support.synthetic import Call, write_profile


def write_mixed_app(path):
    """Of 100 ms: 50 compiled, 40 interpreted, 8 on the way into the interpreter and 2 on the way out."""

    def in_module(name, index, runtime="dotnet"):
        return Function(name, runtime, "Shop", index=index, module_hash="ab", name_source="dotnet-metadata")

    def call(function, start, end, *children):
        return Call(function, start * 1000, end * 1000, list(children))

    run, price = in_module("Shop.Cart.Run", 1), in_module("Shop.Cart.Price", 2)
    inward, outward = in_module(TO_INTERPRETED, 3, "wasm"), in_module(TO_COMPILED, 4, "wasm")
    total, log = (
        Function(f"Shop.Cart.{name}", "dotnet", "Shop", variant=INTERPRETED) for name in ("Total", "Log")
    )
    calls = [
        call(inward, 0, 30, call(total, 2, 30, call(outward, 10, 20, call(price, 12, 20)))),
        call(inward, 30, 50, call(total, 33, 50)),
        call(inward, 50, 58, call(log, 53, 58)),
    ]
    return write_profile(path, {"main": [call(run, 0, 100, *calls)]})
