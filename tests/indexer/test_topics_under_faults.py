"""Snapshots, fits and examples, one step at a time, while their index is closed or replaced."""

import time
from types import SimpleNamespace

import pytest

from attentionrank_indexer.corpus import fitting, renewal, snapshots
from attentionrank_indexer.corpus.blobs import Piece, blob_of, load_blob
from attentionrank_indexer.corpus.examples import forget_examples, stored_examples
from attentionrank_indexer.corpus.fitting import Fitting, run_fitting
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.corpus.publication import delete_unused
from attentionrank_indexer.corpus.sample import Counting, Sampling, run_counting, sketches
from attentionrank_indexer.corpus.snapshots import Snapshotter
from attentionrank_indexer.corpus.tables import StoredTables, unpack
from attentionrank_indexer.corpus.topics import load_lists
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.operations.lifecycle import end_watch, request_refit, set_paused
from attentionrank_indexer.progress.batch import run_batch
from attentionrank_indexer.watches.kept_analyses import StoredAnalysis
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_indexer.watches.watch_settings import WatchSettings
from attentionrank_worker.operations.watching import start_watch
from attentionrank_worker.tagging.loading import WatchExtractors
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.teaching.answers import Answer, store_answers
from tests.support import news
from tests.support.steps import Steps

SECTIONS = ("markets", "health", "cooking", "space")
EXAMPLE, TOPICS = "space-0-3", "keyphrases_topics"


class Work(Steps):
    """With the real model, on an alias of one index."""

    def __init__(self, state, owner, alias):
        super().__init__(state, alias)
        self.owner, self.member = owner, f"{alias}-1"
        self.extractors, self.snapshotter = WatchExtractors(state, "cpu", 1), None

    @property
    def watch(self):
        return find_watch(self.state, self.index)

    @property
    def listed(self):
        return {topic["id"] for topic in load_lists(self.state, self.watch)["topics"]}

    def run(self, task):
        if isinstance(task, Fitting):
            run_fitting(self.state, task, self.extractors.fitter)
        elif isinstance(task, Counting):
            run_counting(self.state, task, self.extractors.get)
        else:
            run_batch(self.state, task, self.extractors.get, lambda: None)

    def next_task(self):
        """Of the sampling. None once it is published."""
        self.snapshotter = self.snapshotter or Snapshotter(self.state)
        self.snapshotter.update(self.follower(), [], [])
        task = self.snapshotter.next_task(self.watch)
        self.snapshotter = task and self.snapshotter
        return task

    def next_fitting(self):
        while isinstance(task := self.next_task(), Counting):
            self.run(task)
        return task

    def publish(self):
        while task := self.next_task():
            self.run(task)

    def teach(self, id_, *topics):
        store_answers(self.state, self.watch, [Answer("", id_, topics)])
        request_refit(self.state, self.index)

    def close(self):
        self.owner.call("POST", f"/{self.member}/_close")

    def open(self):
        self.owner.call("POST", f"/{self.member}/_open", wait_for_active_shards="1")

    def split(self):
        source, self.member = self.member, f"{self.member}1"
        self.owner.resize("split", source, self.member, shards=2)
        self.move_alias(source)

    def move_alias(self, source):
        swap = [{"add": {"index": self.member, "alias": self.index}}]
        swap += [{"remove_index": {"index": source}}]
        self.owner.call("POST", "/_aliases", {"actions": swap})

    def swap_cooking_for_sport(self):
        """Returns a topic that the next renewal drops."""
        topic = self.owner.stamp(self.index, "cooking-0-2")["topics"][0]
        gone = [{"delete": {"_id": id_}} for id_ in news.sources(28, *SECTIONS) if "cooking" in id_]
        self.owner.client.bulk(body=gone, index=self.index)
        self.owner.fill(self.index, news.sources(28, "football"))
        self.run_all()
        return topic


@pytest.fixture
def work(idle, owner, state, index):
    """The topics are found, and every document is tagged."""
    owner.create(f"{index}-1", aliases={index: {}})
    owner.fill(index, news.sources(28, *SECTIONS))
    idle("backfill", index, "--fields", "text")
    work = Work(state, owner, index)
    work.publish()
    work.run_all()
    return work


def test_a_watch_that_ends_while_its_sample_is_read_leaves_no_vector(idle, owner, state, index):
    owner.fill(index, news.sources(28, *SECTIONS))
    idle("backfill", index, "--fields", "text", "--profile", "turbo")
    work = Work(state, owner, index)
    watch, task = work.watch, work.next_task()

    def count_after_the_end(*arguments):
        end_watch(state, watch, forget=True)
        counter.count = extractor.count
        return counter.count(*arguments)

    extractor = work.extractors.get(watch)
    counter = SimpleNamespace(batches=extractor.batches, count=count_after_the_end)
    run_counting(state, task, lambda _: counter)
    state.engine.refresh(state.index)
    assert state.keys(StoredAnalysis, watch.watch_id) == state.keys(Piece, watch.watch_id) == []


