"""Keep the workers supplied: a bounded number of batches, live ones first, fairly among watches."""

import time
from collections.abc import Callable
from functools import cache
from uuid import uuid4

from attentionrank_indexer.documents.writes import indices_under_by_query_jobs
from attentionrank_indexer.progress.batch import Batch
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.dispatch.feed import Feed
from attentionrank_worker.logs import as_obstacle
from attentionrank_worker.queue.coordination import WHOLE_WATCH, Coordination, WatchReport
from attentionrank_worker.queue.messages import LANES, Lane, Message

_BATCHES_PER_PROCESS = 2
_FULL_LIVE_BATCH = 32
_LEAST_LIVE_SHARE = 1 / 8
_BUSY_POLL_SECONDS = 0.3
_IDLE_POLL_SECONDS = 1.0
_LONGEST_POLL_SECONDS = 2.0
_SECONDS_TO_IDLE = 10


class Scheduler:
    """The loop that hands out the batches of all watches.

    It can be restarted at any time: the ledgers say what is left, and Redis what is under way.
    """

    def __init__(
        self, state: State, coordination: Coordination, send: Callable[[Lane, str], None]
    ) -> None:
        self.id = uuid4().hex
        self._state, self._coordination, self._send = state, coordination, send
        self._survey = state.survey()
        self._feeds: dict[str, Feed] = {}
        self._watches: list[Watch] = []
        self._unopened: dict[str, Exception] = {}
        # Read once a poll at most, and only if there is work.
        self._by_query_jobs = cache(lambda: indices_under_by_query_jobs(state.engine))
        self._next_poll, self._last_busy = 0.0, time.monotonic()

    def tick(self) -> bool:
        """Update each watch and fill the queues. Returns False if another dispatcher is at work."""
        if not self._coordination.lead(self.id):
            self._feeds.clear()
            self._next_poll = 0
            return False
        # Read before the ledgers: a task records its range first, and lets go of it after.
        in_flight, uncounted = self._coordination.in_flight(), self._coordination.uncounted()
        if time.monotonic() >= self._next_poll:
            self._poll()
        self._feeds = {
            w.watch_id: self._feeds.get(w.watch_id) or Feed(self._state, w) for w in self._watches
        }
        for watch in self._watches:
            feed = self._feeds[watch.watch_id]
            feed.update(watch, self._survey, in_flight, uncounted, self._by_query_jobs)
        if any(feed.has_work for feed in self._feeds.values()):
            self._last_busy = time.monotonic()
        capacity = _BATCHES_PER_PROCESS * max(1, len(self._coordination.processes()))
        for lane in LANES:
            self._fill(lane, capacity, in_flight)
        self._coordination.publish(self._reports())
        return True

    def _poll(self) -> None:
        """Read the watches and survey their indices, with a few requests for all of them."""
        started, unopened = time.monotonic(), dict[str, Exception]()
        keys = self._state.keys(Watch)
        watches = list(self._state.get_many(Watch, keys, unopened.__setitem__).values())
        self._survey.poll([watch.name for watch in watches])
        self._watches, self._unopened = watches, unopened
        self._by_query_jobs.cache_clear()
        is_idle = started - self._last_busy > _SECONDS_TO_IDLE
        # Very many shards are polled less often, to spare the cluster.
        sparing = min(_LONGEST_POLL_SECONDS, 5 * (time.monotonic() - started))
        usual = _IDLE_POLL_SECONDS if is_idle else _BUSY_POLL_SECONDS
        self._next_poll = started + max(usual, sparing)

    def _reports(self) -> dict[str, WatchReport]:
        reports = {feed.name: feed.report for feed in self._feeds.values()}
        for name, error in self._unopened.items():
            reports[name] = WatchReport(obstacles={WHOLE_WATCH: as_obstacle(error)})
        return reports

    def _fill(self, lane: Lane, capacity: int, in_flight: list[Message]) -> None:
        holds, feeds = self._coordination.holds(), list(self._feeds.values())
        while feeds:
            in_lane = [message for message in in_flight if message.lane == lane]
            if sum(map(_share_of_a_place, in_lane)) >= capacity:
                return
            flying = [message.task.watch for message in in_lane]
            feed = min(feeds, key=lambda feed: (flying.count(feed.name), feed.served))
            held = {hold.index for hold in holds if hold.watch == feed.name}
            task = feed.next_task(lane, in_flight, held)
            if task is None:
                feeds.remove(feed)
                continue
            feed.served = time.monotonic()
            in_flight.append(Message(lane=lane, task=task))
            text = in_flight[-1].model_dump_json()
            self._coordination.queue(text)
            self._send(lane, text)


def _share_of_a_place(message: Message) -> float:
    """How much of a place in the queue a message takes. A small live batch takes a fraction.

    Writes to many shards make many small batches, and each must not wait for a tick of its own.
    """
    if message.lane == "live" and isinstance(message.task, Batch):
        return min(1, max(_LEAST_LIVE_SHARE, message.task.size / _FULL_LIVE_BATCH))
    return 1
