"""Reports Python's imports, collections and exceptions. Loaded inside Pyodide as `_wasmscope_events`.

It imports nothing that is not loaded already, puts no frame on the app's stack and runs none of its code.
"""

import sys
from time import perf_counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

_OLDEST_GENERATION = 2
# How iterators end, which is not an error.
_CONTROL_FLOW = (StopIteration, StopAsyncIteration, GeneratorExit)

_monitor: "Any" = sys.modules["_wasmscope"]
_bootstrap: "Any" = sys.modules["_frozen_importlib"]
_monitoring: "Any" = _monitor.monitoring
_host: "Callable[..., float]" = _monitor.host
_as_own_work: "Callable[[Callable[..., None]], Callable[..., None]]" = _monitor.as_own_work

# Every import that has work to do runs inside this context manager, however it ends.
_LOCK_TAKEN: "CodeType" = _bootstrap._ModuleLockManager.__enter__.__code__
_LOCK_RELEASED: "CodeType" = _bootstrap._ModuleLockManager.__exit__.__code__

_import_starts: dict[int, float] = {}
_collection_start = 0.0
_shortest_collection = 0.0
_gc_callbacks: "list[Callable[..., None]]" = []


def install(groups: str, shortest_seconds: str) -> None:
    global _gc_callbacks, _shortest_collection
    if "gc" in groups.split():
        _shortest_collection = float(shortest_seconds)
        # A private copy of the module, so that the app's own `import gc` still does its work.
        gc = _bootstrap.module_from_spec(_bootstrap.BuiltinImporter.find_spec("gc"))
        sys.modules["_imp"].exec_builtin(gc)
        _gc_callbacks = gc.callbacks
        _gc_callbacks.append(_on_collection)
    if "loader" in groups.split():
        _monitoring.register_callback(_monitor.tool, _monitoring.events.LINE, _on_import_lock)
        _watch_imports(_monitoring.events.LINE)
    if "exceptions" in groups.split():
        _monitor.listen("RAISE", _on_raise)


def stop() -> None:
    if _on_collection in _gc_callbacks:
        _gc_callbacks.remove(_on_collection)
    _watch_imports(0)


def _watch_imports(events: int) -> None:
    for code in (_LOCK_TAKEN, _LOCK_RELEASED):
        _monitoring.set_local_events(_monitor.tool, code, events)


@_as_own_work
def _on_collection(phase: str, info: dict[str, int]) -> None:
    global _collection_start
    if phase == "start":
        _collection_start = perf_counter()
        return
    seconds = perf_counter() - _collection_start
    generation = info["generation"]
    if seconds >= _shortest_collection or generation == _OLDEST_GENERATION:
        name = f"Python GC (generation {generation})"
        _host("event", "gc", name, seconds, "generation", generation, "collected", info["collected"])


@_as_own_work
def _on_import_lock(code: "CodeType", _line: int) -> None:
    lock = sys._getframe(1).f_locals["self"]
    if code is _LOCK_TAKEN:
        _import_starts[id(lock)] = perf_counter()
    elif (start := _import_starts.pop(id(lock), None)) is not None:
        outcome = () if lock._name in sys.modules else ("failed", True)
        _host("event", "import", lock._name, perf_counter() - start, *outcome)


@_as_own_work
def _on_raise(code: "CodeType", _offset: int, error: BaseException) -> None:
    # This fires again in each frame that the exception passes through.
    trace = error.__traceback__
    if trace is None or trace.tb_next is not None or isinstance(error, _CONTROL_FLOW):
        return
    # How Pyodide hands back the value of a script's last expression.
    if type(error).__name__ == "EvalCodeResultException":
        return
    place = ("function", code.co_qualname, "file", code.co_filename, "line", trace.tb_lineno or 0)
    _host("event", "exception", type(error).__qualname__, 0, *place)
