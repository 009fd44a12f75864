"""Every warning that the collector gives: its kind, its fields and its sentence, which includes the remedy.

The page's own kinds are in runtime_hooks/warnings.ts, and arrive with their sentence.
"""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Literal, ParamSpec

from collector.base.units import format_duration
from collector.model.heap import LIVE_UNKNOWN
from collector.model.profile import Notice

P = ParamSpec("P")

KINDS: set[str] = set()
# Their field `module` names the module, and they no longer hold once it gets better names.
SYMBOL_KINDS: set[str] = set()
# This field is true in a warning, of either table, that a whole runtime goes unrecorded.
UNPROFILED = "unprofiled"
# And this one in a warning of the page's, that a module or a scope does.
MISSED = "missed"
INCOMPLETE = "incomplete"
SYMBOLS_MISMATCH = "symbols-mismatch"

_LISTED_THREADS = 8
_LISTED_FUNCTIONS = 12
_LONGEST_FAILURE = 2000


def leaves_unprofiled(notice: Notice) -> bool:
    return notice.fields.get(UNPROFILED) is True


def _kind(
    code: str, *, about_symbols: bool = False, unprofiled: bool = False, live_unknown: bool = False
) -> Callable[[Callable[P, str]], Callable[P, Notice]]:
    """Makes a function from keyword-only JSON values to a sentence give a `Notice` with those fields."""
    KINDS.add(code)
    if about_symbols:
        SYMBOL_KINDS.add(code)
    marks = {
        mark: True for mark, is_set in ((UNPROFILED, unprofiled), (LIVE_UNKNOWN, live_unknown)) if is_set
    }

    def declare(sentence: Callable[P, str]) -> Callable[P, Notice]:
        @wraps(sentence)
        def notice(*args: P.args, **fields: P.kwargs) -> Notice:
            return Notice(code, sentence(*args, **fields), {**fields, **marks})

        return notice

    return declare


# Filters


@_kind("unmatched-pattern")
def unmatched_pattern(*, pattern: str, nearest: Sequence[str]) -> str:
    advice = (
        f"The nearest names seen: {', '.join(nearest)}."
        if nearest
        else "A pattern matches whole namespace parts, from the start of a name."
    )
    return f"The pattern {pattern!r} matched no function. {advice}"


@_kind("filters-changed")
def filters_changed() -> str:
    return "The filters were changed while recording, so counts cover different stretches."


@_kind("muted")
def muted(*, names: Sequence[str], min_calls: int, max_us_per_call: float) -> str:
    if not names:
        return (
            f"--mute-hot muted nothing: no function in that profile was called {min_calls:,} times at under "
            f"{max_us_per_call:g} µs a call. Give it a profile of the same work."
        )
    listed = ", ".join(names[:_LISTED_FUNCTIONS])
    rest = f" and {len(names) - _LISTED_FUNCTIONS:,} more" if len(names) > _LISTED_FUNCTIONS else ""
    return (
        f"--mute-hot left these unprobed, so their time counts as their callers' own: {listed}{rest}. "
        "Record without it to count them."
    )


# Samples


@_kind("sampled")
def sampled(*, is_all: bool) -> str:
    if is_all:
        return "Another tool sampled this program. Every time is an estimate, and calls are unknown."
    return (
        "Functions marked sampled have estimated times, and unknown calls. Samples also decide which of "
        "them an exact call is shown under; each function's own count stays exact."
    )


@_kind("source-map-unread")
def source_map_unread(*, script: str, reason: str) -> str:
    return (
        f"The source map of {script} was not read, because {reason}. Its functions have the names that they "
        "run under. Serve the map where the script's last comment says that it is."
    )


@_kind("too-many-sampled-paths")
def too_many_sampled_paths(*, limit: int) -> str:
    return (
        f"A thread's JavaScript took over {limit:,} call paths. From then on, a new path counts as its "
        "caller's, and each wasm entry stays under one caller. Record for a shorter time, or use --no-js."
    )


@_kind("samples-dropped")
def samples_dropped() -> str:
    return (
        "Some samples of JavaScript were dropped, because its scripts or source maps took too long to read. "
        "JavaScript's times are too low. Check that the app's server answers, or use --no-js."
    )


