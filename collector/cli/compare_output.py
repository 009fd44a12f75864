"""Lays out a comparison as text, as Markdown for a pull request, or as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import click
import numpy as np

from collector.analysis.compare import largest_changes
from collector.analysis.compare_gate import Verdict
from collector.analysis.compare_lines import LineSide
from collector.analysis.compare_memory import ByteChange
from collector.analysis.compare_verdict import Change
from collector.analysis.metrics import METRICS, TIME, Metric
from collector.analysis.source_diff import DiffLine
from collector.analysis.totals import FunctionTotals
from collector.model.counters import ALLOCATED_BYTES, LIVE_BYTES
from collector.model.profile import ProfileInfo
from collector.model.tree import NO_PARENT, CallTree
from collector.present.columns import aligned_lines
from collector.present.report.comparison import FIGURE_COLUMNS, Report, Table
from collector.present.report.markdown import code_span, fenced, plain_tildes, table_row
from collector.present.terminal import printable

_DIFF_LINES = 30
_DIFF_COLOURS = {"+": "green", "-": "red"}
_CHANGE_COLOURS = {"+": "red", "-": "green"}
_OF_MEMORY = (ALLOCATED_BYTES, LIVE_BYTES)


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
    for table in report.line_tables(printable):
        yield from _text_table(table)
    yield ""
    yield from report.sides(printable)
    yield click.style(report.headline(printable), bold=True)
    for table in report.tables(views, top, printable):
        yield from _text_table(table)


def _text_table(table: Table) -> Iterator[str]:
    heading, *lines = aligned_lines(table.rows, FIGURE_COLUMNS)
    yield f"\n{click.style(heading, bold=True)}"
    for line, row in zip(lines, table.rows[1:], strict=True):
        end = line.index(row[0]) + len(row[0])
        yield click.style(line[:end], fg=_CHANGE_COLOURS.get(row[0][0])) + line[end:]
    if table.left_out:
        yield f"and {table.left_out:,} more (--top 0 shows all)"


def markdown_lines(report: Report, views: Sequence[str], top: int) -> Iterator[str]:
    verdict, *details = map(plain_tildes, report.summary(code_span))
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
    for table in report.line_tables(code_span):
        yield from _markdown_table(table)
    yield "\n" + " · ".join([*report.sides(code_span), report.headline(code_span)])
    for table in report.tables(views, top, code_span):
        yield from _markdown_table(table)


def _markdown_table(table: Table) -> Iterator[str]:
    heading, *rows = (table_row([*map(plain_tildes, row[:-1]), row[-1]]) for row in table.rows)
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
                key: getattr(comparison.functions[number], key)
                for key in ("name", "runtime", "file", "line", "sampled")
            },
            "status": statuses[number],
            "base": base[number],
            "new": new[number],
        }
        for number in order
    ]
    tree = report.paths.new
    rows = zip(
        tree.parent.tolist(), tree.function.tolist(), _figures(report.paths.base), _figures(tree), strict=True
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
        "gate": report.verdict and _gate(report.verdict, _unit(METRICS[report.metric])),
        "functions": functions,
        "nodes": nodes,
        "lines": _lines(report),
    }


def _unit(metric: Metric) -> int:
    """JSON has times in milliseconds."""
    return 1000 if metric == TIME else 1


def _lines(report: Report) -> list[dict[str, Any]]:
    metric = report.line_metric

    def side(one: LineSide) -> dict[str, Any] | None:
        amount = {"ms": one.amount / 1000} if metric == TIME else {metric.counter: one.amount}
        return (
            {"line": one.line, "hits": one.hits, **amount, "complete": not one.is_partial}
            if one.line
            else None
        )

    return [
        {"function": number, "base": side(one.base), "new": side(one.new)}
        for number, changes in report.line_changes.items()
        for one in changes
    ]


def _verdict(report: Report) -> dict[str, Any]:
    changes = report.changes

    def direction(change: Change) -> str:
        return ("noise", "slower", "faster")[change.direction]

    return {
        "text": report.summary(str)[0],
        "calls_changed": report.comparison.calls_changed,
        "time": direction(changes.total) if report.comparison.is_complete else None,
        "memory": _memory_verdict(report),
        "drift": changes.drift,
        "functions": [
            {"id": number, "time": direction(one), "base_ms": one.base_us / 1000, "new_ms": one.new_us / 1000}
            for number, one in changes.functions.items()
        ],
    }


def _memory_verdict(report: Report) -> dict[str, Any] | None:
    if (changes := report.memory_changes) is None or not report.comparison.is_complete:
        return None

    def described(one: ByteChange) -> dict[str, Any]:
        change = ("noise", "more", "less")[one.direction]
        return {"change": change, "base": one.before, "new": one.after, "estimated": one.is_estimate}

    functions = [{"id": number, **described(one)} for number, one in changes.functions.items()]
    return {**described(changes.total), "functions": functions}


def _figures(counts: FunctionTotals | CallTree) -> list[dict[str, float]]:
    columns = {
        "calls": counts.calls.tolist(),
        "self_ms": (counts.self_us / 1000).tolist(),
        "total_ms": (counts.total_us / 1000).tolist(),
        **{name: counts.counts[name].tolist() for name in _OF_MEMORY if name in counts.counts},
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _side(info: ProfileInfo, tree: CallTree) -> dict[str, Any]:
    facts = {key: getattr(info, key) for key in ("id", "label", "url", "commit", "complete")}
    memory = {name: int(tree.counts[name].sum()) for name in _OF_MEMORY if name in tree.counts}
    return {**facts, "calls": int(tree.calls.sum()), "time_ms": int(tree.self_us.sum()) / 1000, **memory}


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
