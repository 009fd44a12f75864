"""A shim that comes after the app's wasm says so."""

import re

from tests.support.fib_app import fib_app, fib_module, open_app, site, wait_for_log
from tests.support.recording import eventually, serve

LATE = """
const early = await (await fetch("early.wasm")).arrayBuffer();
await WebAssembly.compileStreaming(fetch("last.wasm"));
const script = Object.assign(document.createElement("script"), { src: "%s" });
await new Promise((onload) => document.head.append(Object.assign(script, { onload })));
"""


def test_a_module_that_came_first_is_named_with_the_remedy(chromium, tmp_path):
    # A custom section gives it a size of its own.
    files = {"early.wasm": fib_module() + b"\0\2\1a", "last.wasm": fib_module()}
    with serve() as served:
        late = LATE % re.search(r'src="(.*)"', served.script_tag)[1]
        with site(fib_app(tmp_path / "blind", late, files=files)) as url:
            page = open_app(chromium, url)
            eventually(lambda: any("fetched fib.wasm before the profiler" in line for line in served.log))
        with site(
            fib_app(tmp_path / "partly", f"{late}; await WebAssembly.compile(early)", files=files)
        ) as url:
            page = open_app(chromium, url)
            wait_for_log(page, "last.wasm")
    warnings = [line for line in page.log if "before the profiler" in line]
    assert [re.search(r"\w+\.wasm", line)[0] for line in warnings] == ["fib.wasm", "last.wasm"]
    assert "script tag before the app's scripts" in warnings[0]
