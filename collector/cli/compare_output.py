"""Lays out a comparison as text, as Markdown for a pull request, or as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import click
import numpy as np

from collector.analysis.compare import largest_changes
from collector.analysis.compare_gate import Verdict
from collector.analysis.compare_verdict import Change
from collector.analysis.source_diff import DiffLine
from collector.analysis.totals import FunctionTotals
from collector.model.profile import ProfileInfo
from collector.model.tree import NO_PARENT, CallTree
from collector.present.columns import aligned_lines
from collector.present.report.comparison import FIGURE_COLUMNS, Report
from collector.present.report.markdown import code_span, fenced, table_row
from collector.present.terminal import printable

_DIFF_LINES = 30
_DIFF_COLOURS = {"+": "green", "-": "red"}


def text_lines(report: Report, views: Sequence[str], top: int) -> Iterator[str]:
    verdict, *details = report.summary(printable)
    yield click.style(verdict, bold=True)
    yield from (f"  {detail}" for detail in details)
    if gate := report.gate(printable):
        outcome, reasons = gate
        yield click.style(outcome, bold=True, fg="red" if reasons else "green")
        yield from (f"  {reason}" for reason in reasons)
    for function, diff in report.diffs:
        yield f"\n{click.style(printable(function.name), bold=True)} was edited:"
        yield from (click.style(printable(line), fg=_DIFF_COLOURS.get(line[0])) for line in _diff_lines(diff))
    yield ""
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


def markdown_lines(report: Report, views: Sequence[str], top: int) -> Iterator[str]:
    verdict, *details = report.summary(code_span)
    yield f"### {verdict}" + ("\n" if details else "")
    yield from (f"- {detail}" for detail in details)
    if gate := report.gate(code_span):
        outcome, reasons = gate
        yield f"\n**{outcome}**" + ("\n" if reasons else "")
        yield from (f"- {reason}" for reason in reasons)
    yield from (f"\n> **Warning:** {warning}" for warning in report.comparison.warnings)
    for function, diff in report.diffs:
        yield f"\n{code_span(function.name)} was edited:\n"
        yield from fenced(_diff_lines(diff), "diff")
    yield "\n" + " · ".join([*report.sides(code_span), report.headline(code_span)])
    for table in report.tables(views, top, code_span):
        heading, *rows = map(table_row, table.rows)
        yield f"\n{heading}\n|{'--:|' * len(FIGURE_COLUMNS)}:--|"
        yield from rows
        if table.left_out:
            yield f"\nAnd {table.left_out:,} more."


LAYOUTS = {"text": text_lines, "markdown": markdown_lines}


def _diff_lines(diff: Sequence[DiffLine]) -> Iterator[str]:
    for line in diff[:_DIFF_LINES]:
        yield f"{line.sign} {line.new_line or line.base_line or '':>4}  {line.text.expandtabs(4)}".rstrip()
    if len(diff) > _DIFF_LINES:
        yield f"… and {len(diff) - _DIFF_LINES:,} more lines"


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
        "occurrence": report.occurrence,
        "verdict": _verdict(report),
        "base": _side(report.base.info, comparison.base),
        "new": _side(report.new.info, comparison.new),
        "warnings": list(comparison.warnings),
        "gate": report.verdict and _gate(report.verdict, 1 if report.metric == "calls" else 1000),
        "functions": functions,
        "nodes": nodes,
    }


def _verdict(report: Report) -> dict[str, Any]:
    changes = report.changes

    def direction(change: Change) -> str:
        return "noise" if not change.is_real else "slower" if change.new_us > change.base_us else "faster"

    return {
        "text": report.summary(str)[0],
        "calls_changed": bool((report.comparison.base.calls != report.comparison.new.calls).any()),
        "time": direction(changes.total) if report.comparison.is_complete else None,
        "drift": changes.drift,
        "functions": [
            {"id": number, "time": direction(one), "base_ms": one.base_us / 1000, "new_ms": one.new_us / 1000}
            for number, one in changes.functions.items()
        ],
    }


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
