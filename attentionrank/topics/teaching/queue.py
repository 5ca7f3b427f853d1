"""A fitted model beside a sample, which takes each answer at once, without a new fit."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from attentionrank.model.embedder import Embedder
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.examples import TrainingExample
from attentionrank.topics.fitting import ExampleMaker, Sampled
from attentionrank.topics.model import TopicModel
from attentionrank.topics.scored_sample import ScoredSample, Taught
from attentionrank.topics.teaching.choosing import UnseenTopics, choose


@dataclass(frozen=True)
class SuggestedTopics:
    topics: list[Topic]
    """What the model gives, without the ancestors that these bring anyway."""
    further: list[Topic]
    """The next likeliest topics."""


class LanguageQueue:
    def __init__(self, queue: "TeachingQueue", scored: ScoredSample, numbers: list[int]) -> None:
        self.scored, self._limits = scored, queue.model.limits
        self.numbers = numbers
        """The place of each row in the whole sample."""
        self._taxonomy = taxonomy = queue.taxonomy
        self._as_example = ExampleMaker(scored.scorer, taxonomy, queue.labels_are_whole)
        self._examples: dict[int, TrainingExample] = {}
        self._taught: Taught | None = None
        for row, number in enumerate(numbers):
            self.annotate(row, queue.sample[number])

    def annotate(self, row: int, sampled: Sampled) -> None:
        self._examples.pop(row, None)
        if example := self._as_example(sampled):
            self._examples[row] = example
        self._taught = None

    @property
    def taught(self) -> Taught:
        if self._taught is None:
            self._taught = self.scored.taught(dict(self._examples), self._limits)
        return self._taught

    @property
    def answered(self) -> list[int]:
        return [row for row, example in self._examples.items() if example.wrong is None]

    def unseen_topics(self) -> UnseenTopics:
        seen = {topic for example in self._examples.values() for topic in example.right}
        return UnseenTopics(self.scored.proposed, seen)

    def listed(self, topic_numbers: Iterable[int]) -> list[Topic]:
        """The topics with these numbers, as the list in use has them."""
        topics = (self._taxonomy.successor(self.scored.scorer.topics[n]) for n in topic_numbers)
        return list(dict.fromkeys(filter(None, topics)))


class TeachingQueue:
    """The teaching queue of one list. Documents go by their place in `sample`."""

    def __init__(
        self,
        model: TopicModel,
        taxonomy: Taxonomy,
        sample: Sequence[Sampled],
        embedder: Callable[[str], Embedder],
        labels_are_whole: bool = True,
    ) -> None:
        self.model, self.taxonomy, self.sample = model, taxonomy, list(sample)
        self.embedder, self.labels_are_whole = embedder, labels_are_whole
        self.by_language: dict[str, LanguageQueue] = {}
        numbers: dict[str, list[int]] = defaultdict(list)
        for number, (summary, _) in enumerate(sample):
            numbers[summary.language].append(number)
        for code, some in numbers.items():
            self._begin(code, some)

    def add(self, sampled: Sampled) -> int:
        """Add a document from outside the sample, and give its place."""
        number, code = len(self.sample), sampled.summary.language
        self.sample.append(sampled)
        if part := self.by_language.get(code):
            part.numbers.append(number)
            part.annotate(part.scored.add(sampled.summary), sampled)
        else:
            self._begin(code, [number])
        return number

    def annotate(self, number: int, annotations: Annotations) -> None:
        if annotations != self.sample[number].annotations:
            self.sample[number] = sampled = self.sample[number]._replace(annotations=annotations)
            if part := self.by_language.get(sampled.summary.language):
                part.annotate(part.numbers.index(number), sampled)

    def choose(self, taken: Collection[int] = (), barred: Collection[int] = ()) -> Iterator[int]:
        """The documents most worth an answer, best first. Others are answering the `taken` ones."""
        return choose_for_all([self], taken, barred)

    def proposal(self, number: int, further: int = 5) -> SuggestedTopics:
        """The topics that the answers so far give a document, its own answer apart."""
        part = self.by_language.get(self.sample[number].summary.language)
        if part is None:
            return SuggestedTopics([], [])
        row = part.numbers.index(number)
        probabilities = part.taught.probabilities[row]
        given = part.listed(part.taught.picked(row))
        above = {ancestor for topic in given for ancestor in self.taxonomy.lineage(topic)[:-1]}
        ranked = part.listed(part.scored.topics[row, np.argsort(-probabilities, kind="stable")])
        others = [topic for topic in ranked if topic not in given and topic not in above]
        return SuggestedTopics([topic for topic in given if topic not in above], others[:further])

    def _begin(self, code: str, numbers: list[int]) -> None:
        """Start a language's queue, if the model serves it: found topics do not serve all."""
        if scorer := self.model.scorer_for(code, self.embedder):
            scored = ScoredSample(scorer, [self.sample[number].summary for number in numbers])
            self.by_language[code] = LanguageQueue(self, scored, numbers)


def choose_for_all(
    queues: Sequence[TeachingQueue], taken: Collection[int], barred: Collection[int]
) -> Iterator[int]:
    """The documents most worth an answer for several lists on one sample, best first."""

    def of_language(code: str) -> Iterator[tuple[float, int]]:
        parts = [queue.by_language[code] for queue in queues if code in queue.by_language]
        numbers, similarity = parts[0].numbers, parts[0].scored.similarity
        rows = {number: row for row, number in enumerate(numbers)}
        asked, passed = ({rows[n] for n in some if n in rows} for some in (taken, barred))
        answered = set.intersection(*(set(part.answered) for part in parts))
        lists = [part.unseen_topics() for part in parts]
        chosen = choose(similarity, lists, sorted(answered | asked), passed)
        return ((-gain, numbers[row]) for gain, row in chosen)

    codes = dict.fromkeys(code for queue in queues for code in queue.by_language)
    return (number for _, number in heapq.merge(*map(of_language, codes)))
