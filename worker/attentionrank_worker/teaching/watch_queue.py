"""A teaching queue on a watch's stored sample, which follows the examples in the state index."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.fitting import Sampled
from attentionrank.topics.model import TopicModel
from attentionrank.topics.teaching.joint_queue import TOPICS, JointQueue
from attentionrank.topics.teaching.queue import TeachingQueue
from attentionrank_indexer.corpus.examples import Example, locate, stored_examples
from attentionrank_indexer.corpus.fitting import SampledDocument, read_sample
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.documents.content import Address
from attentionrank_indexer.search.snippets import title_and_body
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.operations.topics import require_topics, watch_lists
from attentionrank_worker.tagging.documents import SampleReader
from attentionrank_worker.tagging.loading import WatchExtractors
from attentionrank_worker.tagging.topic_list import field_of_list, list_name
from attentionrank_worker.tagging.watch_extractor import WatchExtractor

SAMPLE_SIZE = 2000
"""The size of a teaching queue's sample, in which each pair of documents is compared.

The queue takes as many examples again, the latest.
"""


@dataclass(frozen=True)
class Proposed:
    """The values of one list that a document is said or thought to have."""

    topics: list[Topic]
    further: Sequence[Topic] = ()
    """The next likeliest values."""
    example: Example | None = None
    """The example that says so, or None if the values are our guess."""


@dataclass(frozen=True)
class Question:
    """A document, and what is proposed for it under "topics" and under each facet's NAME."""

    address: Address
    title: str
    text: str
    lists: Mapping[str, Proposed]

    @classmethod
    def of(cls, hit: Hit, lists: Mapping[str, Proposed]) -> "Question":
        title, text = title_and_body(hit.source, list(hit.watch.fields))
        return cls(hit.address, title, text, lists)

    @property
    def example(self) -> Example | None:
        """The example of the first list that has one."""
        return next((some.example for some in self.lists.values() if some.example), None)


def taught_topics(taxonomy: Taxonomy, example: Example) -> list[Topic]:
    """An example's topics, as far as the list still has them."""
    return list(dict.fromkeys(filter(None, map(taxonomy.resolve, example.topics))))


def _is_outdated(example: Example, taxonomy: Taxonomy) -> bool:
    """Whether all its values have left the list. Shown without them, it would say "none fits"."""
    return bool(example.topics) and not taught_topics(taxonomy, example)


def stored_questions(state: State, watch: Watch) -> list[Question]:
    """The examples, oldest first. A document that people and a model have taught comes twice."""
    lists, by_labeller = watch_lists(state, watch), dict[object, tuple[Hit, dict[str, Proposed]]]()
    for example, hit in locate(stored_examples(state, watch), Lookup(state, watch)):
        if (name := list_name(example.field)) in lists and not _is_outdated(example, lists[name]):
            _, said = by_labeller.setdefault((hit.address, example.model), (hit, {}))
            said[name] = Proposed(taught_topics(lists[name], example), example=example)
    return [
        Question.of(hit, {name: said[name] for name in lists if name in said})
        for hit, said in by_labeller.values()
    ]


def open_queue(state: State, watch: Watch) -> "WatchQueue":
    _require_a_list_by_meaning(state, watch)  # Before the model is loaded.
    return WatchQueue(state, watch, WatchExtractors(state, "cpu", threads=1).get(watch))


def _require_a_list_by_meaning(state: State, watch: Watch) -> None:
    lists = watch_lists(state, watch)  # It says why there is none.
    awaits_topics = watch.topics_version and TOPICS not in lists
    if not (awaits_topics or any(taxonomy.by_meaning for taxonomy in lists.values())):
        raise WorkerError(
            f"All lists of {watch.name} go by words, so examples would change nothing. "
            "To correct a value, edit its synonyms."
        )


def _fitted_models(watch: Watch, tagger: WatchExtractor) -> dict[str, TopicModel]:
    """The models that can be taught, by the name of their list. Raises `WorkerError` without any."""
    loaded = {TOPICS: tagger.stats.topics, **tagger.stats.facets}
    fitted = (list_name(field) for field, fit in watch.fits.items() if fit.model)
    if models := {name: model for name in fitted if (model := loaded.get(name))}:
        return models
    raise WorkerError(
        f"The topics of {watch.name} are not fitted yet. See what they wait for: "
        f"attentionrank status {watch.name}"
    )


