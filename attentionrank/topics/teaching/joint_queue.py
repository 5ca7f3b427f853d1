"""One teaching queue for the topics and all facets that go by meaning. A document answers them all."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from attentionrank.model.embedder import Embedder
from attentionrank.rules import Rules
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.fitting import Sampled
from attentionrank.topics.model import TopicModel
from attentionrank.topics.teaching.choosing import choose
from attentionrank.topics.teaching.queue import LanguageQueue, SuggestedTopics, TeachingQueue

TOPICS = "topics"
"""The name of the list of topics. No facet may have it."""


class JointQueue:
    """The teaching queues of all lists. Documents go by their place in `sample`, lists by name."""

    def __init__(
        self,
        models: Mapping[str, TopicModel],
        sample: Sequence[Sampled],
        embedder: Callable[[str], Embedder],
        rules: Rules,
    ) -> None:
        self.queues = {
            name: TeachingQueue(model, model.taxonomy(rules), embedder)
            for name, model in models.items()
            if model.by_meaning
        }
        """The queue of each list that can be taught. The report on its quality reads it."""
        self.sample: list[Sampled] = []
        self.add(*sample)

    def add(self, *sample: Sampled) -> None:
        """Add documents at the end of the sample."""
        numbers: dict[str, list[int]] = defaultdict(list)
        for number, (summary, _) in enumerate(sample, len(self.sample)):
            numbers[summary.language].append(number)
        self.sample += sample
        for name, queue in self.queues.items():
            for code, some in numbers.items():
                queue.add(code, {number: _seen_by(name, self.sample[number]) for number in some})

    def annotate(self, number: int, annotations: Annotations) -> None:
        self.sample[number] = sampled = self.sample[number]._replace(annotations=annotations)
        for name, part in self._parts(sampled.summary.language).items():
            part.annotate(number, _seen_by(name, sampled))

    def choose(self, taken: Collection[int] = (), barred: Collection[int] = ()) -> Iterator[int]:
        """The documents most worth an answer, best first. Others are answering the `taken` ones.

        A document whose answer leaves a list out comes again.
        """

        def of_language(code: str) -> Iterator[tuple[float, int]]:
            parts = list(self._parts(code).values())
            numbers, rows, similarity = parts[0].numbers, parts[0].rows, parts[0].similarity
            asked, passed = ({rows[n] for n in some if n in rows} for some in (taken, barred))
            answered = set.intersection(*(set(part.answered) for part in parts))
            lists = [part.unseen_topics() for part in parts]
            chosen = choose(similarity, lists, sorted(answered | asked), passed)
            return ((-gain, numbers[row]) for gain, row in chosen)

        codes = dict.fromkeys(code for queue in self.queues.values() for code in queue.by_language)
        return (number for _, number in heapq.merge(*map(of_language, codes)))

    def proposals(self, number: int, further: int = 5) -> dict[str, SuggestedTopics]:
        parts = self._parts(self.sample[number].summary.language)
        unserved = {name: SuggestedTopics([], []) for name in self.queues}
        return unserved | {name: part.proposal(number, further) for name, part in parts.items()}

    def _parts(self, code: str) -> dict[str, LanguageQueue]:
        """The part of each list that serves a language. Found topics do not serve all."""
        return {n: q.by_language[code] for n, q in self.queues.items() if code in q.by_language}


def _seen_by(name: str, sampled: Sampled) -> Sampled:
    summary, annotations = sampled
    return sampled if name == TOPICS else Sampled(summary, annotations.of_facet(name))
