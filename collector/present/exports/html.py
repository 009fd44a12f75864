"""The UI and a profile, or a comparison, in one file that opens from disk."""

import base64
import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import asdict

from collector.analysis.metrics import METRICS
from collector.base.assets import asset_path
from collector.errors import UsageError
from collector.model.profile import Profile
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.options import NO_SOURCE, OCCURRENCE, RANGE, THREAD
from collector.present.exports.picked import picked_ranges
from collector.present.views.offline import answers
from collector.present.views.question import Scope
from collector.present.views.snapshot import Snapshot
from collector.present.views.subject import Subject


def write(profile: Profile, options: ExportOptions) -> Iterator[bytes]:
    picked_ranges(profile, options)
    yield from _page(Subject(Snapshot(profile)), options)


def write_comparison(base: Profile, new: Profile, options: ExportOptions) -> Iterator[bytes]:
    """A request that cannot be met raises here, before the first piece."""
    if options[RANGE] is not None or options[THREAD] is not None:
        raise UsageError("Two profiles share no range or thread. Compare a section, or all of them.")
    subject = Subject(Snapshot(new), Snapshot(base))
    subject.comparison(_start(options))
    return _page(subject, options)


def _start(options: ExportOptions) -> Scope:
    return Scope(options[RANGE], options.section, options[THREAD], occurrence=options[OCCURRENCE])


def _page(subject: Subject, options: ExportOptions) -> Iterator[bytes]:
    start = _start(options)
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
    for name, question, answer in answers(subject, start, with_source=not options[NO_SOURCE]):
        digest = hashlib.sha256(answer).digest()
        if digest not in places:
            yield b'%s"%s"' % (b"," if places else b"", base64.b64encode(gzip.compress(answer, 3, mtime=0)))
            places[digest] = len(places)
        questions.append([name, {**asdict(question.scope), "subject": question.subject}, places[digest]])
    opening = {name: getattr(start, name) for name in ("range", "section", "occurrence", "thread")}
    opening["base"] = subject.base and subject.base.profile.info.id
    measure = options.metric if METRICS[options.metric].is_memory else None
    yield (
        f'],"id":{_inert_json(subject.snapshot.profile.info.id)},"start":{_inert_json(opening)},'
        f'"measure":{_inert_json(measure)},"questions":{_inert_json(questions)}}}</script>'
        f'<script type="module">{script}</script></body></html>\n'
    ).encode()


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _inert_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
