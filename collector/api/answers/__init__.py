"""Everything that the page can ask about a profile. web_ui/src/data/answers.ts has the shapes."""

from collections.abc import Callable

from collector.api.answers import charts, function, overview, status, trees
from collector.api.question import Question
from collector.api.selection import Subject
from collector.api.wire import Answer

ANSWERS: dict[str, Callable[[Subject, Question], Answer]] = {
    "status": status.status,
    "functions": status.functions,
    "tree": trees.tree,
    "flame": charts.flame,
    "timeline": charts.timeline,
    "overview": overview.overview,
    "startup": overview.startup,
    "neighbours": function.neighbours,
    "slowest": function.slowest,
    "source": function.source,
}
