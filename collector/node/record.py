"""Records a command, and keeps what was recorded however it ends."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from collector.base.assets import asset_path
from collector.capture.ingest.hub import HubListener
from collector.capture.options import RecordingOptions
from collector.errors import CollectorError
from collector.model.notices import incomplete
from collector.node.command import CommandFailed, running
from collector.server.embedded import EmbeddedRecording, RunResult, embedded_recording, in_passes
from collector.server.page.shim import shim_config
from collector.store.folder import Store

_NO_WASM = (
    "The command loaded no WebAssembly in Node, so there is no profile. A process is reached through "
    "NODE_OPTIONS, so check that no script replaces that variable."
)


@dataclass(frozen=True)
class Limits:
    """In seconds. The command is stopped at either, but only a timeout is a failure."""

    duration: float | None = None
    timeout: float | None = None


def record_command(
    words: Sequence[str],
    options: RecordingOptions,
    limits: Limits,
    store: Store,
    output: Path | None = None,
    *,
    label: str = "",
    passes: int = 1,
    listener: HubListener | None = None,
) -> RunResult:
    def run(options: RecordingOptions, output: Path | None) -> RunResult:
        facts = {"target": shlex.join(words)}
        with embedded_recording(
            options, store, output, label=label, facts=facts, listener=listener
        ) as recording:
            return _record_run(words, recording, limits)

    return in_passes(run, passes, options, output)


def _record_run(words: Sequence[str], recording: EmbeddedRecording, limits: Limits) -> RunResult:
    seconds = min((limit for limit in (limits.duration, limits.timeout) if limit is not None), default=None)
    with _environment(recording) as environment, running(words, environment) as process:
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
        status = process.returncode
        if status is None and seconds != limits.duration:
            failure = CollectorError(f"Timed out after {seconds:g} s. If it needs longer, raise --timeout.")
            notice = incomplete(cause="run", error=str(failure))
            return RunResult(recording.cut_short("timeout", notice), failure)
        path = recording.finish()
    lack = "" if path else recording.what_was_missed() or _NO_WASM
    if status:
        return RunResult(path, CommandFailed(status, lack))
    return RunResult(path, CollectorError(lack) if lack else None)


@contextmanager
def _environment(recording: EmbeddedRecording) -> Iterator[dict[str, str]]:
    """The configuration is in a file, since muting rules can outgrow an environment variable."""
    collector = recording.collector
    config = shim_config(
        collector.options,
        collector.endpoint(),
        recording=recording.key,
        pageOrigin=time.time() * 1000,
        sampler="devtools",
    )
    preload = f"--require {json.dumps(str(asset_path('node.cjs')), ensure_ascii=False)}"
    with tempfile.TemporaryDirectory(prefix="wasmscope-", ignore_cleanup_errors=True) as folder:
        file = Path(folder, "config.json")
        file.write_text(json.dumps(config), encoding="utf-8")
        yield {
            **os.environ,
            "NODE_OPTIONS": f"{preload} {os.environ.get('NODE_OPTIONS', '')}".rstrip(),
            "WASMSCOPE_NODE_CONFIG": str(file),
        }
