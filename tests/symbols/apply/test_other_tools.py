"""Output that Chromium, Node and wasmtime really produce for the stripped fixture."""

import gzip
import json
import subprocess

import pytest
import wasmtime

from collector.errors import CollectorError
from collector.symbols.apply.formats import format_of
from collector.symbols.apply.frames import FrameNamer
from collector.symbols.files import SymbolLibrary
from tests.support.command import collector
from tests.symbols.fuzz import jitdump
from tests.symbols.samples import EMSCRIPTEN, FIXTURES, SHAPES_MAP, STRIPPED, UNSTRIPPED, line_of

HOT = "collatz_steps(unsigned int)"
DIVISION = f"[/src/shapes.cpp:{line_of('top / bottom')}]"
RUN = """async bytes => {
    const { instance } = await WebAssembly.instantiate(new Uint8Array(bytes), { env: { report() {} } });
    for (let round = 0; round < 10; round++) instance.exports.spin(50000);
    try { instance.exports.ratio(1, 0); } catch (error) { return error.stack; }
}"""


def rewritten(data, modules=(STRIPPED,), symbols=(UNSTRIPPED,)):
    namer = FrameNamer(modules, SymbolLibrary(symbols))
    result, warnings = format_of(data).rewrite(data, "input", namer)
    return result, [*namer.warnings, *warnings]


@pytest.fixture(scope="module")
def browser_output(chromium):
    page = chromium.new_page()
    chromium.start_tracing(page=page, categories=["devtools.timeline", "disabled-by-default-v8.cpu_profiler"])
    stack = page.evaluate(RUN, list(STRIPPED.read_bytes()))
    trace = chromium.stop_tracing()
    page.close()
    return stack, trace


def test_a_devtools_trace_changes_in_its_wasm_names_alone(browser_output, tmp_path):
    (tmp_path / "trace.json.gz").write_bytes(gzip.compress(browser_output[1]))
    collector(
        "symbolize", tmp_path / "trace.json.gz", "--symbols", UNSTRIPPED, "-o", tmp_path / "named.json.gz"
    )

    def split(data):
        names = []

        def take_name(item):
            names.extend([item.pop("functionName")] if "functionName" in item else [])
            return item

        return json.loads(data, object_hook=take_name), names

    before, old_names = split(browser_output[1])
    after, new_names = split(gzip.decompress((tmp_path / "named.json.gz").read_bytes()))
    assert after == before
    changes = {old: new for old, new in zip(old_names, new_names, strict=True) if old != new}
    assert changes["wasm-function[5]"] == HOT
    assert not [name for name in new_names if "wasm-function" in name]


@pytest.mark.parametrize("module", [STRIPPED, UNSTRIPPED], ids=["stripped", "mangled"])
def test_nodes_cpuprofile(module, tmp_path):
    script = f"({RUN})(fs.readFileSync(process.argv[1]))"
    subprocess.run(
        ["node", "--cpu-prof", "--cpu-prof-name=a.cpuprofile", "-e", script, module], cwd=tmp_path, check=True
    )
    result = collector("symbolize", tmp_path / "a.cpuprofile", "--module", module, "--symbols", UNSTRIPPED)
    nodes = {node["id"]: node for node in json.loads(result.stdout)["nodes"]}
    calls = {
        (node["callFrame"]["functionName"], nodes[child]["callFrame"]["functionName"])
        for node in nodes.values()
        for child in node.get("children", ())
    }
    assert ("spin", HOT) in calls
    with pytest.raises(CollectorError, match="keep their names"):
        rewritten((tmp_path / "a.cpuprofile").read_bytes(), [EMSCRIPTEN / "mapped.wasm"], [])


def test_a_stack_trace_pasted_from_chromium(browser_output):
    stack = browser_output[0]
    named = collector("symbolize", "-", "--symbols", UNSTRIPPED, input=stack).stdout
    old, new = stack.splitlines(), named.splitlines()
    assert new[1] == f"    at divide(int, int) ({old[1].split()[1]}) {DIVISION}"
    assert new[2].startswith("    at ratio (wasm://")
    assert [new[0], *new[3:]] == [old[0], *old[3:]]
    assert rewritten(named.encode())[0].decode() == named
    assert rewritten(stack.replace("\n", "\r\n").encode("utf-16"))[0].decode() == named.replace("\n", "\r\n")


def test_the_rest_of_a_log_is_kept_byte_for_byte(browser_output):
    stack, junk = browser_output[0].encode(), b"x\0 caf\xe9\r\n"
    assert rewritten(junk + stack)[0] == junk + rewritten(stack)[0]


def test_a_stack_trace_in_utf_16_without_a_mark_is_refused_with_the_cause(browser_output):
    with pytest.raises(CollectorError, match=r"UTF-16 without a byte order mark.*Save it as UTF-8"):
        rewritten(browser_output[0].encode("utf-16-le"))


def test_a_stack_trace_of_another_build_is_refused_by_its_offsets(browser_output):
    result = collector(
        "symbolize", "-", "--module", EMSCRIPTEN / "mapped.wasm", input=browser_output[0], expect=1
    )
    assert "mapped.wasm does not" in result.stderr
    assert result.stdout == ""


