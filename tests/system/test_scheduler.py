"""The scheduler, tick by tick, on a real cluster and Redis. The test is the worker."""

import time
from collections import Counter
from types import SimpleNamespace

import pytest

from attentionrank_indexer.cluster import survey
from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.cluster.connection import Connection
from attentionrank_indexer.corpus import snapshots
from attentionrank_indexer.corpus.sample import Counting, Part
from attentionrank_indexer.errors import Obstacle
from attentionrank_indexer.operations.lifecycle import change_watch, set_paused
from attentionrank_indexer.progress import follower
from attentionrank_indexer.progress.follower import Follower
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_worker.dispatch import scheduler
from attentionrank_worker.queue.coordination import Coordination
from attentionrank_worker.queue.messages import Message
from attentionrank_worker.settings import Settings
from harness.owner import PUMP, eventually
from harness.proxy import Proxy
from tests.support.steps import Steps, watch


class Dispatch:
    def __init__(self, state, coordination):
        self.state, self.coordination, self.sent = state, coordination, []
        self.scheduler = scheduler.Scheduler(state, coordination, self._send)

    def _send(self, lane, text):
        self.sent.append(Message.parse(text))

    def until(self, condition):
        eventually(lambda: self.scheduler.tick() and condition())

    def lane(self, name):
        return [message.task for message in self.sent if message.lane == name]

    def release(self, message):
        self.coordination.take(message.model_dump_json())
        self.coordination.release(message.model_dump_json())


@pytest.fixture
def proxy(search):
    with Proxy(search.url) as running:
        yield running


@pytest.fixture
def dispatch(proxy, broker, state):
    settings = Settings(_env_file=None, broker_url=broker.url, state_index=state.index)
    return Dispatch(State(Engine(Connection(proxy.url)), state.index), Coordination(settings))


@pytest.fixture
def wait(monkeypatch):
    """Stops the clock by which the dispatcher polls. Calling the result moves it on."""
    start, waited = time.monotonic(), []
    clock = SimpleNamespace(monotonic=lambda: start + sum(waited), time=time.time)
    for module in (scheduler, survey, snapshots):
        monkeypatch.setattr(module, "time", clock)
    return waited.append


def texts(count, prefix=""):
    return {f"{prefix}{n}": {"text": PUMP} for n in range(count)}


def test_work_is_bounded_live_first_fair_and_never_sent_twice(dispatch, owner, state, index):
    names = [f"{index}-{name}" for name in "ab"]
    for name in names:
        owner.fill(name, texts(90))
        watch(state, name)
        change_watch(state, name, lambda stored: setattr(stored, "backfill", True))
    owner.fill(names[0], texts(5, "live"))
    dispatch.until(lambda: len(dispatch.lane("backfill")) == 2)
    dispatch.scheduler.tick()
    assert [message.lane for message in dispatch.sent] == ["live", "backfill", "backfill"]
    for process in ("host/1/1", "host/1/2"):
        dispatch.coordination.check_in(process)
    dispatch.until(lambda: len(dispatch.lane("backfill")) == 4)
    assert Counter(task.watch for task in dispatch.lane("backfill")) == dict.fromkeys(names, 2)
    assert len({(m.task.ledger, m.task.seq_range) for m in dispatch.sent}) == 5


def test_a_lost_task_is_sent_again_and_a_held_or_paused_watch_gets_none(
    dispatch, owner, state, index, wait
):
    owner.create(index)
    watch(state, index)
    owner.fill(index, texts(3))
    dispatch.until(lambda: dispatch.sent)
    lost = dispatch.sent.pop()
    dispatch.release(lost)
    dispatch.coordination.hold(index, index, Obstacle("Busy."), back_off=False)
    assert dispatch.scheduler.tick() and not dispatch.sent
    set_paused(state, index, True)
    wait(5)
    dispatch.until(lambda: not dispatch.coordination.holds())
    assert dispatch.scheduler.tick() and not dispatch.sent
    set_paused(state, index, False)
    wait(5)
    dispatch.until(lambda: dispatch.sent)
    assert dispatch.sent[0].task.seq_range == lost.task.seq_range == (0, 2)


def test_a_sample_is_drawn_again_when_its_index_is_replaced(dispatch, owner, state, index, wait):
    def sampled_indices():
        wait(5)
        part = state.get(Part, f"{find_watch(state, f'{index}-*').watch_id}:0")
        return part and {place["_index"] for place in part.waiting}

    owner.fill(f"{index}-1", texts(100))
    watch(state, f"{index}-*")
    dispatch.until(lambda: sampled_indices() == {f"{index}-1"})
    owner.fill(f"{index}-2", texts(100))
    owner.call("DELETE", f"/{index}-1")
    dispatch.until(lambda: sampled_indices() == {f"{index}-2"})


