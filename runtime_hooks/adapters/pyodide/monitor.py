"""The profiler's side inside Pyodide, loaded as `_wasmscope`.

It imports only what is built in or loaded already, so that the app's own imports cost what they did.
"""

import sys
from _weakref import ref

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from types import CodeType, FrameType, ModuleType
    from typing import Any

# Ids 0, 1, 2 and 5 belong to debuggers, coverage tools, cProfile and optimizers.
_TOOL_IDS = (4, 3)
_MAX_SOURCE_BYTES = 2_000_000
_MAX_SNIPPETS = 5000

# Calls a handler in JavaScript with its arguments as text, and returns a number.
host: "Callable[..., float]"
_own_work: "Callable[..., None]"
monitoring: "Any" = vars(sys)["monitoring"]
tool = 0

_snippet_numbers: dict[str, int] = {}
_snippet_of_code: "dict[int, tuple[int, ref[CodeType]]]" = {}


def install(
    host_function: "Callable[..., float]", own_work: "Callable[..., None]", app_api_source: str
) -> None:
    global host, _own_work, tool
    free = [candidate for candidate in _TOOL_IDS if monitoring.get_tool(candidate) is None]
    if not free:
        raise RuntimeError("sys.monitoring has no free tool id")
    host, _own_work, tool = host_function, own_work, free[0]
    monitoring.use_tool_id(tool, "wasmscope")
    sys.meta_path.append(_AppApiFinder(app_api_source))


def listen(event_names: str, callback: "Callable[..., object]") -> None:
    events = monitoring.get_events(tool)
    for name in event_names.split():
        event = getattr(monitoring.events, name)
        monitoring.register_callback(tool, event, callback)
        # These two follow CALL, and cannot be set by themselves.
        if name not in ("C_RETURN", "C_RAISE"):
            events |= event
    monitoring.set_events(tool, events)


def as_own_work(hook: "Callable[..., None]") -> "Callable[..., None]":
    """`hook`, with its time charged to the profiler and its errors kept from the app. It adds no frame."""
    method_type = type(hook.__get__(0))
    wrapped: Callable[..., None] = method_type(_own_work, hook)
    return wrapped


def restart() -> None:
    monitoring.restart_events()


def stop() -> None:
    monitoring.set_events(tool, 0)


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


def read_source(path: str) -> str:
    """The text of a file, or nothing. An import hook's own `get_source` could run the app's code."""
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
        return "".join(cached[2]) if len(cached) == 4 else ""
    return str(data.decode("utf-8-sig", "replace")) if len(data) <= _MAX_SOURCE_BYTES else ""


def snippet_number(code: "CodeType") -> int:
    """Which text given to `runPython` this code came from, or 0. A new text is sent to the host."""
    if code.co_name == "<module>" and (source := _running_snippet(code)):
        if source not in _snippet_numbers and len(_snippet_numbers) < _MAX_SNIPPETS:
            _snippet_numbers[source] = len(_snippet_numbers) + 1
            host("snippet", _snippet_numbers[source], source)
        _remember(code, _snippet_numbers.get(source, 0))
    return _snippet_of_code.get(id(code), (0, None))[0]


def _running_snippet(code: "CodeType") -> str | None:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not code:
        frame = frame.f_back
    caller = frame and frame.f_back
    if not caller or not caller.f_code.co_qualname.startswith("CodeRunner."):
        return None
    source = getattr(caller.f_locals.get("self"), "_source", None)
    return source if isinstance(source, str) and len(source) <= _MAX_SOURCE_BYTES else None


def _remember(outermost: "CodeType", number: int) -> None:
    codes = [outermost]
    for code in codes:
        key = id(code)
        _snippet_of_code[key] = (number, ref(code, _forgetter(key)))
        codes.extend(constant for constant in code.co_consts if isinstance(constant, type(code)))


def _forgetter(key: int) -> "Callable[[object], object]":
    return lambda _reference: _snippet_of_code.pop(key, None)


class _AppApiFinder:
    """Last on the import path, so that `import wasmscope` works in an app that does not ship it."""

    def __init__(self, source: str) -> None:
        self.source = source

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name != "wasmscope":
            return None
        spec: ModuleSpec = sys.modules["_frozen_importlib"].ModuleSpec(name, self)
        return spec

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        exec(compile(self.source, "<wasmscope>", "exec"), vars(module))