def test_wasmtimes_backtrace():
    store = wasmtime.Store()
    report = wasmtime.Func(store, wasmtime.FuncType([wasmtime.ValType.i32()], []), lambda _: None)
    instance = wasmtime.Instance(store, wasmtime.Module(store.engine, STRIPPED.read_bytes()), [report])
    with pytest.raises(wasmtime.Trap) as trap:
        instance.exports(store)["ratio"](store, 1, 0)
    assert f"<unknown>!divide(int, int) {DIVISION}" in rewritten(str(trap.value).encode())[0].decode()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("@http://h/a.wasm:wasm-function[9]:0x1cb", "NAME@http://h/a.wasm:wasm-function[9]:0x1cb LINE"),
        ("@http://h/a.js line 3 > WebAssembly.Module:wasm-function[9]:0x1cb", "NAME@http://h/a.js line 3 > WebAssembly.Module:wasm-function[9]:0x1cb LINE"),  # noqa: E501
        ("<?>.wasm-function[9]@[wasm code]", f"NAME@[wasm code] [/src/shapes.cpp:{line_of('int divide')}]"),
        ("$func9 @ a.wasm:0x1cb", "NAME @ a.wasm:0x1cb LINE"),
        ("  at a.wasm:0x1cb", "  at NAME (a.wasm:0x1cb) LINE"),
        ("[12:00] at m._ZL1fv (wasm://wasm/1:wasm-function[9]:0x1cb)", "[12:00] at NAME (wasm://wasm/1:wasm-function[9]:0x1cb) LINE"),  # noqa: E501
        ("main;wasm-function[8];wasm-function[9] 12", "main;ratio;NAME 12"),
    ],
    ids=["Firefox", "Firefox, from bytes", "Safari", "console", "console error", "in a log", "collapsed"],
)  # fmt: skip
def test_other_styles_of_frame(line, expected):
    assert rewritten(line.encode())[0].decode() == expected.replace("NAME", "divide(int, int)").replace(
        "LINE", DIVISION
    )


@pytest.mark.parametrize("line_end", [b"\r", b"\r\n", b" \n"])
def test_line_ends_and_foreign_bytes_do_not_matter(line_end):
    stack = b"caf\xe9\n at\xc2\xa0a:wasm-function[9]:0x1cb\n at a:wasm-function[8]:0x1b3\n"
    named = rewritten(stack)[0]
    assert named.startswith(b"caf\xe9\n at divide(int, int) (a:")
    assert rewritten(stack.replace(b"\n", line_end))[0] == named.replace(b"\n", line_end)
    perf_map = b"2000 c0 JS:wasm-function[5]-5-turbofan\n" * 2
    assert rewritten(perf_map.replace(b"\n", line_end)) == rewritten(perf_map)


def test_each_frame_gets_the_names_of_its_own_module():
    stack = b"at http://h/a.wasm:wasm-function[9]:0x1cb\nat http://h/b.wasm:wasm-function[900]:0x5000\n"
    result, (warning,) = rewritten(stack, [FIXTURES / "ledger-v0.wasm", UNSTRIPPED], [])
    assert result.startswith(b"at divide(int, int) (http://h/a.wasm")
    assert result.endswith(b"\nat http://h/b.wasm:wasm-function[900]:0x5000\n")
    assert "http://h/b.wasm" in warning


def test_a_symbol_map_alone_is_used_and_said_to_be_unchecked(tmp_path):
    (tmp_path / "a.symbols").write_text(SHAPES_MAP)
    result, (warning,) = rewritten(b"at wasm://wasm/1:wasm-function[9]:0x1cb", [], [tmp_path / "a.symbols"])
    assert result == b"at divide(int, int) (wasm://wasm/1:wasm-function[9]:0x1cb)"
    assert "unchecked" in warning


def test_a_perf_map_is_rewritten_where_it_is(tmp_path):
    others = b"1000 80 JS:wasm-to-js:i:-0-turbofan\n1100 20 JS:*caf\xe9 /a.js:1:1\n"
    path = tmp_path / "perf-1.map"
    path.write_bytes(others + b"2000 c0 JS:wasm-function[5]-5-turbofan\n0x3000 f wasm[0]::function[4]\n")
    collector("symbolize", path, "--symbols", UNSTRIPPED)
    assert (
        path.read_bytes()
        == others + f"2000 c0 JS:{HOT}-5-turbofan\n0x3000 f wasm[0]::function[4]::spin\n".encode()
    )


@pytest.mark.parametrize("order", "<>")
def test_a_jitdump_in_either_byte_order_and_cut_short(order):
    before = jitdump(["Builtin:Abort", "JS:wasm-function[5]-5-liftoff", "JS:f"], order)
    after = jitdump(["Builtin:Abort", f"JS:{HOT}-5-liftoff", "JS:f"], order)
    assert rewritten(before) == (after, [])
    result, (warning,) = rewritten(before[:-5])
    assert result == after[:-5]
    assert "the last record is cut short" in warning


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"Traceback: nothing of wasm here", "input has no wasm frames"),
        (b'{"nodes": [{"id": 1,\n', "input, line 2, column 1"),
        (jitdump(["JS:f"])[:40] + bytes(64), "input, byte 40: a record claims to be 0 bytes long"),
        (b"2000 c0 JS:wasm-function[77]-77-turbofan\n", "include function 77"),
    ],
)
def test_input_that_cannot_be_named(data, message):
    with pytest.raises(CollectorError, match=message):
        rewritten(data)