def test_new_topics_are_not_fitted_on_a_stale_sample(work, idle):
    work.swap_cooking_for_sport()
    idle("watch", work.index, "--topic-count", 30)
    assert isinstance(work.next_task(), Counting)


def test_a_change_of_settings_outlasts_a_renewal_that_deletes_the_topics_it_read(work):
    replaced = work.watch.fitted
    work.swap_cooking_for_sport()

    def change_during_a_renewal(settings):
        if work.watch.fitted == replaced:
            work.publish()
            delete_unused(work.state, work.index, work.watch.watch_id)
        return settings.model_copy(update={"top": 3})

    start_watch(work.state, work.index, WatchSettings(), change_during_a_renewal, print)
    assert stored_settings(work.state, work.watch).top == 3
    assert work.watch.fitted.taxonomy != replaced.taxonomy


def test_a_fit_that_began_on_a_sample_just_replaced_does_not_wait_for_ever(work, idle):
    """The dispatcher's copy of a watch can be a moment older than the snapshot it has published."""
    replaced = work.watch.snapshot
    work.owner.fill(work.index, news.sources(2, "football"))
    request_refit(work.state, work.index, new_sample=True)
    work.publish()
    idle("backfill", work.index, "--topic-count", 3)
    follower, work.snapshotter = work.follower(), Snapshotter(work.state)
    follower.watch = follower.watch.model_copy(update={"snapshot": replaced})
    work.snapshotter.update(follower, [], [])
    assert work.state.get(Sampling, work.watch.watch_id).snapshot.number == replaced.number
    work.publish()  # It gives that sampling up,
    work.publish()  # and fits the present sample.
    assert work.watch.has_snapshot and work.watch.snapshot.number > replaced.number


def test_an_index_that_is_closed_for_a_moment_does_not_pass_for_an_empty_one(work, monkeypatch):
    listed, state = work.listed, work.state
    work.teach(EXAMPLE, min(listed))

    def closed_during(function):
        def rigged(*arguments):
            work.close()
            try:
                result = function(*arguments)
                return result if isinstance(result, list) else list(result)
            finally:
                work.open()

        return rigged

    def assert_waits(step, *place):
        with monkeypatch.context() as patch, pytest.raises(Unavailable):
            patch.setattr(*place, closed_during(getattr(*place)))
            step()

    task = work.next_fitting()
    assert_waits(lambda: work.run(task), Lookup, "documents")
    assert len(stored_examples(state, work.watch)) == 1
    assert_waits(lambda: work.run(task), fitting, "read_sample")
    work.close()
    with pytest.raises(Unavailable):
        work.run(task)
    work.open()
    work.publish()

    assert_waits(work.next_task, snapshots, "population")
    work.owner.fill(work.index, news.sources(4, *SECTIONS, seed=1))
    task = work.next_task()
    work.close()
    with pytest.raises(Unavailable):
        work.run(task)
    work.open()
    work.run(task)
    work.publish()
    assert work.watch.snapshot.documents == 128 and len(work.listed & listed) > len(listed) / 2


def test_a_resized_copy_keeps_the_sample_an_edited_example_and_an_unfinished_retag(work):
    owner, index, topic = work.owner, work.index, work.owner.stamp(work.index, "health-0-1")
    work.teach(EXAMPLE, *topic["topics"])
    work.publish()
    work.follower()  # The retag begins.
    work.split()
    owner.put(
        index,
        EXAMPLE,
        {"text": owner.get(index, EXAMPLE)["_source"]["text"] + " See above."},
        refresh="true",
    )
    work.run_all()
    assert set(owner.stamp(index, EXAMPLE)["topics"]) == set(topic["topics"])
    assert work.ledger().reached == work.watch.wanted

    watch = work.watch
    assert (
        len(list(fitting.read_sample(work.state, Lookup(work.state, watch), watch.snapshot))) == 111
    )
    request_refit(work.state, index)
    work.publish()
    assert [e.index for e in stored_examples(work.state, work.watch)] == [work.member]


def test_a_stranger_with_an_examples_id_does_not_become_one(work):
    work.teach(EXAMPLE)
    work.publish()
    source, work.member = work.member, f"{work.index}-2"
    work.owner.fill(work.member, {EXAMPLE: {"text": " ".join(news.SENTENCES["health"])}})
    work.move_alias(source)
    work.run_all()
    assert work.owner.topics(work.index, EXAMPLE)


