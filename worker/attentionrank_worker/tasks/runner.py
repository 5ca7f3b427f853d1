"""Run tasks in one pool process, and tell the others that it is alive."""

import logging
import os
import socket
import threading
import time
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from attentionrank.errors import AttentionRankError
from attentionrank_indexer.corpus.fitting import Fitting, run_fitting
from attentionrank_indexer.corpus.sample import run_counting
from attentionrank_indexer.errors import IndexerError, Obstacle
from attentionrank_indexer.progress.batch import Batch, Withdrawn, run_batch
from attentionrank_worker.errors import BrokerError, WorkerError
from attentionrank_worker.logs import as_obstacle
from attentionrank_worker.queue.coordination import DF_SAMPLE, WHOLE_WATCH, Coordination
from attentionrank_worker.queue.messages import Message, Task
from attentionrank_worker.settings import Settings

if TYPE_CHECKING:
    from attentionrank_worker.tagging.loading import WatchExtractors

_HEARTBEAT_SECONDS = 1.0

logger = logging.getLogger(__name__)


class Runner:
    def __init__(self, settings: Settings, threads: int) -> None:
        self._state, self._coordination = settings.state(), Coordination(settings)
        self._device, self._threads = settings.device, threads
        self._lock = threading.Lock()
        self._running: set[str] = set()
        self._uncounted: list[str] = []
        threading.Thread(target=self._beat, daemon=True).start()

    @cached_property
    def _extractors(self) -> "WatchExtractors":
        """The extractors, imported late: Celery gives up on a pool that dies as it starts."""
        from attentionrank_worker.tagging.loading import WatchExtractors

        return WatchExtractors(self._state, self._device, self._threads)

    def run(self, text: str) -> None:
        try:
            task = Message.parse(text).task
            if self._coordination.take(text):
                self._run_taken(text, task)
        except WorkerError as error:
            logger.warning("%s", error)

    def _run_taken(self, text: str, task: Task) -> None:
        with self._lock:
            self._running.add(text)
        try:
            self._attempt(text, task)
        finally:
            with self._lock:
                self._running.discard(text)
                self._send_uncounted()
                self._coordination.release(text)

    def _attempt(self, text: str, task: Task) -> None:
        index = task.index if isinstance(task, Batch) else DF_SAMPLE
        try:
            if isinstance(task, Batch):
                # `pause` waits for the tasks that it sees, so be seen before the last look at the watch.
                run_batch(
                    self._state, task, self._extractors.get, lambda: self._coordination.renew(text)
                )
            elif isinstance(task, Fitting):
                run_fitting(self._state, task, self._extractors.fitter)
            else:
                run_counting(self._state, task, self._extractors.get)
        except Withdrawn:
            self._uncounted.append(task.id)
        except (IndexerError, BrokerError) as error:
            self._uncounted.append(task.id)
            self._hold(task, index, as_obstacle(error), back_off=True)
        except (AttentionRankError, WorkerError) as error:
            # Other workers may well be able to, so the hold stays short.
            self._uncounted.append(task.id)
            cause = f"The worker on {socket.gethostname()} cannot run it. {error}"
            self._hold(task, WHOLE_WATCH, Obstacle(cause), back_off=False)
        except Exception as error:  # Counts as an attempt, so a document that causes it is found.
            self._hold(task, index, as_obstacle(error), back_off=False)
        else:
            self._coordination.lift_holds(task.watch, index)

    def _hold(self, task: Task, index: str, obstacle: Obstacle, back_off: bool) -> None:
        logger.warning("%s waits: %s", index or task.watch, obstacle.cause)
        self._coordination.hold(task.watch, index, obstacle, back_off)

    def _send_uncounted(self) -> None:
        while self._uncounted:
            self._coordination.uncount(self._uncounted[0])
            del self._uncounted[0]

    def _beat(self) -> None:
        name = f"{socket.gethostname()}/{os.getppid()}/{os.getpid()}"
        while True:
            with suppress(BrokerError), self._lock:
                self._coordination.check_in(name)
                self._send_uncounted()
                for text in self._running:
                    self._coordination.renew(text)
            time.sleep(_HEARTBEAT_SECONDS)