def test_a_first_sample_takes_every_process_and_a_renewal_only_one(
    dispatch, owner, state, index, wait, monkeypatch
):
    # Nobody renews the leases here, so Redis's clock stands still.
    now = time.time()
    monkeypatch.setattr(Coordination, "_now", lambda _: now)

    def counting():
        wait(5)
        assert dispatch.scheduler.tick()
        return [task for task in dispatch.lane("backfill") if isinstance(task, Counting)]

    for process in ("host/1/1", "host/1/2"):
        dispatch.coordination.check_in(process)
    first, renewed = f"{index}-a", f"{index}-b"
    owner.fill(first, texts(250))
    watch(state, first)
    owner.create(renewed)
    watch(state, renewed)
    dispatch.until(lambda: counting() and find_watch(state, renewed).has_snapshot)
    owner.fill(renewed, texts(250))
    dispatch.until(lambda: any(task.watch == renewed for task in counting()))
    assert Counter(task.watch for task in counting()) == {first: 2, renewed: 1}


def test_small_live_batches_go_out_together_and_then_writes_gather(
    dispatch, owner, state, index, wait, monkeypatch
):
    monkeypatch.setattr(follower, "time", scheduler.time)
    owner.create(index, shards=10, settings={"refresh_interval": "100ms"})
    watch(state, index)
    owner.fill(index, texts(45))
    dispatch.until(lambda: dispatch.sent)
    owner.fill(index, texts(45, "later"))
    wait(0.5)
    dispatch.scheduler._next_poll = 0
    assert dispatch.scheduler.tick()
    assert len({task.ledger for task in dispatch.lane("live")}) == len(dispatch.sent) == 10
    wait(5)
    dispatch.until(lambda: len(dispatch.sent) > 10)


def test_only_the_leader_sends(dispatch, owner, state, index):
    owner.create(index)
    watch(state, index)
    owner.fill(index, texts(1))
    dispatch.coordination.lead("another")
    assert not dispatch.scheduler.tick() and not dispatch.sent


def test_an_error_in_one_watch_stalls_no_other(dispatch, owner, state, index, monkeypatch):
    buggy, damaged, healthy = names = [f"{index}-{name}" for name in "abc"]
    for name in names:
        owner.create(name)
        watch(state, name)
        owner.fill(name, texts(1))
    owner.call("POST", f"/{state.index}/_update/watch:{damaged}", {"doc": {"fields": 7}})
    update = Follower.update

    def update_or_fail(self, watch, *others):
        if watch.name == buggy:
            raise KeyError("private text")
        update(self, watch, *others)

    monkeypatch.setattr(Follower, "update", update_or_fail)
    dispatch.until(lambda: dispatch.sent)
    assert [task.watch for task in dispatch.lane("live")] == [healthy]
    causes = {name: str(w.obstacles) for name, w in dispatch.coordination.reports().items()}
    assert "KeyError" in causes[buggy] and "private" not in causes[buggy]
    assert "damaged" in causes[damaged]


def test_idle_watches_share_their_polling(dispatch, idle, owner, state, index, proxy, wait):
    def tick_for(seconds):
        proxy.requests.clear()
        for _ in range(seconds * 5):
            wait(0.2)
            dispatch.scheduler.tick()
        return [request.path for request in proxy.requests]

    owner.create(index)
    names = [f"{index}-{n}" for n in range(10)]
    aliases = [{"add": {"index": index, "alias": name}} for name in names]
    owner.call("POST", "/_aliases", {"actions": aliases})
    for number, name in enumerate(names):
        watch(state, name, target=f"tags{number}")
    tick_for(12)
    assert all(find_watch(state, name).has_snapshot for name in names)
    assert len(tick_for(10)) < 4 * 10

    # One that takes over asks no more of the owner's indices than one that was there.
    dispatch.scheduler, first = (
        Dispatch(dispatch.state, dispatch.coordination).scheduler,
        dispatch.scheduler,
    )
    dispatch.scheduler.id = first.id
    assert not any("_refresh" in path for path in tick_for(2))

    dispatch.scheduler = first
    owner.put(index, "1", {"text": PUMP})
    wait(1.01)
    dispatch.until(lambda: dispatch.lane("live"))

    proxy.requests.clear()
    assert len(idle.but(search_url=proxy.url)("status", "--json").json["watches"]) == 10
    # For each watch, one request resolves its alias and one counts its stamps.
    assert len(proxy.requests) < 2 * 10 + 10


def test_fresh_writes_get_turns_behind_a_mass_update(owner, state, index):
    owner.create(index)
    watch(state, index)
    owner.fill(index, texts(2100))
    behind = Steps(state, index).follower()
    oldest = behind.cut(["live"], [], [], 10)
    newest = behind.cut(["live"], [oldest], [], 10)
    assert behind.is_mass_update
    assert (oldest.seq_range, newest.seq_range) == ((0, 9), (2090, 2099))
