import pytest
import wasmtime

from collector.capture.instrument import probes
from collector.capture.instrument.interpreters import event_path
from collector.capture.instrument.rewriter import Engine, rewrite
from collector.capture.instrument.scan import Exceptions
from collector.wasm import encoding
from collector.wasm.instructions import read_instruction, read_locals
from collector.wasm.module import SectionId
from collector.wasm.parser import MODULE_HEADER, parse_module
from tests.support.command import NODE_MODULES


def assemble(text):
    return bytes(wasmtime.wat2wasm(text))


def rewritten(data, engine=Exceptions.EXNREF, inline=False):
    return rewrite(parse_module(data, "app.wasm"), "hash", range(100), Engine(engine, inline))


def unchanged(data, result):
    before, after = parse_module(data), parse_module(result.data)
    return [before.payload(a) == after.payload(b) for a, b in zip(before.bodies, after.bodies, strict=False)]


@pytest.mark.parametrize("engine", [Exceptions.NONE, Exceptions.EXNREF])
@pytest.mark.parametrize("text", ["(module)", "(module (func))", '(module (memory 1) (data "x"))'])
def test_missing_sections_are_added_in_order(text, engine):
    config = wasmtime.Config()
    config.wasm_exceptions = True
    wasmtime.Module.validate(wasmtime.Engine(config), rewritten(assemble(text), engine).data)


def test_a_function_with_an_unknown_instruction_runs_untouched_with_a_warning():
    data = assemble("(module (func nop nop nop) (func))").replace(b"\1\1\1\x0b", b"\1\xe3\1\x0b")
    result = rewritten(data)
    assert unchanged(data, result) == [True, False]
    [notice] = result.notices
    assert f"function 0: unknown instruction 0xe3 at byte {data.index(0xE3)}" in notice.message


def test_a_function_at_the_size_limit_runs_untouched_with_a_warning(monkeypatch):
    monkeypatch.setattr(probes, "MAX_BODY_BYTES", 100)
    data = assemble(f"(module (func {'nop ' * 90}) (func))")
    result = rewritten(data)
    assert unchanged(data, result) == [True, False]
    assert "size limit" in result.notices[0].message


def test_sections_that_describe_code_offsets_are_dropped_and_the_rest_keep_their_place():
    names = (".debug_line", "sourceMappingURL", "metadata.code.branch_hint", "mine")
    data = MODULE_HEADER + encoding.custom_section("dylink.0", b"") + assemble("(module (func $f))")[8:]
    data += b"".join(encoding.custom_section(name, b"\0") for name in names)
    sections = parse_module(rewritten(data).data).sections
    assert sections[0].name == "dylink.0"
    assert [section.name for section in sections[1:] if section.name] == ["name", "mine", "wasmscope"]


def test_each_branch_to_a_slow_path_is_hinted_as_rare_and_none_of_the_apps():
    code = "(block (br_if 0 (local.get 0))) (if (local.get 0) (then return))"
    original = parse_module(assemble(f"(module (func) (func (param i32) {code}))"))
    module = parse_module(rewrite(original, "hash", [1], Engine(Exceptions.EXNREF, inline=True)).data)
    (section,) = (each for each in module.sections if each.name == "metadata.code.branch_hint")
    assert section.start < module.section(SectionId.CODE).start
    (payload,) = module.custom_sections(section.name)
    reader = module.reader(payload)
    assert (reader.unsigned(), reader.unsigned()) == (1, 1)
    hints = [(reader.unsigned(), reader.unsigned(), reader.byte()) for _ in range(reader.unsigned())]

    body = module.body(1)
    reader, branches = module.reader(body), []
    read_locals(reader)
    while not reader.at_end:
        at = reader.position - body.start
        branches += [at] * (read_instruction(reader).name == "br_if")
    # Three in `enter`, the app's own, and one in each `leave`.
    assert len(branches) == 3 + 1 + 2
    assert hints == [(at, 1, 0) for at in branches[:3] + branches[4:]]


def test_an_interpreter_that_is_not_recognised_is_left_alone_with_a_warning():
    module = parse_module((NODE_MODULES / "pyodide-0.25/pyodide.asm.wasm").read_bytes())
    unsafe, [notice] = event_path(module)
    assert len(unsafe) == module.function_count
    assert "no sys.monitoring" in notice.message
