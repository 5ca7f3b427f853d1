"""A fitted model beside a sample that is scored once, so that each answer counts at once."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from attentionrank.model.embedder import Embedder, unit
from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.topics.arrays import by_topic, chunk_slices
from attentionrank.topics.examples import TrainingExample
from attentionrank.topics.fitting import ExampleMaker, Sampled
from attentionrank.topics.model import TopicModel
from attentionrank.topics.scorer import Scorer, Scores
from attentionrank.topics.stand_ins import stand_ins
from attentionrank.topics.summary import Summary, vectors_of
from attentionrank.topics.teaching.choosing import UnseenTopics

_WORDS_WEIGHT = 0.5


class SuggestedTopics(NamedTuple):
    topics: list[Topic]
    """What the model gives, without the ancestors that these bring anyway."""
    further: list[Topic]
    """The next likeliest topics."""


@dataclass(frozen=True)
class TeachingQueue:
    """The teaching queue of one list, with a part for each language that the model serves."""

    model: TopicModel
    taxonomy: Taxonomy
    embedder: Callable[[str], Embedder]
    by_language: dict[str, "LanguageQueue"] = field(default_factory=dict)

    def add(self, code: str, documents: Mapping[int, Sampled]) -> None:
        """Add documents of one language, by their place in the whole sample."""
        if scorer := self.model.scorer_for(code, self.embedder):
            if code not in self.by_language:
                self.by_language[code] = LanguageQueue(self, scorer.untaught())
            self.by_language[code].add(documents)


class LanguageQueue:
    """One list's documents in one language. Each has a row here, and a number in the sample."""

    def __init__(self, queue: TeachingQueue, scorer: Scorer) -> None:
        self.scorer, self._taxonomy, self._limits = scorer, queue.taxonomy, queue.model.limits
        self._as_example = ExampleMaker(scorer, queue.taxonomy, not queue.model.is_found)
        self.numbers: list[int] = []
        self.rows: dict[int, int] = {}
        self.summaries: list[Summary] = []
        self.examples: dict[int, TrainingExample] = {}
        """The examples, by row."""
        self._scored: list[Scores] = []

    def add(self, documents: Mapping[int, Sampled]) -> None:
        summaries = [sampled.summary for sampled in documents.values()]
        self.rows |= {number: row for row, number in enumerate(documents, len(self.numbers))}
        self.numbers += documents
        self.summaries += summaries
        self._scored.append(self.scorer.scores(summaries))
        for stale in ("untaught", "taught", "similarity", "_features", "_proposed"):
            vars(self).pop(stale, None)
        for number, sampled in documents.items():
            self.annotate(number, sampled)

    def annotate(self, number: int, sampled: Sampled) -> None:
        row, example = self.rows[number], self._as_example(sampled)
        if example != self.examples.get(row):
            vars(self).pop("taught", None)
            self.examples.pop(row, None)
            if example:
                self.examples[row] = example

    @property
    def answered(self) -> list[int]:
        return [row for row, example in self.examples.items() if example.wrong is None]

    @cached_property
    def untaught(self) -> Scores:
        topics = np.concatenate([some.topics for some in self._scored])
        log_odds = np.concatenate([some.log_odds for some in self._scored])
        return Scores(self.scorer, topics, log_odds, self._limits)

    @cached_property
    def taught(self) -> Scores:
        """The scores after learning from the examples. An example's come from the other examples."""
        if not self.examples:
            return self.untaught
        rows, examples = list(self.examples), list(self.examples.values())
        topics, prior = self.untaught.topics, self.untaught.log_odds
        further = stand_ins(self.scorer, examples, self.summaries)
        known = None if further else Scores(self.scorer, topics[rows], prior[rows])
        scorer, held_out = self.scorer.taught([*examples, *further], known)
        assert scorer.correction
        (vectors, tf_idf), log_odds = self._features, np.empty_like(prior)
        for some in chunk_slices(len(prior)):
            errors = scorer.correction.errors(vectors[some], tf_idf[some])
            log_odds[some] = scorer.corrected(topics[some], prior[some], errors)
        log_odds[rows] = held_out[: len(rows)]
        return Scores(scorer, topics, log_odds, self._limits)

    @cached_property
    def similarity(self) -> Floats:
        """The similarity of each pair of documents, from 0 to 1."""
        vectors, tf_idf = self._features
        centred = unit(vectors - self.scorer.prior.average)
        both = centred @ centred.T + _WORDS_WEIGHT * (tf_idf @ tf_idf.T).toarray()
        return np.asarray(np.maximum(both, 0) / (1 + _WORDS_WEIGHT), np.float32)

    @cached_property
    def _features(self) -> tuple[Floats, Any]:
        """The documents' vectors, and their sparse TF-IDF."""
        return vectors_of(self.summaries), self.scorer.prior.vocabulary.sparse_tf_idf(
            self.summaries
        )

    @cached_property
    def _proposed(self) -> Any:
        """A sparse matrix with each document's probability of the topics that the labels give it."""
        scores = Scores(self.scorer, self.untaught.topics, self.untaught.log_odds)
        is_given = [np.isin(topics, scores.picked(row)) for row, topics in enumerate(scores.topics)]
        probabilities = scores.probabilities * np.array(is_given)
        return by_topic(scores.topics, probabilities, len(self.scorer.topics)).T.tocsr()

    def unseen_topics(self) -> UnseenTopics:
        seen = {topic for example in self.examples.values() for topic in example.right}
        return UnseenTopics(self._proposed, seen)

    def proposal(self, number: int, further: int) -> SuggestedTopics:
        """The topics that the answers so far give a document, its own answer apart."""
        row, scores = self.rows[number], self.taught
        given = self.listed(scores.picked(row))
        above = {ancestor for topic in given for ancestor in self._taxonomy.lineage(topic)[:-1]}
        ranked = self.listed(
            scores.topics[row, np.argsort(-scores.probabilities[row], kind="stable")]
        )
        others = [topic for topic in ranked if topic not in given and topic not in above]
        return SuggestedTopics([topic for topic in given if topic not in above], others[:further])

    def listed(self, topic_numbers: Iterable[int]) -> list[Topic]:
        """The topics with these numbers, as the list in use has them."""
        topics = (self._taxonomy.successor(self.scorer.topics[n]) for n in topic_numbers)
        return list(dict.fromkeys(filter(None, topics)))
