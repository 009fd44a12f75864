"""The table of the lines of a function that changed most."""

from collections.abc import Callable, Sequence

from collector.analysis.compare_lines import LineChange, LineSide
from collector.analysis.metrics import Metric

_LINES_SHOWN = 3
# Of the largest change.
_LEAST_SHARE = 0.05


def line_change_rows(
    changes: Sequence[LineChange], metric: Metric, subject: str, quote: Callable[[str], str] | None
) -> list[tuple[str, ...]]:
    """The headings come first. With no `quote`, the lines' text is left out."""

    def amount(side: LineSide) -> str:
        return "≥ " * side.is_partial + metric.format(side.amount, side.is_rough) if side.line else ""

    def row(one: LineChange) -> tuple[str, ...]:
        change = "+-"[one.change < 0] + metric.format(abs(one.change), one.base.is_rough or one.new.is_rough)
        hits = " → ".join(dict.fromkeys(f"{side.hits:,}" for side in (one.base, one.new)))
        figures = ("partial", "") if one.is_partial else (change, "" if metric.is_memory else hits)
        text = f": {quote(one.text.expandtabs(1))}" if quote else ""
        return *figures, amount(one.base), amount(one.new), f"{one.new.line or f'was {one.base.line}'}{text}"

    shown = [one for one in changes if abs(one.change) > _LEAST_SHARE * abs(changes[0].change)]
    headings = (metric.title, "" if metric.is_memory else "Hits", "Base", "New", subject)
    return [headings, *map(row, shown[:_LINES_SHOWN])]