# Imports


@_kind("imported-timeline-cut")
def imported_timeline_cut(*, limit: int) -> str:
    return (
        f"The timeline ends after {limit:,} bars. The tree has all the samples. "
        "For a whole timeline, record for a shorter time."
    )


@_kind("trace-lost-events")
def trace_lost_events(*, count: int) -> str:
    return (
        f".NET dropped {count:,} events of this trace, so times may be too low. "
        "Record again with a larger DOTNET_EventPipeCircularMB."
    )


@_kind("trace-lacks-names")
def trace_lacks_names(*, share: float) -> str:
    return (
        f"{share:.0%} of the samples are in code that the trace does not name. .NET lists its methods as a "
        "trace ends, so let the program exit or stop the trace, and leave rundown on."
    )


# Probes


@_kind("script-engine")
def script_engine(*, module: str, engine: str) -> str:
    return (
        f"{module} holds the {engine} interpreter. The functions shown are the interpreter's, not your "
        "script's. To time parts of the script, put wasmscope.section() around the calls into it."
    )


@_kind("native-unsupported", unprofiled=True)
def native_unsupported(*, module: str, reason: str) -> str:
    return (
        f"--native leaves the interpreter in {module} unprobed, because {reason}. "
        "Extension modules are still probed. Upgrade wasmscope, or use a runtime that it supports."
    )


@_kind("wasm-functions-unprobed")
def functions_unprobed(*, module: str, count: int, examples: Sequence[str]) -> str:
    return (
        f"{count} of the functions in {module} run without probes, and their time counts as their "
        f"callers' ({'; '.join(examples)}). If the module uses a proposal newer than "
        "WebAssembly 3.0, build it without that."
    )


@_kind("wasm-go-stacks")
def go_stacks(*, module: str) -> str:
    return (
        f"{module} was built by Go, which unwinds the stack to switch goroutines or to grow a stack. A "
        "function that continues afterwards is counted as a resume and appears under the scheduler, not "
        "under its caller, so totals and counts are not exact. Rely on own time."
    )


# Allocators


@_kind("allocator-missing", live_unknown=True)
def allocator_missing(*, module: str, advice: str) -> str:
    return (
        f"No allocator was found in {module}, so its blocks are not recorded; its memory's growth is. It may "
        "have none, or one that is inlined or has no name. Name it with `--allocator malloc=NAME,free=NAME`, "
        f"or keep the module's names. {advice}"
    )


@_kind("allocator-unmatched")
def allocator_unmatched(*, module: str, allocator: str) -> str:
    return (
        f"--allocator {allocator} names no function of {module}. Give a name as the profile shows it, or an "
        "export's. If the function was inlined, mark it `noinline`."
    )


@_kind("allocator-signature")
def allocator_signature(*, module: str, names: Sequence[str]) -> str:
    return (
        f"In {module}, the parameters or the result of {', '.join(names[:_LISTED_FUNCTIONS])} do not fit an "
        "allocator's, so those calls are not taken for allocations. `--allocator ROLE=NAME@N` skips N "
        "parameters that come before those of the C function."
    )


@_kind("allocator-no-free", live_unknown=True)
def allocator_no_free(*, module: str) -> str:
    return (
        f"No `free` was found in {module}: it is never called, inlined, or has no name. So its blocks "
        "count as allocated and never as live. Name it with `--allocator free=NAME`, or export it."
    )


@_kind("allocator-no-realloc")
def allocator_no_realloc(*, module: str) -> str:
    return (
        f"No `realloc` was found in {module}. If it is inlined or has no name, a block that is resized in "
        "place keeps its first size; and one from an unnamed `memalign` may stay live after it is freed. "
        "Name them with `--allocator realloc=NAME,memalign=NAME`, or build with names and without LTO."
    )


@_kind("allocator-bypassed", live_unknown=True)
def allocator_bypassed(*, module: str, advice: str) -> str:
    return (
        f"The code in {module} does not call the `malloc` or the `free` that was found, so the one that "
        "it uses may be inlined or have no name. Blocks may be missing, and none counts as live. Name it "
        f"with `--allocator malloc=NAME,free=NAME`, or keep the module's names. {advice}"
    )