def test_a_renewal_keeps_a_topic_that_gets_an_example_meanwhile(work):
    old_copy = work.owner.get(work.index, "cooking-0-2")["_source"]
    topic = work.swap_cooking_for_sport()
    work.run(work.next_fitting())
    fitted = work.state.get(Sampling, work.watch.watch_id).fits["topics"]
    assert topic not in {listed["id"] for listed in load_blob(work.state, fitted.taxonomy)}
    work.teach(EXAMPLE, topic)
    work.publish()  # The renewal, and then the fit that was asked for.
    work.publish()
    work.run_all()
    assert work.owner.stamp(work.index, EXAMPLE)["topics"] == [topic]

    # Once the topic has gone, no old copy of a document brings it back.
    forget_examples(work.state, work.watch)
    work.owner.fill(work.index, news.sources(20, "tennis"))
    work.publish()
    work.run_all()
    assert topic not in work.listed
    work.owner.put(work.index, "old", old_copy)
    work.run_all()
    assert topic not in work.owner.stamp(work.index, "old")["topics"]


def test_a_late_twin_of_a_fit_does_not_answer_the_next_request(work):
    request_refit(work.state, work.index, new_sample=True)
    task = work.next_fitting()

    def overtaken(*given):
        fit = work.extractors.fitter(work.watch).fit(*given)
        work.run(task)
        work.publish()
        work.teach(EXAMPLE)
        work.next_fitting()
        return fit

    run_fitting(work.state, task, lambda _: SimpleNamespace(fit=overtaken))
    assert work.state.get(Sampling, work.watch.watch_id).fits == {}


def test_a_deletion_during_a_sampling_costs_no_topic(work):
    listed = work.listed
    work.owner.fill(work.index, news.sources(28, "markets", "health", "space", seed=1))
    task = work.next_fitting()
    gone = [
        {"delete": {"_id": id_}}
        for id_ in work.owner.sources(work.index)
        if "markets" not in id_ and "health" not in id_
    ]
    work.owner.client.bulk(body=gone, index=work.index, refresh=True)
    work.run(task)
    work.publish()
    assert work.listed >= listed


def stored_of_the_sample(work):
    """The ids with a sketch, and the counted phrases, in any record of the state index."""
    state, watch = work.state, work.watch
    work.publish()
    work.next_task()  # What a snapshot replaces goes at the next look.
    blobs = {blob_of(key) for key in state.keys(Piece, watch.watch_id)} - work.watch.fitted.blobs
    tables = state.get_many(StoredTables, state.keys(StoredTables, watch.watch_id)).values()
    phrases = {
        p
        for stored in tables
        for table in unpack(stored.packed).values()
        for p in table.frequencies
    }
    return {entry.address.id for entry in sketches(state, blobs)}, phrases


def test_what_deleted_documents_left_is_gone_within_a_day(work, monkeypatch):
    owner, index, listed = work.owner, work.index, work.listed
    secret = {f"secret-{n}": {"text": f"The zeppelin landed in Zanzibar at {n}."} for n in range(3)}
    owner.fill(index, secret)
    request_refit(work.state, index, new_sample=True)
    ids, phrases = stored_of_the_sample(work)
    work.run_all()
    assert secret.keys() <= ids and {"zanzibar", "zeppelin"} <= phrases

    owner.call("DELETE", f"/{index}/_doc/secret-0", refresh="true")
    work.run_all()
    writes, model = owner.writes(index), work.watch.topics.model
    assert "secret-0" in stored_of_the_sample(work)[0]
    set_paused(work.state, index, True)
    now = time.time()
    monkeypatch.setattr(renewal, "time", SimpleNamespace(time=lambda: now + 21 * 3600))
    ids, phrases = stored_of_the_sample(work)
    assert "secret-0" not in ids and "secret-1" in ids and not {"zanzibar", "zeppelin"} & phrases
    set_paused(work.state, index, False)
    work.run_all()
    assert (owner.writes(index), work.watch.topics.model) == (writes, model)

    monkeypatch.undo()
    owner.client.bulk(body=[{"delete": {"_id": id_}} for id_ in ids], index=index, refresh=True)
    assert stored_of_the_sample(work) == (set(), set()) and work.listed >= listed
    request_refit(work.state, index, new_sample=True)
    work.publish()
    assert work.watch.topics.model != model and work.listed >= listed


def test_the_topics_of_an_index_that_stays_small_go_in_the_end(work, monkeypatch):
    owner, index = work.owner, work.index
    owner.fill(index, news.sources(14, "markets", "health", "space", seed=1))
    work.publish()
    topic = owner.stamp(index, "cooking-0-2")["topics"][0]
    gone = [{"delete": {"_id": id_}} for id_ in owner.sources(index) if "cooking" in id_]
    owner.client.bulk(body=gone, index=index, refresh=True)
    work.publish()
    assert topic in work.listed and work.watch.topics.small_since
    monkeypatch.setattr(renewal, "_SETTLE_SECONDS", 0)
    work.publish()
    assert topic not in work.listed and not work.watch.topics.small_since
