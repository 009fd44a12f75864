"""Reports Python's imports, collections and exceptions. Loaded inside Pyodide as `_wasmscope_events`.

It imports nothing that is not loaded already, puts no frame on the app's stack and runs none of its code.
"""

import sys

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
_host: "Callable[..., float]" = _monitor.host
_as_own_work: "Callable[[Callable[..., None]], Callable[..., None]]" = _monitor.as_own_work

# Every import that has work to do runs inside this context manager, however it ends.
_LOCK_TAKEN: "CodeType" = _bootstrap._ModuleLockManager.__enter__.__code__
_LOCK_RELEASED: "CodeType" = _bootstrap._ModuleLockManager.__exit__.__code__

_import_starts: dict[int, float] = {}
_collection_start = 0.0
_shortest_collection = 0.0


def install(groups: str, shortest_us: str) -> None:
    global _shortest_collection
    if "gc" in groups.split():
        _shortest_collection = float(shortest_us)
        # A private copy of the module, so that the app's own `import gc` still does its work.
        gc = _bootstrap.module_from_spec(_bootstrap.BuiltinImporter.find_spec("gc"))
        sys.modules["_imp"].exec_builtin(gc)
        _monitor.add_to(gc.callbacks, _on_collection)
    if "loader" in groups.split():
        _host("hookLines", id(_on_import_lock), id(_LOCK_TAKEN), id(_LOCK_RELEASED))
        for code in (_LOCK_TAKEN, _LOCK_RELEASED):
            _monitor.listen_in(code, "LINE")
    if "exceptions" in groups.split():
        _monitor.listen("RAISE", _on_raise)


def _now_us() -> float:
    """Not Python's clock, which the app may have frozen."""
    return _host("now")


@_as_own_work
def _on_collection(phase: str, info: dict[str, int]) -> None:
    global _collection_start
    if phase == "start":
        _collection_start = _now_us()
        return
    duration = _now_us() - _collection_start
    generation = info["generation"]
    if duration >= _shortest_collection or generation == _OLDEST_GENERATION:
        name = f"Python GC (generation {generation})"
        _host("event", "gc", name, duration, "generation", generation, "collected", info["collected"])


def _on_import_lock(code: "CodeType", _line: int) -> None:
    lock = sys._getframe(1).f_locals["self"]
    if code is _LOCK_TAKEN:
        _import_starts[id(lock)] = _now_us()
    elif (start := _import_starts.pop(id(lock), None)) is not None:
        outcome = () if lock._name in sys.modules else ("failed", True)
        _host("event", "import", lock._name, _now_us() - start, *outcome)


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
