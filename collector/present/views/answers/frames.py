"""The strip of frame times, and one frame against a usual one."""

from collector.analysis.doubt import is_rough
from collector.analysis.frames import AgainstUsual, Frames, frames_of
from collector.analysis.sections import run_number
from collector.errors import UsageError
from collector.present.report.frames import FRAMES_EXPLAINED, frame_figures, slow_frame_figures
from collector.present.views.question import Question, Scope
from collector.present.views.subject import Subject
from collector.present.views.wire import Answer

_BARS = 600
_PATHS = 60


def frames_in(subject: Subject) -> Frames | None:
    return subject.remember("frames", Scope(), lambda: frames_of(subject.snapshot.profile))


def frames(subject: Subject, _question: Question) -> Answer:
    found = _required(subject)
    strip = found.strip(_BARS)
    return {
        **frame_figures(found),
        "strip": {"occurrence": strip, "duration_us": found.durations_us[strip - 1]},
        "slowest": [_described(found.against_usual(n)) for n in found.over_budget[:FRAMES_EXPLAINED]],
    }


def frame(subject: Subject, question: Question) -> Answer:
    found = _required(subject)
    one = found.against_usual(run_number(found.runs, question.scope.occurrence or "slowest"))
    rows = [
        {
            "function": one.tree.function[node],
            "depth": one.tree.depth[node],
            **{
                side: {
                    "calls": tree.calls[node],
                    "total_us": tree.total_us[node],
                    "is_rough": is_rough(tree.total_us[node], tree.raw.total_us[node]),
                }
                for side, tree in (("picked", one.tree), ("usual", one.usual))
            },
        }
        for node in one.paths(_PATHS).tolist()
    ]
    return {**_described(one), "usual_us": one.usual_us, "rows": rows, "left_out": len(one.tree) - len(rows)}


def _required(subject: Subject) -> Frames:
    if found := frames_in(subject):
        return found
    raise UsageError("This profile has no frames. Each requestAnimationFrame makes one.")


def _described(one: AgainstUsual) -> Answer:
    return {**slow_frame_figures(one), "cause": one.tree.function[one.cause].tolist()}
