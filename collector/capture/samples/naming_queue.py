"""Names samples on a thread of its own, so that a slow server or a large source map holds up nothing else."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from collector.capture.samples.batch import Batch, Delivery
from collector.capture.samples.scripts import ScriptNames
from collector.model.profile import Notice

# With the source texts and the warnings that naming it brought.
Accept = Callable[[Batch, Mapping[str, str], Sequence[Notice]], None]

_MAX_QUEUED = 500


class NamingQueue:
    def __init__(self, names: ScriptNames, accept: Accept, *, builtins: bool) -> None:
        self._has_dropped = False
        self._names = names
        self._accept = accept
        self._builtins = builtins
        self._executor = ThreadPoolExecutor(1, "wasmscope samples")
        self._jobs: list[Future[None]] = []

    @property
    def is_idle(self) -> bool:
        return all(job.done() for job in self._jobs)

    def add(self, delivery: Delivery) -> None:
        self._has_dropped |= any(job.done() and job.exception() for job in self._jobs)
        self._jobs = [job for job in self._jobs if not job.done()]
        if len(self._jobs) < _MAX_QUEUED:
            self._jobs.append(self._executor.submit(self._name, delivery))
        else:
            self._has_dropped = True

    def close(self) -> bool:
        """False if some were never named."""
        is_whole = self.is_idle and not self._has_dropped
        self._executor.shutdown(wait=False, cancel_futures=True)
        return is_whole

    def _name(self, delivery: Delivery) -> None:
        self._accept(Batch.of(delivery, self._names, builtins=self._builtins), *self._names.take_news())
