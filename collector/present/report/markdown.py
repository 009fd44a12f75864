"""Writes a report as Markdown, for a comment on a pull request. The app's text is always code."""

import re
from collections.abc import Iterable, Iterator

from collector.present.report.blocks import Block, Detail, Line, Name, Note, Part, Table, Title, text_of
from collector.present.report.text import table_lines
from collector.present.terminal import printable

# A comment on GitHub holds 65,536 characters, and one C++ name can take thousands.
_NAME_LENGTH = 200
_TREE_LINE_LENGTH = 300
_WARNING_LENGTH = 1000
_SPAN_OR_TILDE = re.compile(r"(`+)(?!`).*?(?<!`)\1(?!`)|~")


def markdown_lines(blocks: Iterable[Block], warnings: Iterable[str] = ()) -> Iterator[str]:
    in_list = False
    for block in blocks:
        if isinstance(block, Table):
            yield ""
            yield from _tree(block) if block.is_tree else _table(block)
        elif isinstance(block, Title):
            yield f"### {_inline(block.parts)}"
        elif isinstance(block, Detail):
            yield ("" if in_list else "\n") + f"- {_inline(block.parts)}"
        elif isinstance(block, Line):
            yield f"\n{'> ' * isinstance(block, Note)}{_inline(block.parts)}"
        in_list = isinstance(block, Detail)
    # A warning may quote the app.
    yield from (f"\n> **Warning:** {code_span(warning, _WARNING_LENGTH)}" for warning in warnings)


def code_span(text: str, length: int = _NAME_LENGTH) -> str:
    """Inside it, markup, links and @mentions are plain text."""
    text = printable(_shortened(text, length))
    # Some renderers take a backslash before the bar's own escape as escaping that escape.
    text = text.replace("\\|", "\\\u200b|")
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def plain_tildes(text: str) -> str:
    """GitHub strikes through what lies between two of the ~ of rough figures. Code stays as it is."""
    return _SPAN_OR_TILDE.sub(lambda match: r"\~" if match[0] == "~" else match[0], text)


def table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def fenced(lines: Iterable[str], language: str) -> list[str]:
    shown = [printable(_shortened(line, _TREE_LINE_LENGTH)) for line in lines]
    fence = _fence("\n".join(shown), 3)
    return [fence + language, *shown, fence]


def _table(table: Table) -> Iterator[str]:
    yield table_row(table.headings)
    yield f"|{'--:|' * (len(table.headings) - 1)}:--|"
    for figures, line in table.rows:
        yield table_row([*(_inline([figure]) for figure in figures), _inline(line.parts)])


def _tree(table: Table) -> list[str]:
    return fenced(("".join(text for text, _ in runs) for runs in table_lines(table)), "text")


def _inline(parts: Iterable[Part]) -> str:
    return "".join(
        code_span(part.text) if isinstance(part, Name) else plain_tildes(text_of(part)) for part in parts
    )


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]}…"


def _fence(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))
