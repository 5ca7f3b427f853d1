"""What the processes tell each other, on a real Redis."""

import time
from types import SimpleNamespace

import pytest
import redis

from attentionrank_indexer.corpus.sample import Counting
from attentionrank_indexer.errors import Obstacle
from attentionrank_worker.dispatch import process
from attentionrank_worker.queue import coordination as module
from attentionrank_worker.queue.coordination import Coordination, WatchReport
from attentionrank_worker.queue.messages import Message
from attentionrank_worker.settings import Settings

MESSAGE = Message(lane="backfill", task=Counting(id="1", watch="w", version="v", part="p"))
TEXT = MESSAGE.model_dump_json()


@pytest.fixture
def client(broker):
    return redis.Redis.from_url(broker.url)


@pytest.fixture
def shared(broker, request):
    return Coordination(
        Settings(_env_file=None, broker_url=broker.url, state_index=request.node.name)
    )


@pytest.fixture
def wait(monkeypatch):
    """Moves Redis's clock on, as the processes see it."""
    skipped, now = [], Coordination._now
    monkeypatch.setattr(Coordination, "_now", lambda self: now(self) + sum(skipped))
    return skipped.append


def test_one_dispatcher_leads_until_its_lease_ends(shared, client, request):
    lease = f"{request.node.name}:leader"
    assert not shared.keep_leading("a")
    assert [shared.lead(name) for name in "aba"] == [True, False, True]
    client.expire(lease, 2)
    assert not shared.keep_leading("b") and client.ttl(lease) <= 2
    assert shared.keep_leading("a") and client.ttl(lease) > 2
    client.delete(lease)
    assert [shared.lead(name) for name in "ba"] == [True, False]


def test_a_task_is_taken_once_and_is_in_flight_until_released(shared):
    assert not shared.take(TEXT)
    shared.queue(TEXT)
    assert (shared.in_flight(), shared.running()) == ([MESSAGE], [])
    assert [shared.take(TEXT), shared.take(TEXT)] == [True, False]
    assert shared.in_flight() == shared.running() == [MESSAGE]
    shared.release(TEXT)
    assert shared.in_flight() == []


def test_a_task_or_a_process_without_a_heartbeat_is_given_up(shared, wait):
    shared.queue(TEXT)
    shared.take(TEXT)
    shared.check_in("host/1/2")
    wait(module.LEASE_SECONDS - 2)
    shared.renew(TEXT)
    wait(3)
    assert (shared.running(), shared.processes()) == ([MESSAGE], [])
    wait(module.LEASE_SECONDS)
    assert shared.in_flight() == []


def test_a_task_that_nobody_takes_is_given_up_and_then_not_run(shared, wait):
    shared.queue(TEXT)
    wait(60)
    assert shared.in_flight() == []
    assert not shared.take(TEXT)


def test_a_task_of_a_newer_release_is_passed_over(shared):
    shared.queue('{"format": 1000}')
    shared.queue(TEXT)
    assert shared.in_flight() == [MESSAGE]


def test_holds_double_to_a_limit_and_start_again_after_a_success(shared, wait):
    def next_hold(back_off=True):
        shared.hold("w", "i", Obstacle("Busy.", needs_person=False), back_off)
        hold = shared.recent_holds()[0]
        assert hold.obstacle == Obstacle("Busy.", needs_person=False)
        wait(hold.seconds + 0.01)
        assert shared.holds() == []
        return hold.seconds

    assert [next_hold() for _ in range(7)] == [0.5, 1, 2, 4, 8, 16, 16]
    shared.lift_holds("w", "i")
    assert [next_hold(), next_hold(back_off=False), next_hold(back_off=False)] == [0.5, 2, 2]


def test_uncounted_attempts_and_reports_arrive_and_a_flush_only_forgets(shared, client, request):
    obstacles = {"a": Obstacle("Closed."), "b": Obstacle("Busy.", needs_person=False)}
    shared.uncount("1")
    shared.publish({"w": WatchReport(obstacles=obstacles)})
    assert (shared.uncounted(), shared.reports()["w"].obstacles) == ({"1"}, obstacles)
    client.delete(*client.keys(f"{request.node.name}:*"))
    assert (shared.uncounted(), shared.reports(), shared.lead("a")) == (set(), None, True)


def test_the_heartbeat_falls_silent_when_the_dispatcher_stops_moving(
    search, broker, monkeypatch, capfd
):
    settings = Settings(_env_file=None, search_url=search.url, broker_url=broker.url, timeout=20)
    dispatcher, started, beats = process.Dispatcher(settings), time.monotonic(), []
    for still_for in (0, 50, 70):
        clock = SimpleNamespace(monotonic=lambda at=started + still_for: at)
        monkeypatch.setattr(process, "time", clock)
        dispatcher.beat_if_moving()
        beats.append(capfd.readouterr().out)
    assert beats == [".", ".", ""]
