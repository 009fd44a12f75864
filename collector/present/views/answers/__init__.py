"""Everything that the page can ask about a profile. web_ui/src/data/answers.ts has the shapes."""

from collections.abc import Callable

from collector.present.views.answers import charts, function, overview, status, trees
from collector.present.views.question import Question
from collector.present.views.selection import Subject
from collector.present.views.wire import Answer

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
