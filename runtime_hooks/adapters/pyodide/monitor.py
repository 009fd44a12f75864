"""The profiler's hooks inside Pyodide, loaded as `_wasmscope`.

It imports only what is built in or loaded already, so that the app's own imports cost what they did.
"""

import sys
from _weakref import ref

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any

# Last come those of optimizers, debuggers, cProfile and coverage tools.
_TOOL_IDS = (4, 3, 5, 0, 2, 1)
# How many instructions tell a frame that is suspended in `await` or `yield from`.
_DELEGATION_LENGTH = 4

# Calls a handler in JavaScript with its arguments as text, and returns a number.
host: "Callable[..., float]"
_own_work: "Callable[..., None]"
monitoring: "Any" = vars(sys)["monitoring"]
_native_use_tool_id: "Callable[[int, str], None]" = monitoring.use_tool_id
tool: int | None = None

_callbacks: "dict[int, Callable[..., object]]" = {}
_global_events = 0
_local_events: "dict[int, tuple[ref[CodeType], int]]" = {}
# Each of these is in the interpreter's list while the profiler is hooked up.
_listed: "list[tuple[list[Any], object]]" = []
_own_modules: "dict[str, ModuleType]" = {}


def install(
    host_function: "Callable[..., float]", own_work: "Callable[..., None]", app_api_source: str
) -> None:
    global host, _own_work
    host, _own_work = host_function, own_work
    if not _claim_tool():
        raise RuntimeError("sys.monitoring has no free tool id")
    monitoring.use_tool_id = _use_tool_id
    add_to(sys.meta_path, _AppApiFinder(app_api_source))


def register(event_name: str, callback: "Callable[..., object]") -> int:
    event: int = getattr(monitoring.events, event_name)
    _callbacks[event] = callback
    monitoring.register_callback(tool, event, callback)
    return event


def listen(event_names: str, callback: "Callable[..., object]") -> None:
    global _global_events
    for name in event_names.split():
        event = register(name, callback)
        # These two follow CALL, and cannot be set by themselves.
        if name not in ("C_RETURN", "C_RAISE"):
            _global_events |= event
    monitoring.set_events(tool, _global_events)


def listen_in(code: "CodeType", event_names: str) -> None:
    key = id(code)
    events = _local_events.get(key, (None, 0))[1]
    for name in event_names.split():
        events |= getattr(monitoring.events, name)
    _local_events[key] = (ref(code, lambda _reference: _local_events.pop(key, None)), events)
    monitoring.set_local_events(tool, code, events)


def stop_listening_in(code: "CodeType") -> None:
    _local_events.pop(id(code), None)
    monitoring.set_local_events(tool, code, 0)


def call_host(name: str) -> None:
    """For a handler that needs a running frame."""
    host(name)


def add_to(hooks: "list[Any]", hook: object) -> None:
    _listed.append((hooks, hook))
    hooks.append(hook)


def as_own_work(hook: "Callable[..., None]") -> "Callable[..., None]":
    """`hook`, with its time charged to the profiler and its errors kept from the app. It adds no frame."""
    method_type = type(hook.__get__(0))
    wrapped: Callable[..., None] = method_type(_own_work, hook)
    return wrapped


def restart() -> None:
    monitoring.restart_events()


def stop() -> None:
    """Leaves nothing in the interpreter that leads here, but for the app's `wasmscope`."""
    _release_tool()
    if monitoring.use_tool_id is _use_tool_id:
        monitoring.use_tool_id = _native_use_tool_id
    for hooks, hook in _listed:
        hooks[:] = [each for each in hooks if each is not hook or isinstance(hook, _AppApiFinder)]


def hide() -> None:
    """For a snapshot, which may be loaded where there is no profiler."""
    stop()
    sys.meta_path[:] = [each for each in sys.meta_path if not isinstance(each, _AppApiFinder)]
    for name in [name for name in sys.modules if name.startswith(__name__)]:
        _own_modules[name] = sys.modules.pop(name)


def come_back() -> None:
    sys.modules.update(_own_modules)
    for hooks, hook in _listed:
        hooks.append(hook)
    monitoring.use_tool_id = _use_tool_id
    _claim_tool()


def delegation_opcodes() -> str:
    """Those at which a generator waits for another, from the last backwards."""

    def delegating() -> "Generator[int]":
        yield from (1, 2)

    sample: Any = delegating()
    next(sample)
    return " ".join(map(str, sample.gi_code.co_code[sample.gi_frame.f_lasti :: -2][:_DELEGATION_LENGTH]))


def _use_tool_id(tool_id: int, name: str, /) -> None:
    """The app gets the id that it asks for, and the profiler moves to another."""
    if tool is not None and tool_id == tool:
        _release_tool()
        if not _claim_tool(but=tool_id):
            host("noTool")
    _native_use_tool_id(tool_id, name)


def _claim_tool(but: int | None = None) -> bool:
    global tool
    tool = next((each for each in _TOOL_IDS if each != but and monitoring.get_tool(each) is None), None)
    if tool is not None:
        _native_use_tool_id(tool, "wasmscope")
        _set_events(on=True)
        # The id's last user may have turned some events off.
        restart()
    return tool is not None


def _release_tool() -> None:
    global tool
    if tool is not None:
        _set_events(on=False)
        monitoring.free_tool_id(tool)
    tool = None


def _set_events(*, on: bool) -> None:
    for event, callback in _callbacks.items():
        monitoring.register_callback(tool, event, callback if on else None)
    for reference, events in list(_local_events.values()):
        if code := reference():
            monitoring.set_local_events(tool, code, events * on)
    monitoring.set_events(tool, _global_events * on)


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
