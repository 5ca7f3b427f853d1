"""What the processes tell each other through Redis. All of it may be lost at any time."""

from contextlib import suppress
from typing import Any, Self

from pydantic import BaseModel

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
    reason: str
    seconds: float
    until: float
    needs_person: bool = True


class WatchReport(BaseModel):
    """What the dispatcher sees of one watch."""

    lag: float = 0
    obstacles: dict[str, str] = {}
    passing: list[str] = []
    """The keys of the obstacles that need no person."""

    @classmethod
    def of(cls, obstacles: dict[str, Obstacle], lag: float = 0) -> Self:
        return cls(
            lag=lag,
            obstacles={part: obstacle.cause for part, obstacle in obstacles.items()},
            passing=[part for part, obstacle in obstacles.items() if not obstacle.needs_person],
        )

    def as_obstacles(self) -> dict[str, Obstacle]:
        return {
            part: Obstacle(cause, needs_person=part not in self.passing)
            for part, cause in self.obstacles.items()
        }


class DispatcherReport(BaseModel):
    watches: dict[str, WatchReport]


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
            return bool(both.expire(self._key("report"), _REPORT_SECONDS).execute()[0])

    def queue(self, message: str) -> None:
        self._keep("queued", message, _QUEUED_SECONDS)

    def take(self, message: str) -> bool:
        """Claim a message. Returns False if it was given up on, or if another process runs it."""
        with self._redis() as redis:
            both = redis.pipeline().zrem(self._key("queued"), message)
            both.zadd(self._key("running"), {message: _now(redis) + LEASE_SECONDS}, nx=True)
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
        with self._redis() as redis:
            now = _now(redis)
            last = next(
                (h for h in self.holds(lately=True) if (h.watch, h.index) == (watch, index)), None
            )
            if last is None or last.until <= now:
                doubled = min(2 * last.seconds, _LONGEST_HOLD) if last else _FIRST_HOLD
                seconds = doubled if back_off else _STEADY_HOLD
                hold = Hold(
                    watch=watch,
                    index=index,
                    reason=obstacle.cause,
                    seconds=seconds,
                    until=now + seconds,
                    needs_person=obstacle.needs_person,
                )
                self._keep("holds", hold.model_dump_json(), seconds + _HOLD_MEMORY)

    def lift_holds(self, watch: str, index: str) -> None:
        """Forget expired holds once a task gets through, so that the next hold is short again."""
        with self._redis() as redis:
            for hold in self.holds(lately=True):
                if (
                    hold.watch == watch
                    and hold.index in (index, WHOLE_WATCH)
                    and hold.until <= _now(redis)
                ):
                    redis.zrem(self._key("holds"), hold.model_dump_json())

    def holds(self, lately: bool = False) -> list[Hold]:
        """The holds in force, latest first. With `lately`, also those that ran out a moment ago."""
        with self._redis() as redis:
            since = "-inf" if lately else _now(redis) + _HOLD_MEMORY
            self._alive("holds")
            return [
                Hold.model_validate_json(text)
                for text in redis.zrevrangebyscore(self._key("holds"), "+inf", since)
            ]

    def publish(self, report: DispatcherReport) -> None:
        with self._redis() as redis:
            redis.set(self._key("report"), report.model_dump_json(), ex=_REPORT_SECONDS)

    def report(self) -> DispatcherReport | None:
        """The dispatcher's last report, or None when no dispatcher is at work."""
        with self._redis() as redis:
            text = redis.get(self._key("report"))
        return DispatcherReport.model_validate_json(text) if text else None

    def _keep(self, name: str, member: str, seconds: float) -> None:
        with self._redis() as redis:
            redis.zadd(self._key(name), {member: _now(redis) + seconds})

    def _alive(self, name: str) -> list[str]:
        with self._redis() as redis:
            both = redis.pipeline().zremrangebyscore(self._key(name), "-inf", _now(redis))
            return list(both.zrange(self._key(name), 0, -1).execute()[1])

    def _key(self, name: str) -> str:
        return f"{self._prefix}:{name}"


def _now(redis: Any) -> float:
    """Redis's clock, since the workers' clocks may disagree."""
    seconds, microseconds = redis.time()
    return float(seconds + microseconds / 1e6)


def _parse_all(texts: list[str]) -> list[Message]:
    messages = []
    for text in dict.fromkeys(texts):
        with suppress(WorkerError):
            messages.append(Message.parse(text))
    return messages
