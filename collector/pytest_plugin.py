"""The `wasmscope` fixture. Every pytest run loads this module, so it imports the rest only when used."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from collector.automation import Recording, Settings

_PROPERTY = "wasmscope profile"
_LONGEST_FILE_STEM = 150
_PROFILES_LISTED = 10


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("wasmscope").addoption(
        "--wasmscope-output",
        metavar="DIR",
        help="Save each test's profile in DIR, named after the test. By default they go into the store.",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "wasmscope(**options): recording options for the wasmscope fixture")
    config.pluginmanager.register(_Summary())


@pytest.fixture
def wasmscope(request: pytest.FixtureRequest) -> Iterator[Recording]:
    """Records every page of the context of the `page` fixture, and saves a profile for the test."""
    from collector.automation import record

    settings: Settings = {"label": request.node.nodeid}
    if folder := request.config.getoption("wasmscope_output"):
        settings["output"] = Path(
            request.config.invocation_params.dir, folder, _file_name(request.node.nodeid)
        )
    for marker in reversed(list(request.node.iter_markers("wasmscope"))):
        if marker.args:
            raise pytest.UsageError('The wasmscope marker takes keywords: write wasmscope(include="app").')
        settings.update(marker.kwargs)
    with record(request.getfixturevalue("page").context, **settings) as recording:
        yield recording
    if recording.path:
        # Properties reach the main process under xdist, and the JUnit report.
        request.node.user_properties.append((_PROPERTY, str(recording.path)))


class _Summary:
    def __init__(self) -> None:
        self._profiles: dict[str, str] = {}
        self._failed: set[str] = set()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._failed.add(report.nodeid)
        if path := dict(report.user_properties).get(_PROPERTY):
            self._profiles[report.nodeid] = str(path)

    @pytest.hookimpl(wrapper=True)
    def pytest_terminal_summary(
        self, terminalreporter: pytest.TerminalReporter
    ) -> Generator[None, None, None]:
        yield
        if not self._profiles:
            return
        terminalreporter.section("wasmscope profiles")
        tests = sorted(self._profiles, key=lambda test: (test not in self._failed, test))
        for test in tests[:_PROFILES_LISTED]:
            terminalreporter.line(f"collector view {self._profiles[test]}  # {test}")
        if len(tests) > _PROFILES_LISTED:
            terminalreporter.line(f"and {len(tests) - _PROFILES_LISTED} more")


def _file_name(test_id: str) -> str:
    """The hash keeps apart two tests whose ids differ only in what a file name cannot hold."""
    readable = (
        re.sub(r"[^\w.]+", "-", test_id).strip("-.").encode()[-_LONGEST_FILE_STEM:].decode(errors="ignore")
    )
    return f"{readable}-{hashlib.sha256(test_id.encode()).hexdigest()[:6]}.wprof"
