"""The work of one watch. Whatever goes wrong with it stays with it."""

import logging
import time
from collections.abc import Callable

from attentionrank_indexer.cluster.survey import Survey
from attentionrank_indexer.corpus.fitting import Fitting
from attentionrank_indexer.corpus.sample import Counting
from attentionrank_indexer.corpus.snapshots import Snapshotter
from attentionrank_indexer.errors import Obstacle
from attentionrank_indexer.progress.batch import Batch
from attentionrank_indexer.progress.batch_planner import MAX_BATCH
from attentionrank_indexer.progress.follower import Follower
from attentionrank_indexer.progress.ledger import WORK, Work
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.logs import as_obstacle
from attentionrank_worker.queue.coordination import DF_SAMPLE, WHOLE_WATCH, WatchReport
from attentionrank_worker.queue.messages import Lane, Message, Task

_RETRY_SECONDS = 1.0
_EARLY_BATCHES = 2
_LONG_SAMPLE_PARTS = 4

logger = logging.getLogger(__name__)


class Setback:
    """The last error of one part of the work, which then rests for a moment."""

    def __init__(self, name: str) -> None:
        self.obstacle: Obstacle | None = None
        self._name, self._retry_at = name, 0.0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._retry_at

    def note(self, error: Exception) -> None:
        obstacle = as_obstacle(error)
        if obstacle != self.obstacle:
            logger.warning("%s waits: %s", self._name, obstacle.cause)
        self.obstacle, self._retry_at = obstacle, time.monotonic() + _RETRY_SECONDS


class Feed:
    def __init__(self, state: State, watch: Watch) -> None:
        self.name, self.served = watch.name, 0.0
        self._follower, self._snapshotter = Follower(state, watch), Snapshotter(state)
        self._tagging = Setback(watch.name)
        self._sampling = Setback(f"The df sample of {watch.name}")
        self._next_backfill = 0.0
        self._counted_last = False
        self._early_batches = 0

    @property
    def has_work(self) -> bool:
        follower = self._follower
        return follower.has_work or not follower.is_settled or self._snapshotter.is_sampling

    @property
    def report(self) -> WatchReport:
        of_parts = {WHOLE_WATCH: self._tagging.obstacle, DF_SAMPLE: self._sampling.obstacle}
        obstacles = self._follower.obstacles | {part: o for part, o in of_parts.items() if o}
        return WatchReport(obstacles=obstacles, lag=self._follower.lag)

    def update(
        self,
        watch: Watch,
        survey: Survey,
        in_flight: list[Message],
        uncounted: set[str],
        by_query_jobs: Callable[[], set[str]],
    ) -> None:
        if self._tagging.is_resting:
            return
        try:
            members = survey.members(watch.name)
            self._follower.update(watch, members, _batches(in_flight), uncounted, by_query_jobs)
            self._tagging.obstacle = None
        except Exception as error:
            self._tagging.note(error)
            return
        if not self._follower.is_settled or self._sampling.is_resting:
            return
        try:
            tasks = (message.task for message in in_flight if message.task.watch == watch.name)
            sampling = [task for task in tasks if not isinstance(task, Batch)]
            self._snapshotter.update(self._follower, sampling, uncounted)
            self._sampling.obstacle = None
        except Exception as error:
            self._sampling.note(error)

    def next_task(self, lane: Lane, in_flight: list[Message], held: set[str]) -> Task | None:
        if self._tagging.obstacle or WHOLE_WATCH in held:
            return None
        if self._follower.watch.paused:  # A sample may still be due, which writes no document.
            return self._next_counting(held) if lane == "backfill" else None
        try:
            if lane == "backfill":
                return self._next_in_background(_batches(in_flight), held)
            # A mass update counts as backfill, so that it starves no other watch.
            if not self._follower.is_mass_update:
                return self._follower.cut(["live"], _batches(in_flight), held, MAX_BATCH)
        except Exception as error:
            self._tagging.note(error)
        return None

    def _next_in_background(self, batches: list[Batch], held: set[str]) -> Task | None:
        """The next background task. Counting and tagging take turns, so neither is starved."""
        task = None if self._counted_last else self._next_counting(held)
        chosen = task or self._next_backfill_batch(batches, held) or self._next_counting(held)
        self._counted_last = isinstance(chosen, Counting | Fitting)
        return chosen

    def _next_counting(self, held: set[str]) -> Counting | Fitting | None:
        return None if DF_SAMPLE in held else self._snapshotter.next_task(self._follower.watch)

    def _next_backfill_batch(self, batches: list[Batch], held: set[str]) -> Batch | None:
        watch, now = self._follower.watch, time.monotonic()
        if watch.rate and now < self._next_backfill:
            return None
        is_mass_update = self._follower.is_mass_update
        works: list[Work] = [
            w for w in WORK if (is_mass_update if w == "live" else watch.has_snapshot)
        ]
        is_early = self._shows_first_tags
        works += ["backfill"] if is_early else []
        most = min(MAX_BATCH, max(1, int(watch.rate / 2))) if watch.rate else MAX_BATCH
        batch = self._follower.cut(works, batches, held, most)
        if batch and is_early:
            self._early_batches += batch.work == "backfill"
        if batch and watch.rate:
            self._next_backfill = max(self._next_backfill, now - 0.3) + batch.size / watch.rate
        return batch

    @property
    def _shows_first_tags(self) -> bool:
        """Whether a few batches go ahead of a long first sample. They are tagged again later."""
        is_first = self._follower.watch.snapshot is None
        is_long = self._snapshotter.parts_left >= _LONG_SAMPLE_PARTS
        return is_first and is_long and self._early_batches < _EARLY_BATCHES


def _batches(in_flight: list[Message]) -> list[Batch]:
    return [message.task for message in in_flight if isinstance(message.task, Batch)]
