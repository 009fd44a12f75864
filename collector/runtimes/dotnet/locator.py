"""Finds where a .NET runtime keeps its profilers, by reading the runtime's code.

A stock runtime raises Mono's profiler events, but the functions that register a profiler are stripped from
it. Registering by hand means writing these structures:

    head ──► profiler { next, user data, ..., filter, ..., one callback for each event }
    one counter of listeners for each event, in the same order as the callbacks

The way in is the exception handler, which has a message of its own and does this for an unwound frame:

    if (counters.exception_leave && instrumentation_flags(method) & EXCEPTION_LEAVE)
        for (profiler = head; profiler; profiler = profiler->next) profiler->exception_leave(...);
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from collector.runtimes.dotnet.dataflow import (
    Call,
    Dispatch,
    FlagTest,
    Read,
    SlotComparison,
    Step,
)
from collector.runtimes.dotnet.search import Code, UnrecognisedRuntimeError, only
from collector.wasm.module import Kind, WasmModule, constant_value

ENTRY_EXPORT = "mono_wasm_load_runtime"
HANDLER_MESSAGE = b"[%p:] EXCEPTION handling"
_EXCEPTION_LEAVE_FLAG = 64
_WORD = 4
# Each event's distance in words from exception_leave, and the number of arguments of its callback.
_EVENTS = {
    "enter": (-3, 3),
    "leave": (-2, 3),
    "tail_call": (-1, 3),
    "exception_leave": (0, 3),
    "throw": (4, 2),
    "gc": (6, 4),
    "allocation": (7, 2),
}
_OPTIONAL_EVENTS = ("throw", "gc", "allocation")
# .NET 10 put one more event between enter and leave.
_SAMPLE_POINT_EXPORT = "mono_jiterp_prof_samplepoint"
_CALL_EVENT_EXPORTS = ("mono_jiterp_prof_enter", "mono_jiterp_prof_leave")
# How many steps may lie between two that belong to the same statement.
_NEARBY = 16
# The smallest ones, into which nothing else is inlined.
_ALLOCATORS_COMPARED = 3


@dataclass(frozen=True)
class EventSlot:
    # The address of its count of listeners, and the offset of its callback in a profiler.
    counter: int
    callback: int


@dataclass(frozen=True)
class ProfilerLayout:
    head: int
    filter: int
    # The function that asks each profiler's filter about a method.
    asker: int
    events: Mapping[str, EventSlot]
    # None if exception_leave is raised for each unwound frame. Otherwise it is raised for the frame that
    # handles the exception, whose address is then this far above the stack pointer.
    handler_frame: int | None
    # The functions that run between the interpreter and an enter or leave callback. A probe in one would
    # close the method's frame as it returned.
    dispatchers: Sequence[int]
    # The address of the flag without which the allocation event is not raised. None if either is missing.
    allocations_switch: int | None


def is_dotnet_runtime(module: WasmModule) -> bool:
    return ENTRY_EXPORT in module.exported(Kind.FUNCTION)


def locate_profiler(module: WasmModule) -> ProfilerLayout:
    code = Code(module)
    handler = code.steps(code.user_of(HANDLER_MESSAGE, "the exception handler"))
    sites = [at for at, step in enumerate(handler) if _tests_exception_leave(step)]
    counters = {_last_read(handler[:at]) for at in sites}
    tested = {
        step.function for step in handler if isinstance(step, FlagTest) and _tests_exception_leave(step)
    }
    counter = only(counters, "the exception handler's test for listening profilers")
    asker = only(tested, "the profilers' filter")
    filters = [step for step in code.steps(asker) if isinstance(step, Dispatch)]
    method_filter = only({step for step in filters if step.arguments == 2}, "the list of profilers")
    head = method_filter.head
    raised = {_first_dispatch(code, handler[at : at + _NEARBY], head) for at in sites}
    callback = only(raised, "the callback for unwound frames")

    events, dispatchers = _confirm_events(code, head, EventSlot(counter, callback))
    _check_addresses(module, head, method_filter.offset, events)
    return ProfilerLayout(
        head=head,
        filter=method_filter.offset,
        asker=asker,
        events=events,
        handler_frame=_handler_frame(handler[sites[0] :]) if len(sites) > 1 else None,
        dispatchers=sorted(dispatchers | _interpreter_dispatchers(code)),
        allocations_switch=_allocations_switch(code, head, events),
    )


def _tests_exception_leave(step: Step) -> bool:
    return isinstance(step, FlagTest) and step.mask == _EXCEPTION_LEAVE_FLAG


def _last_read(steps: Sequence[Step]) -> int | None:
    return next((step.address for step in reversed(steps[-_NEARBY:]) if isinstance(step, Read)), None)


def _first_dispatch(code: Code, steps: Iterable[Step], head: int) -> int | None:
    """The callback that these steps call first, themselves or through one function."""
    for step in steps:
        for inner in code.steps(step.function) if isinstance(step, Call) else [step]:
            if isinstance(inner, Dispatch) and inner.head == head:
                return inner.offset
    return None


def _confirm_events(code: Code, head: int, origin: EventSlot) -> tuple[dict[str, EventSlot], set[int]]:
    """Place the events by their order, and keep those that some code really raises from that place."""
    has_sample_points = _SAMPLE_POINT_EXPORT in code.module.exported(Kind.FUNCTION)
    events, dispatchers = {}, set()
    # An optimiser may reach the head from the field before it.
    raisers = code.mentioning(head, head - _WORD)
    for name, (words, arguments) in _EVENTS.items():
        distance = (words - (name == "enter" and has_sample_points)) * _WORD
        slot = EventSlot(origin.counter + distance, origin.callback + distance)
        expected = Dispatch(head, slot.callback, arguments)
        # Only the interpreter's huge main loop raises tail_call, and both of its neighbours are checked.
        if name != "tail_call":
            raiser = next((each for each in raisers if expected in code.steps(each)), None)
            if raiser is None or not code.mentioning(slot.counter):
                if name in _OPTIONAL_EVENTS:
                    continue
                raise UnrecognisedRuntimeError(f"the code that raises the {name} event was not found")
            if name in ("enter", "leave"):
                dispatchers.add(raiser)
        events[name] = slot
    return events, dispatchers


def _interpreter_dispatchers(code: Code) -> set[int]:
    exports = code.module.exported(Kind.FUNCTION)
    entries = {exports[name] for name in _CALL_EVENT_EXPORTS if name in exports}
    steps = (step for entry in entries for step in code.steps(entry))
    return entries | {step.function for step in steps if isinstance(step, Call)}


def _allocations_switch(code: Code, head: int, events: Mapping[str, EventSlot]) -> int | None:
    """Each allocator ends with `if (switch && counters.allocation) raise(object)`."""
    if "allocation" not in events:
        return None
    counter = Read(events["allocation"].counter)
    switches = set()
    for allocator in code.mentioning(counter.address)[:_ALLOCATORS_COMPARED]:
        steps = code.steps(allocator)
        switches.add(_last_read(steps[: steps.index(counter)]) if counter in steps else None)
    switch = switches.pop() if len(switches) == 1 else None
    return switch if switch and head < switch < events["enter"].counter else None


def _handler_frame(steps: Sequence[Step]) -> int:
    """Just after the event, the handler compares its frame's address with the deepest one so far."""
    slots = [step.offset for step in steps[: 2 * _NEARBY] if isinstance(step, SlotComparison)]
    return only(slots[:1], "the frame that handles an exception")


def _check_addresses(module: WasmModule, head: int, filter_at: int, events: Mapping[str, EventSlot]) -> None:
    variables = [head, *(slot.counter for slot in events.values())]
    first = events["enter"]
    in_order = _WORD < filter_at < first.callback and head < first.counter
    if not in_order or any(place % _WORD for place in (*variables, filter_at, first.callback)):
        raise UnrecognisedRuntimeError("the profiler's fields are not in the expected order")
    for start, end in _initialised_ranges(module):
        if any(start <= address < end for address in variables):
            raise UnrecognisedRuntimeError("the profiler's variables do not start at zero")


def _initialised_ranges(module: WasmModule) -> Iterator[tuple[int, int]]:
    for segment in module.data_segments:
        if (base := constant_value(segment.offset)) is not None and any(module.payload(segment)):
            yield base, base + segment.end - segment.start
