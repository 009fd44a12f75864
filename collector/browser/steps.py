"""Loads the file given to `record --script`."""

from __future__ import annotations

import inspect
import runpy
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from playwright.sync_api import Page

from collector.errors import CollectorError, UsageError

OpenSection = Callable[[str], AbstractContextManager[None]]
Steps = Callable[[Page, OpenSection], None]

_NAMES = ("run", "steps", "main")


def load_steps(path: Path) -> Steps:
    sys.path.insert(0, str(path.resolve().parent))
    try:
        namespace = runpy.run_path(str(path), run_name="wasmscope_steps")
    except Exception as error:
        raise UsageError(f"--script {path} cannot be loaded:\n{_explain(error, path)}") from error
    function = next((namespace[name] for name in _NAMES if inspect.isfunction(namespace.get(name))), None)
    count = len(inspect.signature(function).parameters) if function else 0
    if function is None or count not in (1, 2) or inspect.iscoroutinefunction(function):
        raise UsageError(
            f"--script {path} must define `def run(page)` or `def run(page, section)`. "
            "`page` is a page of Playwright's sync API."
        )

    def steps(page: Page, section: OpenSection) -> None:
        try:
            function(*(page, section)[:count])
        except (Exception, SystemExit) as error:
            if not (isinstance(error, SystemExit) and not error.code):
                raise CollectorError(f"--script failed:\n{_explain(error, path)}") from error

    return steps


def _explain(error: BaseException, path: Path) -> str:
    """Only the user's own frames."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    return "".join([*traceback.format_list(frames), *traceback.format_exception_only(error)]).rstrip()
