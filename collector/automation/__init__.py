"""Profile from your own Playwright code. docs/automation.md is the manual."""

from collector.automation.recording import AsyncRecording, Recording, record, record_async
from collector.automation.results import BudgetExceeded, Caller, FunctionResult, Results, load
from collector.automation.settings import Settings
from collector.errors import CollectorError

__all__ = [
    "AsyncRecording",
    "BudgetExceeded",
    "Caller",
    "CollectorError",
    "FunctionResult",
    "Recording",
    "Results",
    "Settings",
    "load",
    "record",
    "record_async",
]
