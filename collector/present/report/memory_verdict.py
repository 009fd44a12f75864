"""The first lines of a comparison by allocated or live bytes."""

from collections.abc import Callable

from collector.analysis.compare import Comparison
from collector.analysis.compare_memory import ByteChange, MemoryChanges
from collector.present.report.verdict import FUNCTIONS_NAMED, INCOMPLETE


def memory_verdict_lines(
    comparison: Comparison, changes: MemoryChanges, quote: Callable[[str], str] = str
) -> list[str]:
    """The verdict, and then its details. `quote` sets the app's names apart."""
    metric, total = changes.metric, changes.total
    functions = [(comparison.functions[number], one) for number, one in changes.functions.items()]

    def difference(one: ByteChange) -> str:
        amount = metric.format(abs(one.after - one.before), one.is_estimate)
        return f"{amount} {'more' if one.after > one.before else 'less'}"

    def movement(one: ByteChange) -> str:
        amounts = " → ".join(metric.format(amount, one.is_estimate) for amount in (one.before, one.after))
        return f"{amounts}, {difference(one) if one.is_real else 'within noise'}"

    # A loss is worse to miss than a gain.
    direction = total.direction or max((one.direction for _, one in functions), default=0)
    word = f"{'More' if direction > 0 else 'Fewer'} {metric.title.lower()}{' in part' * (not total.is_real)}"
    causes = [(function, one) for function, one in functions if one.direction == direction]
    if not comparison.is_complete:
        outcome = INCOMPLETE
    elif causes:
        outcome = f"{word}: {quote(causes[0][0].name)} has {difference(causes[0][1])}."
    elif direction:
        outcome = f"{word}, with no one function to blame."
    else:
        outcome = f"No change in {metric.title.lower()} beyond noise."
    lines = [f"{outcome} In all: {movement(total)}."]
    for function, one in functions[:FUNCTIONS_NAMED]:
        charged = " (with its library calls)" * (changes.is_charged and not function.library)
        lines.append(f"{quote(function.name)}: {movement(one)}{charged}")
    if len(functions) > FUNCTIONS_NAMED:
        lines.append(f"and {len(functions) - FUNCTIONS_NAMED:,} more functions")
    return lines
