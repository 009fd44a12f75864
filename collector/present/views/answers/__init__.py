"""Everything that the page can ask about a profile. web_ui/src/data/answers.ts has the shapes."""

from collections.abc import Callable

from collector.present.views.answers import (
    charts,
    frames,
    function,
    lines,
    overview,
    source,
    status,
    tables,
    trees,
)
from collector.present.views.question import Question
from collector.present.views.subject import Subject
from collector.present.views.wire import Answer

ANSWERS: dict[str, Callable[[Subject, Question], Answer]] = {
    "status": status.status,
    "functions": status.functions,
    "scope": status.scope,
    "tree": trees.tree,
    "flame": charts.flame,
    "timeline": charts.timeline,
    "overview": overview.overview,
    "causes": overview.causes,
    "startup": tables.startup,
    "sections": tables.sections,
    "frames": frames.frames,
    "frame": frames.frame,
    "modules": tables.modules,
    "components": tables.components,
    "aot": tables.aot,
    "verdict": tables.verdict,
    "neighbours": function.neighbours,
    "slowest": function.slowest,
    "findings": lines.findings,
    "lines": lines.lines,
    "source": source.source,
    "change": source.change,
}
