"""A bulk arrives as many single calls at once. They wait here, and one thread tags them in batches."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.ingest.protocol import MOST_WAITING

MOST_WAITING_BYTES = 100_000_000
_BATCH = 64


@dataclass(frozen=True)
class Job:
    index: str
    keys: list[str]
    """The keys of `_source` that the caller sends where a document has them."""
    source: Json
    size_in_bytes: int = 0
    fields: Future[Json] = field(default_factory=Future)
    """The future of the job's fields. If it is cancelled, the job is passed over."""


class IngestQueue:
    def __init__(self, tag: Callable[[list[Job]], None]) -> None:
        """Make a queue. `tag` gets jobs that share index and keys, and settles their `fields`."""
        self._tag = tag
        self._waiting: deque[Job] = deque()
        self._bytes, self._is_working = 0, False
        self._lock = threading.Lock()

    def offer(self, job: Job) -> bool:
        """Queue a job. Returns False if the queue is full."""
        with self._lock:
            size = self._bytes + job.size_in_bytes
            if len(self._waiting) >= MOST_WAITING or size > MOST_WAITING_BYTES:
                return False
            self._waiting.append(job)
            self._bytes = size
            if not self._is_working:
                self._is_working = True
                threading.Thread(target=self._work, daemon=True).start()
        return True

    def _work(self) -> None:
        while batch := self._take():
            try:
                self._tag(batch)
            except Exception as error:  # Each caller gets it, and the queue goes on.
                for job in batch:
                    if job.fields.running() or (
                        not job.fields.done() and job.fields.set_running_or_notify_cancel()
                    ):
                        job.fields.set_exception(error)

    def _take(self) -> list[Job]:
        """The oldest job, and the next that are like it."""
        with self._lock:
            batch: list[Job] = []
            others: deque[Job] = deque()
            for job in self._waiting:
                is_alike = not batch or (job.index, job.keys) == (batch[0].index, batch[0].keys)
                (batch if is_alike and len(batch) < _BATCH else others).append(job)
            self._waiting, self._is_working = others, bool(batch)
            self._bytes -= sum(job.size_in_bytes for job in batch)
            return batch
