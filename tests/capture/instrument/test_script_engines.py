"""Real interpreters are recognised, and other modules are not taken for one."""

import pytest

from collector.capture.instrument.script_engines import script_engine_notices
from collector.wasm.parser import parse_module
from tests.support.command import NODE_MODULES
from tests.support.toolchains import npm


def engines_in(path):
    return [notice.fields["engine"] for notice in script_engine_notices(parse_module(path.read_bytes()))]


@pytest.mark.integration
@pytest.mark.parametrize(
    ("engine", "package", "version", "file"),
    [
        ("Lua", "wasmoon", "1.16.0", "dist/glue.wasm"),
        ("QuickJS", "@jitl/quickjs-wasmfile-release-sync", "0.32.0", "dist/emscripten-module.wasm"),
        ("Ruby", "@ruby/3.4-wasm-wasi", "2.10.1", "dist/ruby.wasm"),
        ("PHP", "@php-wasm/web-8-3", "3.1.68", "jspi/8_3_37/php_8_3.wasm"),
    ],
)
def test_an_interpreter_is_named(engine, package, version, file):
    assert engines_in(npm(f"{package}@{version}") / package / file) == [engine]


@pytest.mark.parametrize("file", ["sql.js/dist/sql-wasm.wasm", "pyodide/pyodide.asm.wasm"])
def test_other_modules_are_not(file):
    assert engines_in(NODE_MODULES / file) == []
