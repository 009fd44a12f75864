"""The UI and a profile in one file that opens from disk.

The page holds no tree logic, so the file carries the collector's answers to the usual questions,
the most useful first, until it is full. For any other question the page points to `collector view`.
"""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from collector.base.assets import asset_path
from collector.model.profile import Profile
from collector.present.exports.exporter import ExportOptions
from collector.present.views.answers import ANSWERS
from collector.present.views.answers.overview import slowest_sections
from collector.present.views.question import Question, Scope
from collector.present.views.selection import Subject
from collector.present.views.snapshot import Snapshot
from collector.present.views.wire import encode

# Answers before compression. The whole profile's views are always included, whatever their size.
_BUDGET_BYTES = 48_000_000
_SOURCE_BUDGET_BYTES = 6_000_000
_SECTION_NAMES = 20
_RESHAPINGS = (("fold",), ("collapse",), ("fold", "collapse"), ("collapse", "fold"))


def write(profile: Profile, _options: ExportOptions) -> Iterator[bytes]:
    page = asset_path("ui/index.html").read_text("utf-8")
    # In a script element these two would end it, or begin a comment that hides its end.
    script = re.sub(r"<(?=/script|!--)", r"\\x3c", asset_path("ui/app.js").read_text("utf-8"), flags=re.I)
    style = asset_path("ui/app.css").read_text("utf-8")
    policy = (
        f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    head, body = re.sub(r'\s*<(script|link rel="stylesheet").*', "", page).split("</head>")
    yield (
        f'{head}<meta http-equiv="Content-Security-Policy" content="{policy}" /><style>{style}</style></head>'
        f'{body.partition("</body>")[0]}<script type="application/json" id="exported-profile">{{"answers":['
    ).encode()

    places: dict[bytes, int] = {}
    questions = []
    for name, question, answer in _answers(profile):
        digest = hashlib.sha256(answer).digest()
        if digest not in places:
            yield b'%s"%s"' % (b"," if places else b"", base64.b64encode(gzip.compress(answer, 3, mtime=0)))
            places[digest] = len(places)
        questions.append([name, {**asdict(question.scope), "subject": question.subject}, places[digest]])
    yield (
        f'],"id":{_inert_json(profile.info.id)},"questions":{_inert_json(questions)}}}</script>'
        f'<script type="module">{script}</script></body></html>\n'
    ).encode()


def _answers(profile: Profile) -> Iterator[tuple[str, Question, bytes]]:
    subject = Subject(Snapshot(profile))
    size = 0

    def answer(name: str, question: Question) -> tuple[str, Question, bytes]:
        nonlocal size
        encoded = encode(ANSWERS[name](subject, question))
        size += len(encoded)
        return name, question, encoded

    for name in ("status", "functions", "startup", "timeline"):
        yield answer(name, Question())
    for scope in _scopes(profile):
        for view in ("top-down", "bottom-up", "flat"):
            yield answer("tree", Question(scope, view))
        for name in ("overview", "flame", "neighbours", *(() if scope.steps else ("slowest",))):
            yield answer(name, Question(scope))
        if size > _BUDGET_BYTES:
            break
    size = 0
    hottest_first = np.argsort(-subject.select(Scope()).totals.self_us, kind="stable").tolist()
    for key in dict.fromkeys(profile.functions[function].source for function in hottest_first):
        if key and size < _SOURCE_BUDGET_BYTES:
            yield answer("source", Question(subject=key))


def _scopes(profile: Profile) -> Iterator[Scope]:
    ranges = [(section.start_us, section.end_us) for section in slowest_sections(profile)]
    yield Scope()
    yield from (Scope(within) for within in ranges)
    yield from (Scope(steps=steps) for steps in _RESHAPINGS)
    if profile.overhead:
        yield Scope(raw=True)
    names = list(dict.fromkeys(section.name for section in profile.sections))
    yield from (Scope(section=name) for name in names[:_SECTION_NAMES])
    if len(profile.threads) > 1:
        yield from (Scope(thread=thread) for thread in range(len(profile.threads)))
    yield from (Scope(within, steps=steps) for within in ranges for steps in _RESHAPINGS[:2])


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _inert_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
