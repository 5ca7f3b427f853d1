"""The state that the processes share through Redis. All of it may be lost at any time."""

from contextlib import suppress

from pydantic import BaseModel, TypeAdapter

from attentionrank_indexer.errors import Obstacle
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.queue.broker import Broker
from attentionrank_worker.queue.messages import Message
from attentionrank_worker.settings import Settings

LEASE_SECONDS = 6
"""How long a process, or the task that it runs, counts as alive after its last heartbeat."""
WHOLE_WATCH, DF_SAMPLE = "", "The df sample"
"""The parts of a watch that can wait, beside its indices. No index can have these names."""
_REPORT_SECONDS = 3 * LEASE_SECONDS
_QUEUED_SECONDS = 20
_UNCOUNTED_SECONDS = 600
_FIRST_HOLD, _STEADY_HOLD, _LONGEST_HOLD = 0.5, 2, 16
_HOLD_MEMORY = 10


class Hold(BaseModel):
    """A short stop of the work on an index, after a task met an obstacle."""

    watch: str
    index: str
    obstacle: Obstacle
    seconds: float
    until: float


class WatchReport(BaseModel):
    """The dispatcher's report on one watch."""

    obstacles: dict[str, Obstacle]
    """The obstacles by index, or by another part of the watch."""
    lag: float = 0


_REPORTS = TypeAdapter(dict[str, WatchReport])


class Coordination:
    def __init__(self, settings: Settings) -> None:
        self._redis = Broker(settings).client
        self._prefix = settings.state_index

    def lead(self, dispatcher: str) -> bool:
        """Become or stay the dispatcher. Two at once would only do some work twice."""
        with self._redis() as redis:
            redis.set(self._key("leader"), dispatcher, nx=True, ex=LEASE_SECONDS)
        return self.keep_leading(dispatcher)

    def keep_leading(self, dispatcher: str) -> bool:
        """Renew the lease, if this dispatcher has it."""
        with self._redis() as redis:
            if redis.get(self._key("leader")) != dispatcher:
                return False
            both = redis.pipeline().expire(self._key("leader"), LEASE_SECONDS)
            return bool(both.expire(self._key("reports"), _REPORT_SECONDS).execute()[0])

    def queue(self, message: str) -> None:
        self._keep("queued", message, _QUEUED_SECONDS)

    def take(self, message: str) -> bool:
        """Claim a message. Returns False if it was given up on, or if another process runs it."""
        with self._redis() as redis:
            both = redis.pipeline().zrem(self._key("queued"), message)
            both.zadd(self._key("running"), {message: self._now() + LEASE_SECONDS}, nx=True)
            was_queued, is_ours = both.execute()
            if is_ours and not was_queued:
                redis.zrem(self._key("running"), message)
        return bool(was_queued)

    def renew(self, message: str) -> None:
        self._keep("running", message, LEASE_SECONDS)

    def release(self, message: str) -> None:
        with self._redis() as redis:
            done = redis.pipeline().zrem(self._key("running"), message)
            done.lpush(self._key("wake"), "").ltrim(self._key("wake"), 0, 0).execute()

    def wait_for_release(self, seconds: float) -> None:
        with self._redis() as redis:
            redis.blpop([self._key("wake")], seconds)

    def in_flight(self) -> list[Message]:
        # A message moves from the first to the second, so in this order none is missed.
        return _parse_all([*self._alive("queued"), *self._alive("running")])

    def running(self) -> list[Message]:
        return _parse_all(self._alive("running"))

    def uncount(self, task_id: str) -> None:
        """Keep a task's attempt from counting, as it ended through no fault of its documents."""
        self._keep("uncounted", task_id, _UNCOUNTED_SECONDS)

    def uncounted(self) -> set[str]:
        return set(self._alive("uncounted"))

    def check_in(self, process: str) -> None:
        self._keep("processes", process, LEASE_SECONDS)

    def processes(self) -> list[str]:
        """The pool processes that are alive, as host/worker pid/pid."""
        return self._alive("processes")

    def hold(self, watch: str, index: str, obstacle: Obstacle, back_off: bool) -> None:
        """Stop the work on an index for a moment. With `back_off`, twice as long each time."""
        last = next((h for h in self.recent_holds() if (h.watch, h.index) == (watch, index)), None)
        now = self._now()
        if last is None or last.until <= now:
            doubled = min(2 * last.seconds, _LONGEST_HOLD) if last else _FIRST_HOLD
            seconds = doubled if back_off else _STEADY_HOLD
            hold = Hold(
                watch=watch, index=index, obstacle=obstacle, seconds=seconds, until=now + seconds
            )
            self._keep("held", hold.model_dump_json(), seconds + _HOLD_MEMORY)

    def lift_holds(self, watch: str, index: str) -> None:
        """Forget expired holds once a task gets through, so that the next hold is short again."""
        for hold in self.recent_holds():
            is_passed = hold.watch == watch and hold.index in (index, WHOLE_WATCH)
            if is_passed and hold.until <= self._now():
                with self._redis() as redis:
                    redis.zrem(self._key("held"), hold.model_dump_json())

    def holds(self) -> list[Hold]:
        now = self._now()
        return [hold for hold in self.recent_holds() if hold.until > now]

    def recent_holds(self) -> list[Hold]:
        """The holds in force and those that ran out a moment ago, latest first."""
        return [Hold.model_validate_json(text) for text in reversed(self._alive("held"))]

    def publish(self, reports: dict[str, WatchReport]) -> None:
        with self._redis() as redis:
            redis.set(self._key("reports"), _REPORTS.dump_json(reports), ex=_REPORT_SECONDS)

    def reports(self) -> dict[str, WatchReport] | None:
        """The dispatcher's last report of each watch, or None when no dispatcher is at work."""
        with self._redis() as redis:
            text = redis.get(self._key("reports"))
        return _REPORTS.validate_json(text) if text else None

    def _keep(self, name: str, member: str, seconds: float) -> None:
        with self._redis() as redis:
            redis.zadd(self._key(name), {member: self._now() + seconds})

    def _alive(self, name: str) -> list[str]:
        with self._redis() as redis:
            both = redis.pipeline().zremrangebyscore(self._key(name), "-inf", self._now())
            return list(both.zrange(self._key(name), 0, -1).execute()[1])

    def _key(self, name: str) -> str:
        return f"{self._prefix}:{name}"

    def _now(self) -> float:
        """Redis's clock, since the workers' clocks may disagree."""
        with self._redis() as redis:
            seconds, microseconds = redis.time()
        return float(seconds + microseconds / 1e6)


def _parse_all(texts: list[str]) -> list[Message]:
    messages = []
    for text in dict.fromkeys(texts):
        with suppress(WorkerError):
            messages.append(Message.parse(text))
    return messages
