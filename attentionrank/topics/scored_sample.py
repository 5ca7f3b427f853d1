"""Documents of one language that are scored once, so that each new example counts at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats, Ints
from attentionrank.topics.arrays import by_topic, in_chunks
from attentionrank.topics.assignment import Limits, ancestor_numbers, pick
from attentionrank.topics.examples import TrainingExample, held_out_log_odds
from attentionrank.topics.phrases import vectors_of
from attentionrank.topics.scorer import Scorer
from attentionrank.topics.stand_ins import stand_ins
from attentionrank.topics.summary import Summary
from attentionrank.topics.weights import sigmoid

_WORDS_WEIGHT = 0.5


class ScoredSample:
    def __init__(self, scorer: Scorer, summaries: Sequence[Summary]) -> None:
        self.scorer, self.summaries = scorer.untaught(), list(summaries)
        self.topics, self._prior = self.scorer.score_all(summaries)
        """The numbers of the topics that are weighed, with a row a document."""
        self.above = ancestor_numbers(scorer.topics)
        self._vectors = vectors_of(summaries)
        self._tf_idf = scorer.prior.vocabulary.sparse_tf_idf(summaries)

    def add(self, summary: Summary) -> int:
        """Add a document, and give its row."""
        from scipy.sparse import vstack

        other = ScoredSample(self.scorer, [summary])
        self.summaries.append(summary)
        self.topics = np.concatenate([self.topics, other.topics])
        self._prior = np.concatenate([self._prior, other._prior])
        self._vectors = np.concatenate([self._vectors, other._vectors])
        self._tf_idf = vstack([self._tf_idf, other._tf_idf], "csr")
        for stale in ("similarity", "proposed"):
            vars(self).pop(stale, None)
        return len(self.summaries) - 1

    @cached_property
    def similarity(self) -> Floats:
        """The similarity of each pair of documents, from 0 to 1."""
        centred = unit(self._vectors - self.scorer.prior.average)
        both = centred @ centred.T + _WORDS_WEIGHT * (self._tf_idf @ self._tf_idf.T).toarray()
        return np.asarray(np.maximum(both, 0) / (1 + _WORDS_WEIGHT), np.float32)

    @cached_property
    def proposed(self) -> Any:
        """A sparse matrix with each document's probability of the topics that the labels give it."""
        untaught = self.taught({}, Limits())
        pairs = zip(self.topics, map(untaught.picked, range(len(self.topics))), strict=True)
        is_given = np.array([np.isin(weighed, given) for weighed, given in pairs])
        probabilities = untaught.probabilities * is_given
        return by_topic(self.topics, probabilities, len(self.scorer.topics)).T.tocsr()

    def taught(self, examples: Mapping[int, TrainingExample], limits: Limits) -> "Taught":
        """The sample's scores after learning from these examples, which are given by row."""
        if not examples:
            limits = self.scorer.limits(limits)
            return Taught(self, examples, sigmoid(self._prior), limits, self.scorer.most_topics())
        rows = list(examples)
        further = stand_ins(self.scorer, list(examples.values()), self.summaries)
        known = None if further else (self.topics[rows], self._prior[rows])
        scorer, held_out = self.scorer.taught([*examples.values(), *further], known)
        log_odds = np.empty_like(self._prior)
        for chunk in in_chunks(range(len(log_odds))):
            some = slice(chunk[0], chunk[-1] + 1)
            assert scorer.correction
            errors = scorer.correction.errors(self._vectors[some], self._tf_idf[some])
            log_odds[some] = scorer.corrected(self.topics[some], self._prior[some], errors)
        log_odds[rows] = held_out_log_odds(held_out, scorer.blend)[: len(rows)]
        return Taught(
            self, examples, sigmoid(log_odds), scorer.limits(limits), scorer.most_topics()
        )

    def with_ancestors(self, topics: Ints) -> frozenset[int]:
        return frozenset(topics.tolist()).union(*(self.above[topic] for topic in topics))


@dataclass(frozen=True)
class Taught:
    sample: ScoredSample
    examples: Mapping[int, TrainingExample]
    probabilities: Floats
    """The probabilities of the weighed topics. An example's come from the other examples."""
    limits: Limits
    usual_most: int

    def picked(self, row: int) -> Ints:
        """The numbers of the topics that a document gets, best first."""
        topics, above = self.sample.topics[row], self.sample.above
        return np.asarray(
            topics[pick(topics, self.probabilities[row], above, self.limits, self.usual_most)]
        )

    def given_to(self, row: int) -> frozenset[int]:
        """The numbers of a document's topics, with their ancestors."""
        return self.sample.with_ancestors(self.picked(row))

    @cached_property
    def given(self) -> list[frozenset[int]]:
        return list(map(self.given_to, range(len(self.probabilities))))
