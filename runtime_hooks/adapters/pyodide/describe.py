"""Names and source text of functions. Loaded inside Pyodide as `_wasmscope_describe`.

A text is given with a letter in front: TEXT as it is, or BYTES of a file, read as Latin-1.
"""

import sys
from _weakref import ref

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

TEXT, BYTES = "t", "b"
_MAX_SOURCE_BYTES = 2_000_000
_MAX_COMPILED = 32
_DATACLASS_MAKER = "__create_fn__.<locals>."

_host: "Callable[..., float]" = vars(sys.modules["_wasmscope"])["host"]
_source_of_code: "dict[int, tuple[int, ref[CodeType]]]" = {}
_compiled: "dict[tuple[str, str], list[CodeType]]" = {}


def describe_builtin(function: "Any") -> str:
    """The module and the qualified name of a C function, on a line each."""
    owner = getattr(function, "__objclass__", None)
    bound_to = getattr(function, "__self__", None)
    if owner is None and bound_to is not None and not isinstance(bound_to, type(sys)):
        classes = (*(bound_to.__mro__ if isinstance(bound_to, type) else ()), *type(bound_to).__mro__)
        # The class that defines it in C, not a subclass that overrides or inherits it.
        kinds = (type(str.join), type(vars(dict)["fromkeys"]), staticmethod)
        owner = next((cls for cls in classes if isinstance(vars(cls).get(function.__name__), kinds)), None)
    if owner is None:
        return f"{function.__module__ or 'builtins'}\n{function.__qualname__}"
    return f"{owner.__module__}\n{owner.__qualname__}.{function.__name__}"


def generated_name(code: "CodeType", function: "Any") -> str:
    """What its maker called it. A wrapper has the name of what it wraps, and shares its code with others."""
    name: str = code.co_qualname if "__wrapped__" in vars(function) else function.__qualname__
    if not name.startswith(_DATACLASS_MAKER) or not code.co_argcount or not (frame := _frame_of(code)):
        return name
    for cls in type(frame.f_locals[code.co_varnames[0]]).__mro__:
        if getattr(vars(cls).get(code.co_name), "__wrapped__", None) is function:
            return f"{cls.__qualname__}.{code.co_name}"
    return name


def content(code: "CodeType") -> str:
    """Equal for two compilations of one text."""
    parts = [
        (
            each.co_code,
            each.co_names,
            [value for value in each.co_consts if not isinstance(value, type(code))],
        )
        for each in _with_inner(code)
    ]
    return repr(parts)


def read_source(path: str) -> str:
    """Nothing if it is not found. An import hook's own `get_source` could run the app's code."""
    archive, zipped, member = path.partition(".zip/")
    try:
        if zipped:
            data = sys.modules["zipimport"].zipimporter(f"{archive}.zip").get_data(member)
        else:
            with open(path, "rb") as file:  # noqa: PTH123
                data = file.read(_MAX_SOURCE_BYTES + 1)
    except (OSError, ImportError, KeyError, ValueError):
        # Where notebooks keep their cells: (size, time, lines, path).
        cached = getattr(sys.modules.get("linecache"), "cache", {}).get(path, ())
        return TEXT + "".join(cached[2]) if len(cached) == 4 else ""
    return BYTES + str(data.decode("latin-1")) if len(data) <= _MAX_SOURCE_BYTES else ""


def source_number(code: "CodeType") -> int:
    """The host's number for the text that this running code was compiled from, or 0."""
    if id(code) not in _source_of_code:
        source = _compiled_source(code)
        number = int(_host("source", source)) if source else 0
        for each in _with_inner(code):
            _source_of_code[id(each)] = (number, ref(each, _forgetter(id(each))))
    return _source_of_code[id(code)][0]


def _compiled_source(code: "CodeType") -> str:
    frame = _frame_of(code) if code.co_name == "<module>" else None
    if frame and (snippet := _running_snippet(frame)):
        return TEXT + snippet
    source = "" if code.co_filename in ("<string>", "<exec>") else read_source(code.co_filename)
    was_just_read = frame and getattr(frame.f_globals.get("__spec__"), "origin", None) == code.co_filename
    is_sure = was_just_read or not source.startswith(BYTES)
    return source if is_sure or code in _compile(source, code.co_filename) else ""


def _compile(source: str, path: str) -> "list[CodeType]":
    if (source, path) not in _compiled:
        if len(_compiled) == _MAX_COMPILED:
            _compiled.clear()
        # The app has had this text's warnings already.
        filters = vars(sys.modules.get("warnings") or sys.modules["_warnings"])["filters"]
        filters.insert(0, ("ignore", None, Warning, None, 0))
        try:
            codes = _with_inner(compile(source[1:].encode("latin-1"), path, "exec", dont_inherit=True))
        except (SyntaxError, ValueError):
            codes = []
        finally:
            del filters[0]
        _compiled[source, path] = codes
    return _compiled[source, path]


def _frame_of(code: "CodeType") -> "FrameType | None":
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not code:
        frame = frame.f_back
    return frame


def _running_snippet(frame: "FrameType") -> str | None:
    """The text that was given to `runPython`."""
    caller = frame.f_back
    if not caller or not caller.f_code.co_qualname.startswith("CodeRunner."):
        return None
    source = getattr(caller.f_locals.get("self"), "_source", None)
    return source if isinstance(source, str) and len(source) <= _MAX_SOURCE_BYTES else None


def _with_inner(outermost: "CodeType") -> "list[CodeType]":
    codes = [outermost]
    for code in codes:
        codes.extend(constant for constant in code.co_consts if isinstance(constant, type(code)))
    return codes


def _forgetter(key: int) -> "Callable[[object], object]":
    return lambda _reference: _source_of_code.pop(key, None)
