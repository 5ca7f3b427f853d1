"""Whatever happened before, a document has the topics that a fresh copy gets.

The cluster, the ledgers, the samplings and the commands are real. A stand-in gives the topics.
"""

import os
import random
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from attentionrank import Topic
from attentionrank.topics.facets import facets_of
from attentionrank_indexer.cluster.client import all_of, none_of
from attentionrank_indexer.corpus.fitting import Fitting, run_fitting
from attentionrank_indexer.corpus.sample import Counting, run_counting
from attentionrank_indexer.corpus.snapshots import Snapshotter
from attentionrank_indexer.operations import lifecycle
from attentionrank_indexer.operations.status import WatchProgress
from attentionrank_indexer.progress import ledger
from attentionrank_indexer.progress.batch import Withdrawn, run_batch
from attentionrank_indexer.watches.tagged_fields import tagged_fields
from attentionrank_indexer.watches.watch import find_watch
from attentionrank_indexer.watches.watch_settings import WatchSettings
from attentionrank_worker.operations.watching import start_watch
from attentionrank_worker.teaching.answers import Answer, store_answers
from tests.support.steps import Steps
from tests.support.word_topics import WordTopics, subject_of

SUBJECTS = ("cooking", "banking", "films", "science")
TOPICS, PATHS, FACETS = "keyphrases_topics", "keyphrases_paths", "keyphrases_facets"
_names = count()
places = st.integers(0, 10**6)


class Killed(Exception):
    pass


def kill():
    raise Killed


