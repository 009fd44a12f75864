"""The columns that every table of functions, paths or modules has."""

from pathlib import PurePosixPath

from collector.analysis.doubt import ROUGH_OWN, ROUGH_TOTAL, is_rough, roughness
from collector.analysis.totals import FunctionTotals
from collector.base.units import format_duration
from collector.model.counters import CALLS
from collector.model.profile import INTERPRETED, Function
from collector.model.tree import CallTree
from collector.present.report.blocks import Line, Name, Note, Part, Styled, counted
from collector.present.report.request import Request

UNKNOWN_CALLS = "?"
_HEAT = ((0.5, "bold red"), (0.2, "yellow"), (0.05, "green"), (0, "dim"))


class Columns:
    """The figure that the rows are ranked by, its share, the other of own and total, and calls."""

    def __init__(self, request: Request, *, by_own: bool = False) -> None:
        self._metric = request.layout.metric
        self._has_calls = self._metric.counter != CALLS
        self._order = -1 if by_own else 1
        self._whole = max(int(request.weighed.self_us.sum()) + request.beside_tree_us, 1)

    def headings(self, subject: str) -> list[str]:
        first, second = (self._metric.total_heading, self._metric.own_heading)[:: self._order]
        return [first, "share", second, *["calls"] * self._has_calls, subject]

    def cells(self, total: int, own: int, calls: int, rough: int, *, sampled: bool = False) -> list[Part]:
        # A folded frame's weight holds the calls inside it, which are not calls of it.
        own = own if self._has_calls else calls
        first, second = ((total, rough & ROUGH_TOTAL), (own, rough & ROUGH_OWN))[:: self._order]
        share = first[0] / self._whole
        return [
            Styled(self._metric.format(*first), heat(share)),
            Styled(f"{share:.1%}", heat(share)),
            self._metric.format(*second) if self._has_calls or not sampled else UNKNOWN_CALLS,
            *[calls_text(calls, sampled)] * self._has_calls,
        ]

    def summary(self, amount: int, text: str) -> tuple[list[Part], Line]:
        cells: list[Part] = [self._metric.format(amount), f"{amount / self._whole:.1%}", ""]
        return cells + [""] * self._has_calls, Line(text, style="dim")


class FunctionRows:
    """Makes a table's row for a node of a tree, or for a function of its totals."""

    def __init__(self, columns: Columns, figures: CallTree | FunctionTotals) -> None:
        self._columns = columns
        self._figures = (
            figures.total_us,
            figures.self_us,
            figures.calls,
            roughness(figures),
            figures.resumes,
        )

    def row(self, place: int, function: Function, guides: str = "", *more: Part) -> tuple[list[Part], Line]:
        *figures, resumes = (int(column[place]) for column in self._figures)
        parts: list[Part] = [Styled(guides, "dim"), function_name(function)]
        if function.mode == INTERPRETED:
            parts.append(Styled(f"  {INTERPRETED}", "magenta"))
        if resumes:
            parts.append(Styled(f"  +{resumes:,} resumed", "cyan"))
        if function.file and not function.library:
            place_in_file = PurePosixPath(function.file).name + (f":{function.line}" if function.line else "")
            parts += ["  ", Name(place_in_file, "dim")]
        return self._columns.cells(*figures, sampled=function.sampled), Line(*parts, *more)


def calls_text(calls: int, sampled: bool) -> str:
    return UNKNOWN_CALLS if sampled else f"{calls:,}"


def heat(share: float) -> str:
    return next(style for floor, style in _HEAT if share >= floor)


def function_name(function: Function) -> Name:
    return Name(function.marked_name, "dim" if function.library else "bold")


def marked_time(corrected_us: int, raw_us: int) -> str:
    return "~" * bool(is_rough(corrected_us, raw_us)) + format_duration(corrected_us)


def left_out(count: int, noun: str) -> list[Note]:
    return [Note(f"Left out: {counted(count, f'smaller {noun}')}. `--top 0` shows all.")] if count > 0 else []
