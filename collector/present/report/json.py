"""`report --format json`: flat lists, so that a deep tree is no problem for any reader."""

from typing import Any

import numpy as np

from collector.analysis.lines import Places
from collector.analysis.metrics import TIME
from collector.analysis.totals import FunctionTotals, function_totals
from collector.model.counters import ALLOCATED_BYTES, ALLOCATIONS, COUNTERS, LIVE_BYTES, RAW_SELF_US
from collector.model.profile import COMPILED, DOTNET, Profile
from collector.model.tree import NO_PARENT, CallTree, Ints
from collector.present.notices import all_notices
from collector.symbols.coverage import name_coverage

_OF_MEMORY = (ALLOCATIONS, ALLOCATED_BYTES, LIVE_BYTES)


def report_data(profile: Profile, tree: CallTree, view: CallTree, *, threads: bool = True) -> dict[str, Any]:
    """Functions are totalled over `tree`; the nodes are those of `view`."""
    info = profile.info
    totals = function_totals(tree, len(profile.functions))
    listed = np.unique(tree.function)
    places = (view.parent, np.searchsorted(listed, view.function), view.thread)
    rows = zip(*(column.tolist() for column in places), _figures(view), strict=True)
    function_figures = _figures(totals, listed)
    return {
        "profile": {
            "id": info.id,
            "url": info.url,
            "label": info.label,
            "duration_ms": info.duration_us / 1000,
            "complete": info.complete,
            "clock": info.clock,
            "probe_ms": profile.overhead.total_us / 1000 if profile.overhead else None,
            "dropped_events": info.dropped_events,
            "repaired_events": info.repaired_events,
            "named_share": name_coverage(profile).named_share,
            "muted": [function["name"] for function in info.options.get("muted", ())],
            "warnings": [notice.message for notice in all_notices(profile)],
        },
        "functions": [
            {
                "id": number,
                "name": (function := profile.functions[stored]).name,
                "runtime": function.runtime,
                "module": function.module,
                "file": function.file,
                "line": function.line,
                "index": function.index,
                "compiled": function.mode == COMPILED if function.runtime == DOTNET else None,
                "sampled": function.sampled,
                **figures,
            }
            for number, (stored, figures) in enumerate(zip(listed.tolist(), function_figures, strict=True))
        ],
        "nodes": [
            {
                "id": node,
                "parent": None if parent == NO_PARENT else parent,
                "function": function_id,
                "thread": profile.threads[thread].name if threads else None,
                **figures,
            }
            for node, (parent, function_id, thread, figures) in enumerate(rows)
        ],
        "sections": [
            {"name": event.name, "start_ms": event.start_us / 1000, "duration_ms": event.duration_us / 1000}
            for event in profile.sections
        ],
    }


def lines_data(places: Places, tree: CallTree) -> list[dict[str, Any]]:
    """Functions have the ids that `report_data` gives those of `tree`."""
    totals = places.figures(TIME).totals
    rows = np.flatnonzero(places.is_line & (places.is_timed | totals.counts.any()))
    times = zip(totals.total_us[rows].tolist(), places.is_timed[rows].tolist(), strict=True)
    columns = {
        "function": np.searchsorted(np.unique(tree.function), places.function[rows]).tolist(),
        "line": places.line[rows].tolist(),
        "hits": places.hits[rows].tolist(),
        "ms": [time / 1000 if is_timed else None for time, is_timed in times],
        "complete": places.is_complete[rows].tolist(),
        **{name: totals.counts[name][rows].tolist() for name in _OF_MEMORY if name in totals.counts},
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def in_milliseconds(record: dict[str, Any]) -> dict[str, Any]:
    """Each `_us` field becomes an `_ms` one."""
    return dict(
        (f"{key.removesuffix('_us')}_ms", value / 1000) if key.endswith("_us") else (key, value)
        for key, value in record.items()
    )


def _figures(shown: CallTree | FunctionTotals, rows: Ints | slice = slice(None)) -> list[dict[str, float]]:
    raw = shown.raw
    counts = shown.counts.replaced(**{RAW_SELF_US: raw.self_us}).take(rows)
    columns = {COUNTERS[name].json_key: COUNTERS[name].json_values(column) for name, column in counts.items()}
    columns["total_ms"] = (shown.total_us[rows] / 1000).tolist()
    columns["raw_total_ms"] = (raw.total_us[rows] / 1000).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
