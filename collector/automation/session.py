"""The collector's side of an automated recording. Every method blocks, and none uses Playwright."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path

from collector.analysis.sections import Occurrence
from collector.automation.results import Results, load
from collector.automation.settings import Settings
from collector.capture.options import RecordingOptions, project_options
from collector.errors import CollectorError, UsageError
from collector.model.notices import incomplete
from collector.server.embedded import ANSWER_WAIT_SECONDS, embedded_recording
from collector.store.folder import Store

_NO_WASM = (
    "No page loaded WebAssembly while recording, so there is no profile. The profiler enters a page as it "
    "loads: start recording before page.goto() or page.reload(), and wait until the app is up."
)


class Session:
    def __init__(self, settings: Settings, second: tuple[RecordingOptions, Path] | None = None) -> None:
        """`second` is what `second_pass` gives."""
        given = {key: value for key, value in settings.items() if key not in ("output", "store", "label")}
        if "passes" in given:
            raise UsageError("A `with` block cannot be run twice. For two passes, use record_passes().")
        output, store = settings.get("output"), settings.get("store")
        self.options, path = second or (project_options().updated(given), Path(output) if output else None)
        self._resources = ExitStack()
        self.embedded = self._resources.enter_context(
            embedded_recording(
                self.options, Store(Path(store) if store else None), path, label=settings.get("label", "")
            )
        )
        self.closed = False

    @property
    def path(self) -> Path | None:
        return self.embedded.path if self.closed and self.embedded.live.recording.runtimes else None

    def results(self, section: str | None, occurrence: Occurrence | None = None) -> Results:
        live = self.embedded.live
        if not self.closed:
            if not live.sync(ANSWER_WAIT_SECONDS, settle=True) and live.has_silent_page:
                raise CollectorError("A page is too busy to report its counts. Wait until it has finished.")
            live.wait_for_samples()
            live.save()
        if live.save_error:
            raise live.save_error
        if not live.recording.runtimes:
            raise CollectorError(_NO_WASM)
        return load(self.path or live.recording.writer.path, section, occurrence)

    def close(self, error: BaseException | None) -> None:
        with self._resources:
            self.closed = True
            if error is None:
                self.embedded.finish()
            else:
                self.embedded.cut_short("failed", incomplete(cause="steps", error=type(error).__name__))
