"""For `--native`: the functions of an interpreter that must have no probes.

An interpreter reports a Python or C# call through a few C functions of its own. If one of those had a probe,
the new frame would be opened inside it and closed again as it returned.
"""

from collector.errors import CollectorError
from collector.model.notices import native_unsupported
from collector.model.profile import Notice
from collector.runtimes.dotnet.locator import is_dotnet_runtime, locate_profiler
from collector.runtimes.dotnet.search import UnrecognisedRuntimeError
from collector.wasm.module import Kind, WasmModule, constant_value
from collector.wasm.search import callers_of, users_of

_EVAL_LOOP = "_PyEval_EvalFrameDefault"
# Only the code that calls sys.monitoring's callbacks uses this message, so it marks them in a stripped build.
_MONITORING_MESSAGE = b"Cannot disable %s events"
_C_API_EVENTS = "_PyMonitoring_Fire"
_MOST_FUNCTIONS = 100


def event_path(module: WasmModule) -> tuple[frozenset[int], list[Notice]]:
    """Empty for a module that is no interpreter. If the path is not found, it is all of the module."""
    exports = module.exported(Kind.FUNCTION)
    try:
        if _EVAL_LOOP in exports and "PyRun_SimpleString" in exports:
            return frozenset(_python_event_path(module, exports)), []
        if is_dotnet_runtime(module):
            return frozenset(locate_profiler(module).dispatchers), []
    except UnrecognisedRuntimeError:
        # No C# frames are recorded then, so none can be disturbed.
        return frozenset(), []
    except CollectorError as error:
        notice = native_unsupported(module=module.file, reason=str(error))
        return frozenset(range(module.function_count)), [notice]
    return frozenset(), []


def _python_event_path(module: WasmModule, exports: dict[str, int]) -> set[int]:
    eval_loop = exports[_EVAL_LOOP]
    dispatchers = set(users_of(module, _message_address(module), eval_loop))
    # A dispatcher calls the callback through a private function, and the eval loop calls it through others.
    public = {*range(len(module.imported_functions)), *exports.values()}
    below = {
        step.operands[0] for each in dispatchers for step in module.instructions(each) if step.name == "call"
    }
    ends = {eval_loop, *(index for name, index in exports.items() if name.startswith(_C_API_EVENTS))}
    above, pending = set(dispatchers), list(dispatchers)
    while pending and len(above) <= _MOST_FUNCTIONS:
        callers = set(callers_of(module, pending.pop(), eval_loop)) - above
        above |= callers
        pending += callers - ends
    if eval_loop not in above or pending:
        raise CollectorError("the code that reports Python calls was not recognised")
    return (above | (below - public)) - {eval_loop}


def _message_address(module: WasmModule) -> int:
    for segment in module.data_segments:
        found = module.data.find(_MONITORING_MESSAGE, segment.start, segment.end)
        if found >= 0:
            # Relocatable code adds its memory base to an offset in the segment.
            return (constant_value(segment.offset) or 0) + found - segment.start
    raise CollectorError("it has no sys.monitoring")