@_kind("allocator-threads", live_unknown=True)
def allocator_threads(*, module: str) -> str:
    return (
        f"The memory of {module} is shared, so one thread may free what another allocated, unseen. "
        "Its blocks count as allocated and never as live. To find a leak, build it without threads."
    )


# Names


@_kind("symbols-malformed", about_symbols=True)
def symbols_malformed(*, module: str, error: str) -> str:
    """The same error can end a command, so it has its sentence already."""
    return error


@_kind(SYMBOLS_MISMATCH, about_symbols=True)
def symbols_mismatch(*, module: str, file: str, reason: str) -> str:
    return f"Refused {file} for {module}: {reason}. Use the file from the very build that made the module."


@_kind("symbols-missing", about_symbols=True)
def symbols_missing(*, module: str, url: str) -> str:
    return (
        f"{module} keeps its DWARF in {url}, which was not found. "
        "Put it beside the module, or pass it with --symbols, to get files and lines."
    )


@_kind("assemblies-missing", about_symbols=True)
def assemblies_missing(*, module: str, names: Sequence[str]) -> str:
    more = f" and {len(names) - _LISTED_FUNCTIONS} more" * (len(names) > _LISTED_FUNCTIONS)
    return (
        f"Some compiled methods in {module} have no name, and match no filter by name, because these "
        f"assemblies were not found as they were compiled: {', '.join(names[:_LISTED_FUNCTIONS])}{more}. "
        "Keep the published files of the same build beside the module."
    )


@_kind("symbols-unconfirmed", about_symbols=True)
def symbols_unconfirmed(*, module: str, file: str, evidence: Literal["count", "signatures"]) -> str:
    if evidence == "count":
        return (
            f"{file} fits {module} by its number of functions, and the module has no "
            "readable export to confirm it. Make sure that both come from one build."
        )
    return (
        f"The code in {file} is not byte for byte that of {module}, but their functions, "
        "signatures and exports all agree, so its names were used. Strip a copy of it with "
        "llvm-strip or wasm-strip for an exact match."
    )


@_kind("unnamed-functions")
def unnamed_functions(*, module: str, count: int, share: float, advice: str) -> str:
    functions = "1 function has" if count == 1 else f"{count:,} functions have"
    return (
        f"In {module}, {functions} no name ({share:.1%} of the time). {advice} "
        "If you have this build's symbols, `collector symbolize` adds them to this profile."
    )


# What was dropped, repaired or folded


@_kind("dropped-events")
def dropped_events(*, count: int) -> str:
    return (
        f"The timeline has a gap: {count:,} entries were dropped while the collector was behind or "
        "away. Call counts and times are whole. A higher --min-duration or a filter sends less."
    )


@_kind("merged-slices")
def merged_slices() -> str:
    return (
        "The collector was behind or away for so long that some stretches were added together. Totals "
        "are exact, but sections in those stretches are not. Narrow the recording with --include."
    )


@_kind("repaired-events")
def repaired_events(*, count: int) -> str:
    return (
        f"{count:,} calls were not seen both entering and leaving, as after a crash or on attaching "
        "in mid-call. The stack was repaired; calls made just then may be under the wrong caller."
    )


@_kind("too-deep")
def too_deep(*, count: int, max_depth: int) -> str:
    return (
        f"{count:,} calls were made more than {max_depth:,} frames deep. They are counted under "
        '"(folded call paths)", and their time under the deepest frame.'
    )


@_kind("folded-paths")
def folded_paths() -> str:
    return (
        'There were more call paths than the page keeps, so later ones are under "(folded call paths)". '
        "Calls and own time per function are exact; total times are too low. Narrow it with --include."
    )


@_kind("busy-at-boundary")
def busy_at_boundary() -> str:
    return (
        "A thread was too busy to report when a section began or ended, so its calls are divided between "
        "sections only to about 100 ms. For exact sections, wait inside each until the app has finished."
    )


# How a recording ended


