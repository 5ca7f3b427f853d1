"""A teaching queue on a watch's stored sample, which follows the examples in the state index."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.fitting import Sampled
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
from attentionrank_worker.operations.topics import require_topics, watch_taxonomy
from attentionrank_worker.tagging.documents import SampleReader
from attentionrank_worker.tagging.loading import WatchExtractors
from attentionrank_worker.tagging.watch_extractor import WatchExtractor

SAMPLE_SIZE = 2000
"""A teaching queue compares each document with each. It takes as many examples again, the latest."""


@dataclass(frozen=True)
class Question:
    """A document, and the topics that it is said or thought to have."""

    address: Address
    title: str
    text: str
    topics: list[Topic]
    further: Sequence[Topic] = ()
    example: Example | None = None

    @classmethod
    def of(cls, hit: Hit, topics: list[Topic], example: Example | None = None) -> "Question":
        title, text = title_and_body(hit.source, list(hit.watch.fields))
        return cls(hit.address, title, text, topics, example=example)


def taught_topics(taxonomy: Taxonomy, example: Example) -> list[Topic]:
    """Those that the list still has."""
    return list(dict.fromkeys(filter(None, map(taxonomy.resolve, example.topics))))


def stored_questions(state: State, watch: Watch) -> list[Question]:
    """The examples, oldest first."""
    taxonomy = watch_taxonomy(state, watch)
    located = locate(stored_examples(state, watch), Lookup(state.engine, watch))
    return [Question.of(hit, taught_topics(taxonomy, e), e) for e, hit in located]


def open_queue(state: State, watch: Watch) -> "WatchQueue":
    require_topics(watch)
    return WatchQueue(state, watch, WatchExtractors(state, "cpu", threads=1).get(watch))


class WatchQueue:
    """It keeps no text, so that it never shows a document that has gone. Not for several threads."""

    def __init__(self, state: State, watch: Watch, tagger: WatchExtractor) -> None:
        watch_taxonomy(state, watch)  # It says why there is none.
        if not (tagger.stats.topics and watch.snapshot and watch.topics and watch.topics.model):
            raise WorkerError(
                f"The topics of {watch.name} are not fitted yet. See what they wait for: "
                f"attentionrank status {watch.name}"
            )
        self._state, self.watch, self._lookup = state, watch, Lookup(state.engine, watch)
        self._reader, self._numbers = SampleReader(tagger.extractor), dict[Address, int]()
        self._addresses: list[Address] = []
        located = locate(stored_examples(state, watch), self._lookup)[-SAMPLE_SIZE:]
        sample = self._read(
            read_sample(state, self._lookup, watch.snapshot, located, most=SAMPLE_SIZE)
        )
        self._places: dict[str, Address | None] = {
            e.key: None for e in stored_examples(state, watch)
        }
        self._places |= {example.key: hit.address for example, hit in located}
        """Where the document of each example is, by the example's key."""
        self.examples = {
            self._numbers[h.address]: e for e, h in located if h.address in self._numbers
        }
        """By the document's number."""
        model, embedder = tagger.stats.topics, tagger.extractor.embedder
        self.queue = TeachingQueue(
            model, tagger.taxonomy, sample, embedder, tagger.settings.topics != "auto"
        )

    def catch_up(self) -> None:
        """With what any editor has stored or forgotten since."""
        stored, before = stored_examples(self._state, self.watch), self.examples
        places = {e.key: self._places.get(e.key, e.address) for e in stored}
        self._add([address for address in places.values() if address])
        numbers = ((self._numbers.get(at), e) for e in stored if (at := places[e.key]))
        self.examples = {number: example for number, example in numbers if number is not None}
        for number in before.keys() | self.examples.keys():
            ids = self.examples[number].topics if number in self.examples else None
            self.queue.annotate(number, replace(self.queue.sample[number].annotations, ids=ids))

    def choose(
        self, taken: Collection[Address] = (), barred: Collection[Address] = ()
    ) -> Iterator[Address]:
        """The documents most worth an answer, best first."""
        numbers = (
            [self._numbers[a] for a in some if a in self._numbers] for some in (taken, barred)
        )
        return (self._addresses[number] for number in self.queue.choose(*numbers))

    def model_labelled(self) -> list[Address]:
        return [self._addresses[n] for n, example in self.examples.items() if example.by == "model"]

    def questions(
        self, addresses: Iterable[Address], count: int, further: int = 5
    ) -> list[Question]:
        """About the first of these that still exist."""
        found, waiting = list[Question](), iter(addresses)
        while some := list(islice(waiting, count - len(found))):
            self._add(some)
            found += (self._question(hit, further) for hit in self._lookup.documents(some))
        return found

    def _question(self, hit: Hit, further: int) -> Question:
        number = self._numbers.get(hit.address)
        if number is None:  # It has no text that the model reads.
            return Question.of(hit, [])
        proposal, example = self.queue.proposal(number, further), self.examples.get(number)
        topics = taught_topics(self.queue.taxonomy, example) if example else proposal.topics
        others = [t for t in (*proposal.topics, *proposal.further) if t not in topics]
        return replace(Question.of(hit, topics, example), further=others[:further])

    def _add(self, addresses: Sequence[Address]) -> None:
        hits = self._lookup.documents([a for a in addresses if a not in self._numbers])
        for sampled in self._read(SampledDocument(hit, None) for hit in hits):
            self.queue.add(sampled)

    def _read(self, documents: Iterable[SampledDocument]) -> list[Sampled]:
        sample = []
        for document, sampled in self._reader.read(documents):
            self._numbers[document.hit.address] = len(self._addresses)
            self._addresses.append(document.hit.address)
            sample.append(sampled)
        return sample
