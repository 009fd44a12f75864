"""Profile from your own Playwright code. docs/automation.md is the manual."""

from collector.automation.recording import (
    AsyncRecording,
    Recording,
    record,
    record_async,
    record_passes,
    record_passes_async,
)
from collector.automation.results import BudgetExceeded, Caller, FunctionResult, Results, load
from collector.automation.serving import serve_folders
from collector.automation.settings import Settings
from collector.browser.chromium import find_chromium
from collector.errors import CollectorError, UsageError
from collector.store.schema import ProfileFileError

__all__ = [
    "AsyncRecording",
    "BudgetExceeded",
    "Caller",
    "CollectorError",
    "FunctionResult",
    "ProfileFileError",
    "Recording",
    "Results",
    "Settings",
    "UsageError",
    "find_chromium",
    "load",
    "record",
    "record_async",
    "record_passes",
    "record_passes_async",
    "serve_folders",
]
