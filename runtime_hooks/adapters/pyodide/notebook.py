"""IPython's cells as sections, and `%%wasmscope`. Loaded as `_wasmscope_notebook`."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_MAGIC = "%%wasmscope"
_LONGEST_TITLE = 60

_host: "Callable[..., float]" = vars(sys.modules["_wasmscope"])["host"]


def install(keeps_source: str) -> None:
    shell = sys.modules["IPython"].get_ipython()
    run_nodes = shell.run_ast_nodes

    # IPython's own event for a cell's end is not raised for one that awaits.
    async def run_cell_nodes(*args: object, **kwargs: "Any") -> object:
        result = kwargs.get("result")
        source: str = result.info.raw_cell if result else ""
        is_magic = _has_magic(source.strip().splitlines())
        # The others are run by a magic, inside a cell.
        if not (result and (result.info.store_history or is_magic)):
            return await run_nodes(*args, **kwargs)
        name = f"In [{result.execution_count}]" + (_title(source) if keeps_source else "")
        section = _host("open", name)
        try:
            return await run_nodes(*args, **kwargs)
        finally:
            _host("close", section)
            if is_magic:
                _host("showCell", name)

    def wasmscope(_line: str, cell: str) -> None:
        """Run the cell, and show its hottest call paths and lines."""
        shell.run_cell(f"{_MAGIC}\n{cell}")

    shell.run_ast_nodes = run_cell_nodes
    shell.input_transformers_cleanup.append(_without_magic)
    shell.register_magic_function(wasmscope, "cell")


def show(text: str, url: str) -> None:
    escape = sys.modules["html"].escape
    link = (
        f'<a href="{escape(url)}" target="_blank" rel="noopener">Open this cell in wasmscope</a>'
        if url
        else ""
    )
    forms = {"text/plain": f"{text}\n{url}".rstrip(), "text/html": f"<pre>{escape(text)}</pre>{link}"}
    sys.modules["IPython"].display.display(forms, raw=True)


def _has_magic(lines: list[str]) -> bool:
    return bool(lines) and lines[0].split()[:1] == [_MAGIC]


def _without_magic(lines: list[str]) -> list[str]:
    """The cell then runs as any other: it may await, and its lines keep their numbers."""
    if not _has_magic(lines):
        return lines
    # Another cell magic must be on the first line.
    return lines[1:] if "".join(lines[1:2]).startswith("%%") else [f"# {lines[0]}", *lines[1:]]


def _title(source: str) -> str:
    lines = (line.strip() for line in source.splitlines())
    first = next((line for line in lines if line and not _has_magic([line])), "")
    return f": {first[:_LONGEST_TITLE]}{'…' * (len(first) > _LONGEST_TITLE)}" if first else ""
