"""Records the app's start, and keeps only what that shows."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from collector.browser.page_run import RunSettings
from collector.browser.record import RunListener, record
from collector.capture.options import RecordingOptions
from collector.cli.doctor.finding import Finding
from collector.errors import CollectorError
from collector.model.notices import INCOMPLETE, leaves_unprofiled
from collector.model.profile import Profile
from collector.present.notices import all_notices
from collector.runtimes.registry import RUNTIMES
from collector.server.app_host.target import Target
from collector.store.folder import Store
from collector.store.reader import open_profile

_MAX_PAGE_ERRORS = 5


class _Troubles(RunListener):
    def __init__(self) -> None:
        self.texts: dict[str, None] = {}

    def page_error(self, text: str) -> None:
        self.texts[f"The page threw an error, which --console puts in context: {text.strip()}"] = None

    def problem(self, message: str) -> None:
        self.texts[message] = None


def check_by_recording(target: Target, options: RecordingOptions, settings: RunSettings) -> Iterator[Finding]:
    troubles = _Troubles()
    with TemporaryDirectory() as folder:
        try:
            result = record(target, options, settings, Store(Path(folder)), listener=troubles)
        except CollectorError as error:
            yield Finding("problem", "Recording", str(error))
            return
        yield from (Finding("warning", "App", text) for text in list(troubles.texts)[:_MAX_PAGE_ERRORS])
        if result.failure:
            yield Finding("warning" if result.path else "problem", "Recording", str(result.failure))
        if result.path:
            yield from _describe(open_profile(result.path))


def _describe(profile: Profile) -> Iterator[Finding]:
    if calls := int(profile.tree.calls.sum()):
        seen = {function.runtime for function in profile.functions if not function.sampled}
        runtimes = ", ".join(runtime for runtime in RUNTIMES if runtime in seen)
        threads = ", ".join(thread.name for thread in profile.threads)
        text = f"{calls:,} calls ({runtimes}) on the {profile.info.clock} clock. Threads: {threads}."
        yield Finding("ok", "Recording", text)
    else:
        text = (
            "No calls were recorded at start-up. Check the filters, or drive the app with `record --script`."
        )
        yield Finding("warning", "Recording", text)
    for notice in all_notices(profile):
        if notice.code != INCOMPLETE:
            yield Finding("problem" if leaves_unprofiled(notice) else "warning", "Profile", notice.message)