class WatchQueue:
    """A watch's teaching queue, for use by one thread at a time.

    It keeps no text, so that it never shows a document that has gone.
    """

    def __init__(self, state: State, watch: Watch, tagger: WatchExtractor) -> None:
        _require_a_list_by_meaning(state, watch)
        models, extractor = _fitted_models(watch, tagger), tagger.extractor
        assert watch.snapshot, "A fit rests on one."
        self.state, self.watch, self._lookup = state, watch, Lookup(state, watch)
        self._reader, self._numbers = SampleReader(extractor), dict[Address, int]()
        self._addresses: list[Address] = []
        stored = stored_examples(state, watch)
        located = locate(stored, self._lookup)
        latest = dict([*{hit.address: (e, hit) for e, hit in located}.items()][-SAMPLE_SIZE:])
        sample = read_sample(
            state, self._lookup, watch.snapshot, [*latest.values()], most=SAMPLE_SIZE
        )
        untaught = self._read(replace(document, example=None) for document in sample)
        self._joint = JointQueue(models, untaught, extractor.embedder, extractor.rules)
        self.queues = self._joint.queues
        """The queue of each list that can be taught: under "topics", or a facet's NAME."""
        self._places: dict[str, Address | None] = {example.key: None for example in stored}
        """Where the document of each example is, by the example's key."""
        self._places |= {e.key: hit.address for e, hit in located if hit.address in latest}
        self.examples: dict[tuple[int, str], Example] = {}
        """The examples, by the document's number and the list's name."""
        self.catch_up()

    def queue_of(self, name: str) -> TeachingQueue:
        if name == TOPICS:
            require_topics(self.watch)
        if name not in self.queues:
            raise WorkerError(
                f"The list “{name}” goes by words, or is not fitted yet. See which: "
                f"attentionrank status {self.watch.name}"
            )
        return self.queues[name]

    def catch_up(self) -> None:
        """Take up what any editor has stored or forgotten since."""
        self.caught_up_at = time.time()
        fields, before = set(map(field_of_list, self.queues)), self.examples
        stored = [e for e in stored_examples(self.state, self.watch) if e.field in fields]
        places = {e.key: self._places.get(e.key, e.address) for e in stored}
        self._add(list(dict.fromkeys(filter(None, places.values()))))
        numbers = ((self._numbers.get(at), e) for e in stored if (at := places[e.key]))
        self.examples = {(n, list_name(e.field)): e for n, e in numbers if n is not None}
        for number in sorted({number for number, _ in (*before, *self.examples)}):
            ids = {
                name: e.topics for name in self.queues if (e := self.examples.get((number, name)))
            }
            said = self._joint.sample[number].annotations
            self._joint.annotate(number, replace(said, ids=ids.pop(TOPICS, None), facets=ids))

    def choose(
        self, taken: Collection[Address] = (), barred: Collection[Address] = ()
    ) -> Iterator[Address]:
        """The documents most worth an answer, best first."""
        numbers = (
            [self._numbers[a] for a in some if a in self._numbers] for some in (taken, barred)
        )
        return (self._addresses[number] for number in self._joint.choose(*numbers))

    def address_of(self, number: int) -> Address:
        return self._addresses[number]

    def model_labelled(self) -> list[Address]:
        numbers = (n for (n, _), example in self.examples.items() if example.by == "model")
        return [self._addresses[number] for number in dict.fromkeys(numbers)]

    def questions(
        self, addresses: Iterable[Address], count: int, further: int = 5
    ) -> list[Question]:
        """The questions about the first `count` of these documents that still exist."""
        found, waiting = list[Question](), iter(addresses)
        while some := list(islice(waiting, count - len(found))):
            self._add(some)
            found += (self._question(hit, further) for hit in self._lookup.documents(some))
        return found

    def _question(self, hit: Hit, further: int) -> Question:
        number = self._numbers.get(hit.address)
        if number is None:  # It has no text that the model reads.
            return Question.of(hit, {name: Proposed([]) for name in self.queues})
        lists = {}
        for name, guess in self._joint.proposals(number, further).items():
            example, taxonomy = self.examples.get((number, name)), self.queues[name].taxonomy
            if example and _is_outdated(example, taxonomy):
                example = None
            topics = taught_topics(taxonomy, example) if example else guess.topics
            others = [t for t in (*guess.topics, *guess.further) if t not in topics]
            lists[name] = Proposed(topics, others[:further], example)
        return Question.of(hit, lists)

    def _add(self, addresses: Sequence[Address]) -> None:
        hits = self._lookup.documents([a for a in addresses if a not in self._numbers])
        for sampled in self._read(SampledDocument(hit, None) for hit in hits):
            self._joint.add(sampled)

    def _read(self, documents: Iterable[SampledDocument]) -> list[Sampled]:
        sample = []
        for document, sampled in self._reader.read(documents):
            self._numbers[document.hit.address] = len(self._addresses)
            self._addresses.append(document.hit.address)
            sample.append(sampled)
        return sample
