"""Prints a report in the terminal."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from collector.model.profile import Profile
from collector.present.columns import aligned_cells
from collector.present.notices import all_notices
from collector.present.report.blocks import Block, Detail, Line, Note, Part, Styled, Table, text_of
from collector.present.report.request import Request
from collector.present.report.views import report_blocks
from collector.present.terminal import out, print_warning, printable

Run = tuple[str, str]


def print_hottest_paths(profile: Profile) -> None:
    """What `collector report` prints with no option."""
    print_report(Request.of(profile))


def print_report(request: Request) -> None:
    print_blocks(report_blocks(request))
    for notice in all_notices(request.profile):
        print_warning(notice.message)


def print_blocks(blocks: Iterable[Block]) -> None:
    for runs, style, wrap in _lines(blocks):
        _print(runs, style, wrap=wrap)


def plain_lines(blocks: Iterable[Block]) -> Iterator[str]:
    return ("".join(text for text, _ in runs) for runs, _, _ in _lines(blocks))


def _lines(blocks: Iterable[Block]) -> Iterator[tuple[list[Run], str, bool]]:
    """Each with its style, and whether it may wrap."""
    for block in blocks:
        if isinstance(block, Table):
            yield from ((runs, "", False) for runs in table_lines(block))
        elif isinstance(block, Note):
            yield [], "", True
            yield _runs(block), "dim", True
        elif isinstance(block, Line):
            yield [("  " * isinstance(block, Detail), ""), *_runs(block)], block.style, True
        else:
            yield [], "", True


def table_lines(table: Table) -> Iterator[list[Run]]:
    *headings, subject = table.headings
    texts = [headings, *([text_of(cell) for cell in figures] for figures, _ in table.rows)]
    first, *aligned = aligned_cells(texts, range(len(headings)))
    yield [("  ".join([*first, subject]), "dim")]
    for cells, (figures, line) in zip(aligned, table.rows, strict=True):
        styles = (_style(figure) or line.style for figure in figures)
        yield [*((f"{cell}  ", style) for cell, style in zip(cells, styles, strict=True)), *_runs(line)]


def _runs(line: Line) -> list[Run]:
    return [(printable(text_of(part)), _style(part) or line.style) for part in line.parts]


def _style(part: Part) -> str:
    return part.style if isinstance(part, Styled) else ""


def _print(runs: list[Run], style: str = "", *, wrap: bool = True) -> None:
    if out.is_terminal:
        out.print(
            Text.assemble(*runs, style=style), no_wrap=not wrap, overflow="fold" if wrap else "ellipsis"
        )
    else:
        print("".join(text for text, _ in runs))
