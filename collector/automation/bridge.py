"""The Python API for the npm package's Playwright fixture: a line of JSON for each question and answer."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from typing import Any

from collector.analysis.sections import Occurrence
from collector.automation.results import BudgetExceeded, Results
from collector.automation.session import Session
from collector.automation.settings import Settings
from collector.browser.sampling import DEVTOOLS_SAMPLER
from collector.capture.ingest.wire import WireError
from collector.capture.samples.batch import Delivery
from collector.errors import CollectorError, UsageError
from collector.server.embedded import ANSWER_WAIT_SECONDS

# As in npm/bridge.js.
VERSION = 1
_LIMITS = ("calls", "total_ms", "self_ms", "allocated_bytes", "live_bytes")


def answer_all(lines: Iterable[str]) -> Iterator[str]:
    bridge = _Bridge()
    try:
        for line in lines:
            question = json.loads(line)
            try:
                reply = {"result": getattr(bridge, question["name"])(**question["args"])}
            except (CollectorError, BudgetExceeded) as error:
                reply = {"error": str(error), "kind": type(error).__name__}
            yield json.dumps(reply, default=_for_javascript)
    finally:
        bridge.abandon()


class _Bridge:
    """Holds one recording at a time."""

    def __init__(self) -> None:
        self._open: Session | None = None
        self._results: list[Results] = []

    def open(self, settings: Settings) -> dict[str, object]:
        self.abandon()
        self._results = []
        self._open = Session(settings)
        return {"shim": self._open.embedded.shim(**DEVTOOLS_SAMPLER), "js": self._open.options.js}

    def samples(self, event: object) -> None:
        with suppress(WireError):  # The app may call `console.profile` too.
            delivery = Delivery.read(event)
            # A closing page's last samples can come after the next test has begun.
            if self._open and delivery.hello.recording == self._open.embedded.key:
                self._open.embedded.live.add_samples(delivery)

    def boundary(self) -> int:
        return self._session.embedded.live.boundary(ANSWER_WAIT_SECONDS)

    def end_section(self, name: str, start_us: int) -> None:
        self._session.embedded.live.add_section(name, start_us, self.boundary())

    def results(self, section: str | None = None, occurrence: Occurrence | None = None) -> int:
        self._results.append(self._session.results(section, occurrence))
        return len(self._results) - 1

    def query(self, number: int, question: str, **arguments: Any) -> object:
        return _QUERIES[question](self._results[number], **arguments)

    def close(self) -> str | None:
        session, self._open = self._session, None
        session.close(None)
        return str(session.path.resolve()) if session.path else None

    def abandon(self) -> None:
        """Keeps what a test had recorded when its runner gave up on it."""
        if self._open:
            session, self._open = self._open, None
            session.close(InterruptedError())

    @property
    def _session(self) -> Session:
        if not self._open:
            raise UsageError("The test's recording has ended. Await each section and each budget.")
        return self._open


def _assert_budget(results: Results, name: str, **limits: Any) -> None:
    """No compiler checks a JavaScript test, and a limit that is misspelt or NaN must not pass."""
    is_valid = all(key in _LIMITS and type(limit) in (int, float) for key, limit in limits.items())
    if not (limits and is_valid):
        raise UsageError(
            f"A budget needs a number for one or more of {', '.join(map(_camel_case, _LIMITS))}."
        )
    results.assert_budget(name, **limits)


def _summary(results: Results) -> dict[str, object]:
    return {name: getattr(results, name) for name in ("calls", "sections", "warnings", "complete")}


_QUERIES: dict[str, Callable[..., object]] = {
    "assert_budget": _assert_budget,
    "function": Results.function,
    "callers": Results.callers,
    "top": Results.top,
    "has": Results.__contains__,
    "summary": _summary,
}


def _for_javascript(value: object) -> dict[str, object]:
    assert is_dataclass(value) and not isinstance(value, type)
    return {_camel_case(name): field for name, field in asdict(value).items()}


def _camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)
