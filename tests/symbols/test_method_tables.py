"""The names read from static memory, against what a running Pyodide says about its own functions."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from collector.symbols.sources.method_tables import MethodTables
from collector.wasm.parser import parse_module
from tests.support.command import NODE_MODULES

ASK_PYODIDE = """async ([release, script]) => {
    const pyodide = await (await import(`/${release}/pyodide.mjs`)).loadPyodide();
    const table = pyodide._module.wasmTable;
    // An exported wasm function's name is its index.
    const slots = JSON.parse(pyodide.runPython(script));
    return slots.map(([name, slot]) => [name, Number(table.get(slot).name)]);
}"""


@pytest.fixture(scope="module")
def packages_url():
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=NODE_MODULES)
    ) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


# The first is linked at fixed addresses, the second is position-independent.
@pytest.mark.parametrize("release", ["pyodide", "pyodide-0.29"])
def test_recovered_names_are_those_of_the_running_interpreter(release, chromium, packages_url):
    page = chromium.new_page()
    page.goto(f"{packages_url}/{release}/package.json")
    script = Path(__file__).with_name("fixtures").joinpath("live_functions.py").read_text()
    live = {}
    for name, index in page.evaluate(ASK_PYODIDE, [release, script]):
        live.setdefault(index, set()).add(name)
    page.close()

    source = MethodTables(parse_module((NODE_MODULES / release / "pyodide.asm.wasm").read_bytes()))
    recovered = {index: set(name.split(" | ")) for index in live if (name := source.name(index))}

    def members(names):
        return {name.rpartition(".")[2] for name in names}

    wrong = {
        index: (names, live[index])
        for index, names in recovered.items()
        if not members(names) & members(live[index])
    }
    assert wrong == {}
    assert len(recovered) > 0.9 * len(live) > 1000
    for name in ("math.sqrt", "list.sort", "tuple.mp_subscript", "int.nb_add", "collections.deque.rotate"):
        assert any(name in names and name in live[index] for index, names in recovered.items()), name
