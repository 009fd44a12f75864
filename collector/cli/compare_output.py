"""Lays out a comparison as text, as Markdown for a pull request, or as JSON."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

import click
import numpy as np

from collector.analysis.compare import largest_changes
from collector.analysis.compare_gate import Verdict
from collector.analysis.totals import FunctionTotals
from collector.cli.columns import aligned_lines
from collector.model.profile import ProfileInfo
from collector.model.tree import NO_PARENT, CallTree
from collector.present.report.comparison import FIGURE_COLUMNS, Report
from collector.present.terminal import printable

# A comment on GitHub holds 65,536 characters, and one C++ name can take thousands.
_MARKDOWN_NAME_LENGTH = 200


def text_lines(report: Report, views: Sequence[str], top: int) -> Iterator[str]:
    yield from report.sides(printable)
    yield click.style(report.headline(printable), bold=True)
    for table in report.tables(views, top, printable):
        heading, *lines = aligned_lines(table.rows, FIGURE_COLUMNS)
        yield f"\n{click.style(heading, bold=True)}"
        for line, row in zip(lines, table.rows[1:], strict=True):
            end = line.index(row[0]) + len(row[0])
            yield click.style(line[:end], fg="red" if row[0].startswith("+") else "green") + line[end:]
        if table.left_out:
            yield f"and {table.left_out:,} more (--top 0 shows all)"
    if gate := report.gate(printable):
        outcome, reasons = gate
        yield f"\n{click.style(outcome, bold=True, fg='red' if reasons else 'green')}"
        yield from (f"  {reason}" for reason in reasons)


def markdown_lines(report: Report, views: Sequence[str], top: int) -> Iterator[str]:
    yield f"### {report.headline(_code)}\n"
    yield " · ".join(report.sides(_code))
    if gate := report.gate(_code):
        outcome, reasons = gate
        yield f"\n**{outcome}**" + ("\n" if reasons else "")
        yield from (f"- {reason}" for reason in reasons)
    yield from (f"\n> **Warning:** {warning}" for warning in report.comparison.warnings)
    for table in report.tables(views, top, _code):
        heading, *rows = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in table.rows)
        yield f"\n| {heading} |\n|{'--:|' * len(FIGURE_COLUMNS)}:--|"
        yield from (f"| {row} |" for row in rows)
        if table.left_out:
            yield f"\nAnd {table.left_out:,} more."


def json_document(report: Report) -> dict[str, Any]:
    """Flat lists, as in `collector report`. Functions come largest change first, and nodes parents first."""
    comparison = report.comparison
    before, after = comparison.by_function(report.metric)
    order = np.concatenate([largest_changes(before, after), np.flatnonzero(before == after)]).tolist()
    base, new = _figures(comparison.base_totals), _figures(comparison.new_totals)
    statuses = np.select([comparison.added, comparison.removed], ["added", "removed"], "both").tolist()
    functions = [
        {
            "id": number,
            **{
                key: getattr(comparison.functions[number], key) for key in ("name", "runtime", "file", "line")
            },
            "status": statuses[number],
            "base": base[number],
            "new": new[number],
        }
        for number in order
    ]
    tree = comparison.new
    rows = zip(
        tree.parent.tolist(), tree.function.tolist(), _figures(comparison.base), _figures(tree), strict=True
    )
    nodes = [
        {
            "id": node,
            "parent": None if parent == NO_PARENT else parent,
            "function": function,
            "base": old,
            "new": now,
        }
        for node, (parent, function, old, now) in enumerate(rows)
    ]
    return {
        "metric": report.metric,
        "section": report.section,
        "base": _side(report.base, comparison.base),
        "new": _side(report.new, comparison.new),
        "warnings": list(comparison.warnings),
        "gate": report.verdict and _gate(report.verdict, 1 if report.metric == "calls" else 1000),
        "functions": functions,
        "nodes": nodes,
    }


def _code(text: str) -> str:
    """A code span, inside which markup, links and @mentions are plain text."""
    text = printable(text if len(text) <= _MARKDOWN_NAME_LENGTH else f"{text[:_MARKDOWN_NAME_LENGTH]}…")
    # Some renderers take a backslash before the bar's own escape as escaping that escape.
    text = text.replace("\\|", "\\\u200b|")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def _figures(counts: FunctionTotals | CallTree) -> list[dict[str, float]]:
    columns = (counts.calls.tolist(), (counts.self_us / 1000).tolist(), (counts.total_us / 1000).tolist())
    return [
        {"calls": calls, "self_ms": own, "total_ms": total}
        for calls, own, total in zip(*columns, strict=True)
    ]


def _side(info: ProfileInfo, tree: CallTree) -> dict[str, Any]:
    facts = {key: getattr(info, key) for key in ("id", "label", "url", "commit", "complete")}
    return {**facts, "calls": int(tree.calls.sum()), "time_ms": int(tree.self_us.sum()) / 1000}


def _gate(verdict: Verdict, unit: int) -> dict[str, Any]:
    def amount(value: int) -> float:
        return value if unit == 1 else value / unit

    return {
        "passed": verdict.passed,
        "limit_percent": float(verdict.limit * 100),
        "min_change": amount(verdict.min_change),
        "objection": verdict.objection,
        "breaches": [
            {
                "kind": breach.kind,
                "name": breach.name,
                "base": amount(breach.before),
                "new": amount(breach.after),
            }
            for breach in verdict.breaches
        ],
    }
