"""Records an app, and keeps what was recorded however the run ends."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Error

from collector.browser.page_run import PageListener, PageRun, RunSettings
from collector.browser.sampling import DEVTOOLS_SAMPLER
from collector.capture.ingest.hub import HubListener
from collector.capture.options import RecordingOptions
from collector.errors import CollectorError
from collector.model.notices import incomplete
from collector.server.app_host.injection import Injection
from collector.server.app_host.isolation import Isolation
from collector.server.app_host.target import Target
from collector.server.embedded import EmbeddedRecording, RunResult, embedded_recording, in_passes
from collector.server.http.access import Access, guarded
from collector.server.http.asgi import App
from collector.server.listener import LOOPBACK, bind, serving, url_of
from collector.store.folder import Store

_PROGRESS_SECONDS = 0.1
_FAILED_LOADS_SHOWN = 3
_NO_WASM = (
    "The page loaded no WebAssembly, so there is no profile. If it does so later or after a click, say "
    "how long to record with --until, --duration or --script. If it failed to load, --console shows why."
)


class RunListener(PageListener, HubListener):
    def progress(self, seconds: float, calls: int) -> None: ...


def record(
    target: Target,
    options: RecordingOptions,
    settings: RunSettings,
    store: Store,
    output: Path | None = None,
    *,
    label: str = "",
    passes: int = 1,
    listener: RunListener | None = None,
) -> RunResult:
    listener = listener or RunListener()
    target.check_entry()
    if target.is_script:
        # The page that runs it is ours, and none of its JavaScript is the app's.
        options = replace(options, js=False)

    def run(options: RecordingOptions, output: Path | None) -> RunResult:
        return _record_run(target, options, settings, store, output, label, listener)

    return in_passes(run, passes, options, output)


def _record_run(
    target: Target,
    options: RecordingOptions,
    settings: RunSettings,
    store: Store,
    output: Path | None,
    label: str,
    listener: RunListener,
) -> RunResult:
    with ExitStack() as stack:
        app = None if target.url else target.app(listener.problem)
        recording = stack.enter_context(
            embedded_recording(
                options, store, output, label=label, facts={"target": str(target)}, listener=listener
            )
        )
        # Where headers do not give the page shared memory, the browser's flag does.
        is_hidden = settings.isolation is None and target.needs_no_isolation
        config = {
            "isolation": {"by": "document-policy" if app else "flag", "isHidden": is_hidden},
            **DEVTOOLS_SAMPLER,
        }
        if app:
            isolation = Isolation(settings.isolation, target.needs_no_isolation)
            origin = stack.enter_context(_hosting(app, recording, isolation))
            url, shim = origin + target.entry, recording.shim(hosted=origin, **config)
        else:
            url, shim = str(target.url), recording.shim(**config)
        run = PageRun(url, shim, recording, settings, listener, script=target.is_script)
        run.start()
        stack.callback(run.close)
        if cut_short := _supervise(run, recording, settings.timeout, listener):
            reason, failure = cut_short
            notice = incomplete(cause="run", error=str(failure))
            return RunResult(recording.cut_short(reason, notice), failure)
        path = recording.finish()
        return RunResult(path, None if path else CollectorError(_no_wasm(run, recording)))


def _no_wasm(run: PageRun, recording: EmbeddedRecording) -> str:
    if missed := recording.what_was_missed():
        return missed
    failed = list(dict.fromkeys(run.failed_loads))[:_FAILED_LOADS_SHOWN]
    return _NO_WASM + (f" It could not load {', '.join(failed)}." if failed else "")


@contextmanager
def _hosting(app: App, recording: EmbeddedRecording, isolation: Isolation) -> Iterator[str]:
    config = {"recording": recording.key, **DEVTOOLS_SAMPLER}
    injected = Injection(app, recording.collector, isolation, into_pages=False, config=config)
    hosted = guarded(injected, Access(), None)
    with bind(LOOPBACK, 0) as listening, serving(hosted, listening):
        yield url_of(listening)


def _supervise(
    run: PageRun, recording: EmbeddedRecording, timeout: float | None, listener: RunListener
) -> tuple[str, CollectorError] | None:
    """Waits for the run. Gives the reason and the error if it did not end well."""
    began = time.monotonic()
    try:
        while not run.work_over.wait(_PROGRESS_SECONDS) and not run.crashed:
            elapsed = time.monotonic() - began
            listener.progress(elapsed, recording.live.recording.calls)
            if timeout is not None and elapsed > timeout:
                text = f"Timed out after {timeout:g} s, waiting for {run.waiting_for}."
                text += " If it needs longer, raise --timeout."
                return "timeout", CollectorError(
                    text if recording.live.recording.runtimes else f"{text} {_no_wasm(run, recording)}"
                )
    except KeyboardInterrupt:
        return "interrupted", CollectorError("Interrupted before the run had ended.")
    if run.crashed:
        return "crashed", CollectorError(
            "The page crashed, most often for want of memory. See what was running."
        )
    if isinstance(run.failure, CollectorError):
        return "failed", run.failure
    if isinstance(run.failure, Error):
        return "failed", CollectorError(
            f"The browser failed: {run.failure.message.splitlines()[0]}. Try again."
        )
    if run.failure:
        raise run.failure
    return None
