import pytest
import wasmtime
from flask import Flask

from collector.runtimes.dotnet.locator import (
    HANDLER_MESSAGE,
    EventSlot,
    locate_profiler,
)
from collector.runtimes.dotnet.search import UnrecognisedRuntimeError
from collector.server.page import dotnet_routes
from collector.wasm.parser import parse_module
from tests.support.dotnet import runtime_module

# From a disassembly: head, filter, exception_leave's counter and callback, enter's callback, handler frame.
STOCK = {
    8: (888740, 16, 888976, 156, 144, None),
    9: (959380, 16, 959616, 156, 144, None),
    10: (897444, 16, 897684, 160, 144, 388),
}


@pytest.mark.parametrize("version", STOCK)
def test_locates_a_stock_runtime(version):
    layout = locate_profiler(parse_module(runtime_module(version).read_bytes()))
    unwound = layout.events["exception_leave"]
    found = (layout.head, layout.filter, unwound.counter, unwound.callback, layout.events["enter"].callback)
    assert (*found, layout.handler_frame) == STOCK[version]
    assert set(layout.events) == {
        "enter",
        "leave",
        "tail_call",
        "exception_leave",
        "throw",
        "gc",
        "allocation",
    }


def relinked(*, head=70000, counter=70300, enter=200, data="", mask=64):
    """Mono's shape at other addresses, as a linker leaves it when no optimiser runs afterwards."""

    def raiser(name, offset, arguments):
        return f"""(func ${name} (local i32 i32)
            (local.set 0 (i32.load offset={head} (i32.const 0)))
            (local.set 1 (i32.load offset={offset} (local.get 0)))
            (call_indirect (param {"i32 " * arguments}) {"(i32.const 1) " * arguments} (local.get 1)))"""

    text = f"""(module (memory 2) (table 1 funcref)
        (data (i32.const 5000) "before\\00{HANDLER_MESSAGE.decode()}") {data}
        {raiser("enter", enter, 3)} {raiser("leave", 204, 3)} {raiser("unwound", 212, 3)}
        (func $flags (param i32) (result i32)
            (call_indirect (param i32 i32) (result i32) (i32.const 0) (local.get 0)
                (i32.load offset=24 (i32.load offset={head} (i32.const 0)))))
        (func $interpreter
            (if (i32.load offset={counter - 12} (i32.const 0)) (then (call $enter)))
            (if (i32.load offset={counter - 8} (i32.const 0)) (then (call $leave))))
        (func $handler (param i32)
            (drop (i32.const 5007))
            (br_if 0 (i32.eqz (i32.load offset={counter} (i32.const 0))))
            (br_if 0 (i32.eqz (i32.and (call $flags (local.get 0)) (i32.const {mask}))))
            (call $unwound)))"""
    return parse_module(bytes(wasmtime.wat2wasm(text)))


def test_locates_a_relinked_runtime_and_leaves_out_events_that_it_does_not_raise():
    layout = locate_profiler(relinked())
    assert (layout.head, layout.filter, layout.dispatchers) == (70000, 24, [0, 1])
    assert layout.events == {
        "enter": EventSlot(70288, 200),
        "leave": EventSlot(70292, 204),
        "tail_call": EventSlot(70296, 208),
        "exception_leave": EventSlot(70300, 212),
    }


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ({"mask": 32}, "test for listening profilers was not found"),
        ({"enter": 196}, "raises the enter event was not found"),
        ({"head": 80000}, "not in the expected order"),
        ({"counter": 70302}, "not in the expected order"),
        ({"data": '(data (i32.const 70292) "x")'}, "do not start at zero"),
        ({"data": f'(data (i32.const 9000) "{HANDLER_MESSAGE.decode()}")'}, "found more than once"),
    ],
)
def test_says_what_does_not_fit(change, part):
    with pytest.raises(UnrecognisedRuntimeError, match=part):
        locate_profiler(relinked(**change))


@pytest.fixture
def client():
    app = Flask(__name__)
    app.register_blueprint(dotnet_routes.blueprint())
    return app.test_client()


def test_the_route_analyses_each_runtime_once(client, monkeypatch):
    analysed = []
    monkeypatch.setattr(
        dotnet_routes, "locate_profiler", lambda module: analysed.append(1) or locate_profiler(module)
    )
    modules = [relinked(), relinked(head=70004), relinked()]
    replies = [client.post("/dotnet/layout", data=module.data).json for module in modules]
    assert [reply["layout"]["head"] for reply in replies] == [70000, 70004, 70000]
    assert len(analysed) == 2


def test_the_route_tells_an_aot_build(client):
    entry = '(func (export "mono_wasm_load_runtime"))'
    modules = [relinked(data=entry), relinked(data=f'{entry} (data (i32.const 9000) "aot-instances")')]
    replies = [client.post("/dotnet/layout", data=each.data).json["compiled"] for each in modules]
    assert replies == [None, {"unrecognised": "its tables of compiled methods were not found"}]


@pytest.mark.parametrize("body", [b"", b"<html>", b"\0asm\1\0\0\0", b"\0asm\1\0\0\0\x0a\xff"])
def test_the_route_explains_what_is_no_runtime(client, body):
    assert list(client.post("/dotnet/layout", data=body).json) == ["unrecognised"]
