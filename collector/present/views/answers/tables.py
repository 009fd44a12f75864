"""The views that are tables: the start, sections, modules and components, and a comparison's verdict."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import chain, islice, repeat

from collector.analysis.compare_memory import find_memory_changes
from collector.analysis.compare_verdict import find_changes
from collector.analysis.components import component_totals
from collector.analysis.doubt import is_rough
from collector.analysis.execution_modes import (
    DIRECTIONS,
    Crossing,
    Fallback,
    ModeTotals,
    crossings,
    fallbacks,
    mode_totals,
)
from collector.analysis.modules import module_totals
from collector.analysis.sections import section_runs
from collector.analysis.startup import startup_of
from collector.present.report.memory_verdict import memory_verdict_lines
from collector.present.report.startup import phase_title
from collector.present.report.verdict import FUNCTIONS_NAMED, verdict_lines
from collector.present.views.question import Question, Scope
from collector.present.views.selection import Selection
from collector.present.views.subject import Subject
from collector.present.views.wire import Answer
from collector.runtimes.registry import package_of


def startup(subject: Subject, _question: Question) -> Answer:
    def describe() -> Answer:
        if (found := startup_of(subject.snapshot.profile)) is None:
            return {"startup": None}
        phases = [
            {"name": name, "title": phase_title(name), "us": time} for name, time in found.phases_us.items()
        ]
        packages = [{"name": name, "us": time} for name, time in found.packages]
        worked_out = {"duration_us": found.duration_us, "phases": phases, "packages": packages}
        return {"startup": asdict(found) | worked_out}

    return subject.remember("startup", Scope(), describe)


def sections(subject: Subject, _question: Question) -> Answer:
    return {"rows": [vars(runs) for runs in section_runs(subject.snapshot.profile)]}


def modules(subject: Subject, question: Question) -> Answer:
    selection = subject.select(question.scope)
    rows = [
        {
            **vars(module),
            "is_own_rough": is_rough(module.self_us, module.raw_self_us),
            "is_total_rough": is_rough(module.total_us, module.raw_total_us),
        }
        for module in module_totals(selection.tree, selection.functions, package_of)
    ]
    return _table(rows, selection)


def components(subject: Subject, question: Question) -> Answer:
    selection = subject.select(question.scope)
    rows = [
        {
            **vars(component),
            "is_render_rough": is_rough(component.render_us, component.raw_render_us),
            "is_total_rough": is_rough(component.total_us, component.raw_total_us),
        }
        for component in component_totals(selection.tree, selection.functions)
    ]
    return _table(rows, selection)


def aot(subject: Subject, question: Question) -> Answer:
    selection = subject.select(question.scope)
    tree, functions = selection.tree, selection.functions

    def own(row: ModeTotals | Fallback | Crossing, **more: object) -> Answer:
        return {
            "calls": row.calls,
            "self_us": row.self_us,
            "is_rough": is_rough(row.self_us, row.raw_self_us),
            **more,
        }

    crossed = crossings(tree, functions)
    return {
        "modes": [own(row, name=row.name) for row in mode_totals(tree, functions)],
        "fallbacks": [own(row, function=row.function) for row in fallbacks(tree, functions)],
        "transitions": [
            {
                "direction": way,
                "callers": [own(row, function=row.caller) for row in crossed if row.direction == way],
            }
            for way in DIRECTIONS
        ],
        "whole_us": tree.self_us.sum(),
        "is_lower_bound": selection.is_lower_bound,
    }


def _table(rows: Sequence[Answer], of: Selection) -> Answer:
    return {"rows": rows, "whole_us": of.whole_us, "is_lower_bound": of.is_lower_bound}


def verdict(subject: Subject, question: Question) -> Answer:
    comparison = subject.comparison(question.scope)
    if question.scope.measure:
        # It says so if a profile lacks the metric.
        metric = subject.select(question.scope).metric
        of_memory = find_memory_changes(comparison, metric)
        headline, *details = memory_verdict_lines(comparison, of_memory)
        changed, direction = list(of_memory.functions), of_memory.total.direction
    else:
        changes = find_changes(comparison)
        headline, *details = verdict_lines(comparison, changes=changes)
        changed, direction = list(changes.functions), changes.total.direction
    named = chain(islice(changed, FUNCTIONS_NAMED), repeat(None))
    return {
        "headline": headline,
        # More or less, beyond noise.
        "direction": direction,
        "details": [{"text": text, "function": one} for text, one in zip(details, named, strict=False)],
    }
