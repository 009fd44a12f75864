"""The first lines of a comparison: what changed, in calls and in time."""

from collections.abc import Callable

from collector.analysis.compare import Comparison
from collector.analysis.compare_verdict import Change, Changes, find_changes
from collector.base.units import format_duration

FUNCTIONS_NAMED = 5
INCOMPLETE = "No verdict: a profile is incomplete."
_UNKNOWN = "unknown"
_NOTABLE_DRIFT = 1.2


def verdict_lines(
    comparison: Comparison, quote: Callable[[str], str] = str, changes: Changes | None = None
) -> list[str]:
    """The verdict, and then its details. `quote` sets the app's names apart."""
    changes = changes or find_changes(comparison)
    total = changes.total
    named = [
        (quote(comparison.functions[number].marked_name), one) for number, one in changes.functions.items()
    ]
    time = _times(total) + (f", {_ratio(total)}" if total.is_real else ", within noise")
    is_sampled = bool(comparison.functions) and all(function.sampled for function in comparison.functions)
    calls = _UNKNOWN if is_sampled else _calls(total)
    if total.base_calls == total.new_calls and comparison.calls_changed:
        calls = f"{total.new_calls:,} in both, but by different paths"
    outcome = _outcome(changes, named) if comparison.is_complete else INCOMPLETE
    lines = [f"{outcome} Time: {time}. Calls: {calls}."]
    for number, (name, one) in zip(changes.functions, named[:FUNCTIONS_NAMED], strict=False):
        is_charged = changes.is_charged and not comparison.functions[number].library
        own = "with its library calls" if is_charged else "own time"
        calls = _UNKNOWN if comparison.functions[number].sampled else _calls(one)
        lines.append(f"{name}: {_times(one)} ({own}), {_ratio(one)}; calls: {calls}")
    if len(named) > FUNCTIONS_NAMED:
        lines.append(f"and {len(named) - FUNCTIONS_NAMED:,} more functions")
    if max(changes.drift, 1 / changes.drift) >= _NOTABLE_DRIFT:
        lines.append(
            f"Functions with unchanged calls typically took {changes.drift:.2f} times as long. That counts "
            "as the machine's noise, but may be real if you changed the runtime or its build."
        )
    return lines


def _outcome(changes: Changes, named: list[tuple[str, Change]]) -> str:
    total = changes.total
    if total.is_real:
        word = "Slower" if total.direction > 0 else "Faster"
        causes = [(name, one) for name, one in named if one.direction == total.direction]
    elif named:
        # A loss is worse to miss than a gain.
        losses = [(name, one) for name, one in named if one.direction > 0]
        word, causes = ("Slower in part", losses) if losses else ("Faster in part", named)
    else:
        return "No change in time beyond noise."
    if not causes:
        return f"{word}, with no one function to blame."
    name, one = causes[0]
    return f"{word}: {name} {'takes ' if one.base_us and one.new_us else 'is '}{_ratio(one)}."


def _times(change: Change) -> str:
    return f"{format_duration(change.base_us)} → {format_duration(change.new_us)}"


def _ratio(change: Change) -> str:
    before, after = change.base_us, change.new_us
    if not before:
        return "newly slow" if change.base_calls else "new"
    if not after:
        return "now too quick to time" if change.new_calls else "gone"
    if after < before:
        return f"{min(1 - after / before, 0.99):.0%} less time"
    return f"{after / before:,.{0 if after >= 10 * before else 1}f} times as long"


def _calls(change: Change) -> str:
    before, after = change.base_calls, change.new_calls
    if before == after:
        return f"{after:,}, unchanged"
    return f"{before:,} → {after:,}" + (f" ({after - before:+,})" if before else "")
