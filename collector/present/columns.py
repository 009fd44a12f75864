"""Aligned columns. Unlike rich's tables, they cost little per row and never cut a cell short."""

from collections.abc import Collection, Sequence

from rich.cells import cell_len

from collector.present.terminal import printable


def aligned_lines(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """A line per row. `right` holds the positions of the columns to align to the right."""
    return ["  ".join(cells).rstrip() for cells in aligned_cells(rows, right)]


def aligned_cells(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> list[tuple[str, ...]]:
    columns = []
    for place, column in enumerate(zip(*rows, strict=True)):
        cells = [printable(cell) for cell in column]
        widths = [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]
        widest = max(widths)
        gaps = (" " * (widest - width) for width in widths)
        columns.append(
            [gap + cell if place in right else cell + gap for cell, gap in zip(cells, gaps, strict=True)]
        )
    return list(zip(*columns, strict=True))
