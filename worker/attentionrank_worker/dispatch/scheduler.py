"""Keep the workers supplied: a bounded number of batches, live ones first, fairly among watches."""

import logging
import time
from collections.abc import Callable
from uuid import uuid4

from attentionrank_indexer.df.sample import Counting
from attentionrank_indexer.df.snapshots import Snapshotter
from attentionrank_indexer.errors import IndexerError
from attentionrank_indexer.progress.batch import Batch
from attentionrank_indexer.progress.batch_planner import MAX_BATCH
from attentionrank_indexer.progress.follower import Follower
from attentionrank_indexer.progress.ledger import WORK, Work
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch, all_watches
from attentionrank_worker.queue.coordination import Coordination, DispatcherReport, WatchReport
from attentionrank_worker.queue.messages import LANES, Lane, Message

LIVE_BACKLOG = 2000
"""More waiting writes than this count as backfill, so that a mass update starves no other watch."""
_BATCHES_PER_PROCESS = 2
_WATCH_LIST_SECONDS = 0.5
_RETRY_SECONDS = 1.0

logger = logging.getLogger(__name__)


class _Feed:
    """The work of one watch."""

    def __init__(self, state: State, watch: Watch) -> None:
        self.follower, self._snapshotter = Follower(state, watch), Snapshotter(state)
        self.served = 0.0
        self._problem: str | None = None
        self._retry_at = self._next_backfill = 0.0
        self._counted_last = False

    @property
    def name(self) -> str:
        return self.follower.watch.name

    @property
    def watch_report(self) -> WatchReport:
        problem = {self.name: self._problem} if self._problem else {}
        return WatchReport(lag=self.follower.lag, obstacles=self.follower.obstacles | problem)

    def update(self, watch: Watch, in_flight: list[Message], excused: set[str]) -> None:
        if time.monotonic() < self._retry_at:
            return
        try:
            self.follower.update(watch, excused)
            self._problem = None
            if not watch.paused and self.follower.is_visible:
                parts = [m.task.part for m in in_flight if isinstance(m.task, Counting)]
                self._snapshotter.update(watch, self.follower.drift, parts, excused)
        except IndexerError as error:
            self._stumble(error)

    def next_task(
        self, lane: Lane, in_flight: list[Message], held: set[str]
    ) -> Batch | Counting | None:
        if time.monotonic() < self._retry_at or self.follower.watch.paused or "" in held:
            return None
        batches = [message.task for message in in_flight if isinstance(message.task, Batch)]
        try:
            if lane == "backfill":
                return self._next_in_background(batches, held)
            if self.follower.live_backlog <= LIVE_BACKLOG:
                return self.follower.cut(["live"], batches, held, MAX_BATCH)
        except IndexerError as error:
            self._stumble(error)
        return None

    def _next_in_background(self, batches: list[Batch], held: set[str]) -> Batch | Counting | None:
        """Counting and tagging take turns, so that neither waits for the other to end."""
        watch = self.follower.watch
        task = None if self._counted_last else self._snapshotter.next_task(watch)
        chosen = (
            task or self._next_backfill_batch(batches, held) or self._snapshotter.next_task(watch)
        )
        self._counted_last = isinstance(chosen, Counting)
        return chosen

    def _next_backfill_batch(self, batches: list[Batch], held: set[str]) -> Batch | None:
        watch, now = self.follower.watch, time.monotonic()
        if watch.rate and now < self._next_backfill:
            return None
        is_mass_update = self.follower.live_backlog > LIVE_BACKLOG
        works: list[Work] = [
            w for w in WORK if (is_mass_update if w == "live" else watch.has_snapshot)
        ]
        most = min(MAX_BATCH, max(1, int(watch.rate / 2))) if watch.rate else MAX_BATCH
        batch = self.follower.cut(works, batches, held, most)
        if batch and watch.rate:
            self._next_backfill = max(self._next_backfill, now - 0.3) + batch.size / watch.rate
        return batch

    def _stumble(self, error: IndexerError) -> None:
        if str(error) != self._problem:
            logger.warning("%s waits: %s", self.name, error)
        self._problem, self._retry_at = str(error), time.monotonic() + _RETRY_SECONDS


class Scheduler:
    """It can be restarted at any time: the ledgers say what is left, and Redis what is under way."""

    def __init__(
        self, state: State, coordination: Coordination, send: Callable[[Lane, str], None]
    ) -> None:
        self._state, self._coordination, self._send = state, coordination, send
        self._id = uuid4().hex
        self._feeds: dict[str, _Feed] = {}
        self._watches: list[Watch] = []
        self._next_listing = 0.0

    def tick(self) -> bool:
        """False when another dispatcher is at work."""
        if not self._coordination.lead(self._id):
            self._feeds.clear()
            return False
        # Read before the ledgers: a task records its range first, and lets go of it after.
        in_flight, excused = self._coordination.in_flight(), self._coordination.excused()
        self._update_feeds(in_flight, excused)
        capacity = _BATCHES_PER_PROCESS * max(1, len(self._coordination.processes()))
        for lane in LANES:
            self._fill(lane, capacity, in_flight)
        self._coordination.publish(
            DispatcherReport(
                watches={feed.name: feed.watch_report for feed in self._feeds.values()}
            )
        )
        return True

    def _update_feeds(self, in_flight: list[Message], excused: set[str]) -> None:
        if time.monotonic() >= self._next_listing:
            self._watches, self._next_listing = (
                all_watches(self._state),
                time.monotonic() + _WATCH_LIST_SECONDS,
            )
        self._feeds = {
            w.watch_id: self._feeds.get(w.watch_id) or _Feed(self._state, w) for w in self._watches
        }
        for watch in self._watches:
            self._feeds[watch.watch_id].update(watch, in_flight, excused)

    def _fill(self, lane: Lane, capacity: int, in_flight: list[Message]) -> None:
        holds, feeds = self._coordination.holds(), list(self._feeds.values())
        while (
            feeds and len(flying := [m.task.watch for m in in_flight if m.lane == lane]) < capacity
        ):
            feed = min(feeds, key=lambda feed: (flying.count(feed.name), feed.served))
            task = feed.next_task(
                lane, in_flight, {hold.index for hold in holds if hold.watch == feed.name}
            )
            if task is None:
                feeds.remove(feed)
                continue
            feed.served = time.monotonic()
            in_flight.append(Message(lane=lane, task=task))
            text = in_flight[-1].model_dump_json()
            self._coordination.queue(text)
            self._send(lane, text)