def _listed(threads: Sequence[str], count: int | None = None) -> str:
    listed = threads[:_LISTED_THREADS]
    more = (count or len(threads)) - len(listed)
    return ", ".join(map(repr, listed)) + (f" and {more:,} more" if more else "")


@_kind("still-running")
def still_running(*, threads: Sequence[str]) -> str:
    return (
        f"The recording ended during the work of {_listed(threads)}. The calls that were reported until then "
        "are here, with the stack that was running. To have them all, record until that work is done."
    )


@_kind("terminated")
def terminated(*, threads: Sequence[str]) -> str:
    return (
        f"The app terminated {_listed(threads)} in the middle of its work. Its calls are here, but for those "
        "of about its last 100 ms."
    )


@_kind("cut-off")
def cut_off(*, threads: Sequence[str], end_us: int, has_stack: bool) -> str:
    running = ", and the stack that was running is kept" if has_stack else ""
    subject = f"Thread {_listed(threads)} was" if len(threads) == 1 else f"Threads {_listed(threads)} were"
    return (
        f"{subject} cut off by a crash, a hang, the page's end or a lost connection. "
        f"What was reported up to {format_duration(end_us)} is here{running}."
    )


@_kind("threads-refused")
def threads_refused(*, count: int, examples: Sequence[str], reason: str) -> str:
    return f"The calls of {_listed(examples, count)} are missing, because {reason}."


@_kind("refused")
def refused(*, thread: str, fault: str) -> str:
    return f"Thread {thread!r} was disconnected: {fault}."


@_kind(INCOMPLETE)
def incomplete(*, cause: Literal["run", "steps"], error: str) -> str:
    """`error` is the sentence of a failed run, or the type of what the steps raised."""
    if cause == "steps":
        return f"The recording is incomplete: the steps ended with {error}."
    return f"The recording is incomplete. {error}"[:_LONGEST_FAILURE]


# How far the times can be trusted


@_kind("clock-stalled")
def clock_stalled(*, total_us: int, longest_us: int) -> str:
    return (
        f"The machine was busy: the clock's thread waited {format_duration(total_us)} for a core, at most "
        f"{format_duration(longest_us)} at once. Counts are exact; for steadier times, close other work."
    )


@_kind("coarse-clock")
def coarse_clock(*, step_us: float) -> str:
    steps = f", which moves in steps of {format_duration(step_us)}" if step_us else ""
    return (
        f"The page had no shared memory, so each call read the browser's clock{steps}. For a cheaper "
        "clock, open the app through `collector serve APP` or `collector record`, with isolation on."
    )


@_kind("probe-cost")
def probe_cost(*, probes_us: int, own_us: int, app_us: int, passes: int) -> str:
    text = (
        f"Profiling added {format_duration(probes_us + own_us)} to the app's {format_duration(app_us)}: "
        f"{format_duration(probes_us)} in probes, and {format_duration(own_us)} in naming, sending and "
        "measuring. "
    )
    if passes > 1:
        return text + (
            "Times are from a second run with the tiny, hot functions muted, and are divided among those as "
            "in the first."
        )
    text += "Times are corrected for it; those marked ~ are mostly correction."
    if probes_us > app_us:
        text += " For surer times, use `collector record --passes 2`, or a narrower `--include`."
    return text


@_kind("uncorrected")
def uncorrected() -> str:
    return (
        "Times are not corrected: this profile holds no measurement of the probes' cost, so functions with "
        "many calls look slower than they are. Record it again for corrected times."
    )


@_kind("unmeasured-calls")
def unmeasured_calls(*, count: int) -> str:
    return (
        f"The cost of {count:,} calls' probes was not measured, so their times are not corrected. Let the "
        "page rest for a moment before the recording ends, with no tracer or debugger of the app's own on."
    )


@_kind("passes-differ")
def passes_differ(*, share: float, examples: Sequence[str]) -> str:
    return (
        f"The two passes did different work in {share:.0%} of the time, as in {', '.join(examples)}. Times "
        "there are estimates. Make the app do the same in each run, or record one pass."
    )


@_kind("second-pass-failed")
def second_pass_failed() -> str:
    return "The second pass failed, so the times are those of the first. Record again for surer times."