class History(RuleBasedStateMachine):
    def __init__(self, owner, state, index):
        super().__init__()
        self.owner, self.state, self.index = owner, state, f"{index}-{next(_names)}"
        self.steps, self.rng, self.ids = Steps(state, self.index), random.Random(0), count()
        self.texts = {}
        self.taught = {}
        """By document: the text that was taught, and its topic with its ancestors, as ids."""
        self.living = set()
        """The ids of the topics that must stay in the list."""
        self.late = []
        owner.create(self.index)
        self.configure(profile="turbo")

    @property
    def watch(self):
        return find_watch(self.state, self.index)

    def stand_in(self, watch=None):
        return WordTopics(self.state, watch or self.watch)

    def configure(self, scope=None, **changes):
        scope = WatchSettings(fields={"text": 1}, **scope or {})
        start_watch(
            self.state, self.index, scope, lambda before: before.model_copy(update=changes), print
        )

    def text(self, subject):
        filler = " ".join(f"{self.rng.getrandbits(24):x}" for _ in range(12))
        return f"{subject} {self.rng.randrange(10)} {filler}"

    def put(self, texts):
        self.texts |= texts
        self.owner.fill(self.index, {id_: {"text": text} for id_, text in texts.items()})

    def remove(self, ids):
        if ids:
            lines = [{"delete": {"_id": id_}} for id_ in ids]
            self.owner.client.bulk(body=lines, index=self.index, refresh=True)
        self.texts = {id_: text for id_, text in self.texts.items() if id_ not in ids}

    def note_the_gone(self):
        subjects = {subject_of(text) for text in self.texts.values()}
        self.living = {id_ for id_ in self.living if subject_of(id_) in subjects}

    def pick(self, items, place):
        return sorted(items)[place % len(items)]

    def next_task(self, most=999):
        """As a dispatcher that has just started would choose it."""
        follower, snapshotter = self.steps.follower(), Snapshotter(self.state)
        snapshotter.update(follower, [], [])
        if task := snapshotter.next_task(follower.watch):
            return task
        follower = self.steps.follower()
        works = ["live", "retag", "backfill"] if follower.watch.has_snapshot else ["live"]
        return None if follower.watch.paused else follower.cut(works, [], [], most)

    def run(self, task, before_write=lambda: None):
        if isinstance(task, Fitting):
            run_fitting(self.state, task, self.stand_in)
        elif isinstance(task, Counting):
            run_counting(self.state, task, self.stand_in)
        else:
            with suppress(Withdrawn, Killed):
                run_batch(self.state, task, self.stand_in, before_write)

    def work_to_the_end(self):
        for _ in range(100):
            if not (task := self.next_task() or self.next_task()):
                return
            self.run(task)
        pytest.fail("The work does not settle.")

    @initialize()
    def begin_with_one_subject(self):
        self.write("cooking", 110)
        self.edit_the_facets(["cooking"], ["cooking"], str.lower)
        self.settle()

    @rule(subject=st.sampled_from(SUBJECTS), size=st.sampled_from([3, 40]))
    def write(self, subject, size):
        self.put({str(next(self.ids)): self.text(subject) for _ in range(size)})

    @rule(place=places, is_small=st.booleans())
    def edit(self, place, is_small):
        if self.texts:
            id_ = self.pick(self.taught.keys() & self.texts.keys() or self.texts, place)
            text = self.texts[id_]
            self.put({id_: f"{text} too" if is_small else self.text(subject_of(text))})

    @rule(subject=st.sampled_from(SUBJECTS), every=st.sampled_from([1, 3]))
    def delete(self, subject, every):
        self.remove([id_ for id_, text in self.texts.items() if text.startswith(subject)][::every])
        self.note_the_gone()

    @rule()
    def empty_and_load_again(self):
        texts = sorted(self.texts.items(), key=lambda item: item[1])
        self.remove(set(self.texts))
        for part in (texts[: len(texts) * 3 // 4], texts[len(texts) * 3 // 4 :]):
            self.work_to_the_end()
            self.put(dict(part))

    @rule(document=places, topic=places)
    def teach(self, document, topic):
        taxonomy = self.stand_in().taxonomy
        if self.texts and taxonomy.topics:
            id_, topic = (
                self.pick(self.texts, document),
                taxonomy.by_id[self.pick(taxonomy.by_id, topic)],
            )
            store_answers(self.state, self.watch, [Answer("", id_, [topic.label])])
            lifecycle.request_refit(self.state, self.index)
            self.taught[id_] = self.texts[id_], [member.id for member in taxonomy.lineage(topic)]

    @rule(place=places, deletes=st.booleans())
    def edit_the_list(self, place, deletes):
        """Rename or delete a narrow topic. The list is the owner's from then on."""
        topics = list(self.stand_in().taxonomy.topics)
        if narrow := [number for number, topic in enumerate(topics) if topic.parents]:
            old = topics.pop(number := self.pick(narrow, place))
            if deletes:
                self.living.discard(old.id)
            else:
                topics.insert(number, replace(old, label=f"{old.label}er"))
            self.configure(topics=topics)

    @rule(
        kinds=st.lists(st.sampled_from(SUBJECTS), unique=True, max_size=2),
        words=st.lists(st.sampled_from(SUBJECTS), unique=True, max_size=2),
        case=st.sampled_from([str.lower, str.upper]),
    )
    def edit_the_facets(self, kinds, words, case):
        """Add, rename or delete values. A facet without values leaves the list."""
        values = {
            "Kind": [Topic(case(f"{kind} {tone}")) for kind in kinds for tone in ("dark", "light")],
            "Word": [Topic(case(word), match="words") for word in words],
        }
        self.configure(facet_list=facets_of({name: v for name, v in values.items() if v}))

    @rule(has_query=st.booleans())
    def match_the_same_by_another_query(self, has_query):
        self.configure({"query": {"exists": {"field": "text"}} if has_query else None})

    @rule(new_sample=st.booleans())
    def refit(self, new_sample):
        lifecycle.request_refit(self.state, self.index, new_sample)

    @rule()
    def cancel(self):
        lifecycle.cancel_backfill(self.state, self.index)

    @rule(paused=st.booleans())
    def pause(self, paused):
        lifecycle.set_paused(self.state, self.index, paused)

    @rule()
    def watch_again(self):
        lifecycle.end_watch(self.state, self.watch)
        self.configure(profile="turbo")

    @rule(tasks=st.integers(1, 4), fate=st.sampled_from(["run", "killed", "late"]))
    def work_a_little(self, tasks, fate):
        """The last task may be killed before its write, or run only after other things have happened."""
        late, self.late = self.late, []
        for task in late:
            self.run(task)
        for left in reversed(range(tasks)):
            if task := self.next_task(most=25):
                if fate == "late" and not left:
                    self.late.append(task)
                else:
                    self.run(task, kill if fate == "killed" and not left else lambda: None)

    @rule()
    def settle(self):
        self.pause(False)
        lifecycle.start_backfill(self.state, self.index, None)
        self.work_to_the_end()
        watch, stand_in = self.watch, self.stand_in()
        progress, listed = WatchProgress(self.state, watch), stand_in.taxonomy.by_id
        assert not (
            progress.awaits_snapshot or progress.awaits_renewal or any(progress.waiting().values())
        )
        assert self.living <= listed.keys(), "A living topic is lost."
        self.living = set(listed)
        self.note_the_gone()
        for id_, source in self.owner.sources(self.index).items():
            (result,) = stand_in.extract([watch.content({"text": source["text"]})])
            fresh = tagged_fields(watch, result, "")
            emptied = {name: [] for name in source.get(FACETS, ())}
            assert source.get(FACETS, {}) == emptied | fresh.get(FACETS, {}), "A facet differs."
            text, taught = self.taught.get(id_, ("nothing", ()))
            if source["text"].startswith(text):
                wanted = [listed[topic].label for topic in taught if topic in listed]
                assert source[TOPICS] == wanted, "An example is lost."
            else:
                paths = {
                    level: values
                    for level, values in source[PATHS].items()
                    if values or level == "lvl0"
                }
                assert (source[TOPICS], paths) == (fresh[TOPICS], fresh[PATHS]), (
                    "It differs from a fresh copy."
                )

    def teardown(self):
        self.settle()
        lifecycle.end_watch(self.state, self.watch, forget=True)
        self.owner.call("DELETE", f"/{self.index}")


def test_history_leaves_no_trace(owner, state, index):
    limits = settings(
        max_examples=int(os.environ.get("TEST_HISTORIES", 4)),
        stateful_step_count=25,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: History(owner, state, index), settings=limits)


def test_the_check_fails_if_a_new_model_reaches_only_documents_without_a_topic(
    owner, state, index, monkeypatch
):
    """That was the rule of commit 1a1c8ba."""
    history, stamps_behind = History(owner, state, index), ledger.stamps_behind
    history.begin_with_one_subject()
    without_topic = none_of({"exists": {"field": TOPICS}})
    monkeypatch.setattr(
        ledger, "stamps_behind", lambda *given: all_of(stamps_behind(*given), without_topic)
    )
    history.write("science", 3)
    history.work_to_the_end()
    history.write("science", 40)
    with pytest.raises(AssertionError, match="differs from a fresh copy"):
        history.settle()
