"""Recognises a module that interprets a language for which there is no adapter."""

from collector.model.notices import script_engine
from collector.model.profile import Notice
from collector.wasm.module import SectionId, WasmModule

# A text in the interpreter's own data, which stripping leaves.
_MARKS = {
    "Lua": b"attempt to %s a %s value",
    "Ruby": b"RUBY_PATCHLEVEL",
    "PHP": b"Zend Engine",
    "QuickJS": b"bytecode function expected",
}


def script_engine_notices(module: WasmModule) -> list[Notice]:
    data = module.section(SectionId.DATA)
    return [
        script_engine(module=module.file, engine=engine)
        for engine, mark in _MARKS.items()
        if data and module.data.find(mark, data.start, data.end) >= 0
    ]
