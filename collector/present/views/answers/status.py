"""What every view needs: the state of the profile, the table of its functions, and what a scope does."""

from dataclasses import asdict

import numpy as np

from collector.analysis.components import has_components
from collector.analysis.execution_modes import has_compiled_methods
from collector.analysis.sections import runs_by_name
from collector.analysis.startup import has_startup
from collector.present.missing_source import why_no_source
from collector.present.views.answers.overview import described_run, slowest_sections
from collector.present.views.legend import legend
from collector.present.views.question import Question
from collector.present.views.subject import Subject
from collector.present.views.wire import Answer

_SECTIONS_LISTED = 200


def status(subject: Subject, _question: Question) -> Answer:
    profile = subject.snapshot.profile
    threads = [
        {
            "name": thread.name,
            "stack": [
                {"function": profile.tree.function[node], "running_us": thread.end_us - start_us}
                for node, start_us in thread.stack
            ],
        }
        for thread in profile.threads
    ]
    names = tuple(function.name for function in profile.functions)
    version = subject.snapshot.version + (subject.base.version if subject.base else "")
    return {
        "version": version,
        # A comparison numbers its functions anew whenever either profile changes.
        "functions_version": version if subject.base else f"{hash(names):x}",
        "base": subject.base and asdict(subject.base.profile.info),
        "info": asdict(profile.info),
        "legend": legend(*subject.profiles),
        "probe_us": profile.overhead and profile.overhead.total_us,
        "node_count": len(profile.tree),
        "threads": threads,
        "slowest": next((described_run(*run) for run in slowest_sections(profile)), None),
        "has_startup": has_startup(profile.events),
        "has_compiled_methods": has_compiled_methods(profile.functions),
        "has_components": has_components(profile.functions),
        "sections": [
            {
                "name": name,
                "count": len(runs),
                "ranges": [(run.start_us, run.end_us) for run in runs[:_SECTIONS_LISTED]],
            }
            for name, runs in list(runs_by_name(profile).items())[:_SECTIONS_LISTED]
        ],
    }


def functions(subject: Subject, question: Question) -> Answer:
    profile = subject.snapshot.profile
    table = subject.comparison(question.scope).functions if subject.base else profile.functions
    return {
        "name": [function.name for function in table],
        "namespace": _interned(subject.namespaces(question.scope)),
        "runtime": _interned([function.runtime for function in table]),
        "module": _interned([function.module for function in table]),
        "file": _interned([function.file or "" for function in table]),
        "mode": _interned([function.mode for function in table]),
        "name_source": _interned([function.name_source for function in table]),
        "source": _interned([function.source or "" for function in table]),
        "no_source": _interned([why_no_source(profile, function) for function in table]),
        "line": np.array([function.line or 0 for function in table]),
        "index": np.array([-1 if function.index is None else function.index for function in table]),
        "library": np.array([function.library for function in table]),
        "sampled": np.array([function.sampled for function in table]),
    }


def scope(subject: Subject, question: Question) -> Answer:
    """What the page says above every view of this scope."""
    chosen = question.scope
    selection = subject.select(chosen)
    runs = subject.ranges(chosen)
    return {
        "is_folded": subject.folds(chosen),
        "folds_by_default": selection.folds_by_default,
        "has_libraries": selection.library.any(),
        "notes": selection.notes,
        "warnings": selection.warnings,
        "unmatched": selection.unmatched,
        "span": (runs[0][0], max(end for _, end in runs)) if runs else None,
    }


def _interned(texts: list[str]) -> Answer:
    places: dict[str, int] = {}
    ids = np.array([places.setdefault(text, len(places)) for text in texts])
    return {"texts": list(places), "ids": ids}
