"""Score one list of topics for texts in one language: the prior, corrected by the examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from attentionrank.model.encoder import Floats, Ints
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import in_chunks
from attentionrank.topics.assignment import Assignment, Limits, ancestor_numbers, within_limit
from attentionrank.topics.evidence import Evidence
from attentionrank.topics.examples import Correction, TrainingExample, fit_blend, learn
from attentionrank.topics.judged_prior import JudgedPrior
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.prior import THRESHOLD, Prior
from attentionrank.topics.summary import Summary, vectors_of
from attentionrank.topics.weights import Linear, as_log_odds, sigmoid, weighted_sum, weights_for

_USUAL_MOST = 5
_TAUGHT_MOST = 10
_FACET_CAUTION = 0.15
"""The margin on a facet's threshold, for each value but a text's first.

A facet's list is short and may suit only a part of the index, so its labels claim too many texts.
"""


@dataclass(frozen=True)
class Scorer:
    topics: Sequence[Topic]
    encoder: str
    """The encoder's fingerprint."""
    prior: Prior | JudgedPrior
    correction: Correction | None = None
    blend: Linear = field(default_factory=dict)

    def assign(self, summaries: Sequence[Summary], limits: Limits) -> Iterator[list[Assignment]]:
        """The topics that each text earns, best first."""
        for evidence, before, after in map(self._score, in_chunks(summaries)):
            scores = Scores(self, evidence.topics, after, limits)
            is_tipped = (sigmoid(before) < self.threshold) & (
                scores.probabilities >= self.threshold
            )
            for row, matches in enumerate(evidence.matches):
                earned = []
                for column in scores.picked_columns(row):
                    number, score = scores.topics[row, column], scores.probabilities[row, column]
                    tipped = bool(is_tipped[row, column])
                    one = Assignment(self.topics[number], float(score), by_examples=tipped)
                    if (match := matches.get(number)) and match.times:
                        one = replace(
                            one, times=match.times, in_title=match.in_title, name=match.name
                        )
                    earned.append(one)
                yield earned

    def scores(self, summaries: Sequence[Summary]) -> "Scores":
        parts = map(self._score, in_chunks(summaries))
        topics, log_odds = zip(*((read.topics, after) for read, _, after in parts), strict=True)
        return Scores(self, np.concatenate(topics), np.concatenate(log_odds))

    def _score(self, summaries: Sequence[Summary]) -> tuple[Evidence, Floats, Floats]:
        """Some texts' evidence, and their log odds before and after the examples."""
        tf_idf = self.prior.vocabulary.tf_idf(summaries)
        errors = self.correction.errors(vectors_of(summaries), tf_idf) if self.correction else None
        evidence = self.prior.reader.read(summaries, errors)
        before = self.prior.log_odds(evidence, tf_idf)
        return evidence, before, self.corrected(evidence.topics, before, errors)

    def corrected(self, topics: Ints, before: Floats, errors: Floats | None) -> Floats:
        """The log odds of the weighed topics with the examples. `errors` is of all topics."""
        if self.correction is None or errors is None:
            return before
        errors = np.take_along_axis(errors, topics, axis=1)
        signals = self.correction.signals(topics, before - self._offset, errors)
        return before + weighted_sum(self.blend, signals)

    @property
    def threshold(self) -> float:
        return self.prior.least_scores[1]

    @property
    def _offset(self) -> np.float32:
        """The log odds by which the examples' weights expect the prior's threshold to be lower."""
        return as_log_odds(self.threshold) - as_log_odds(THRESHOLD)

    @cached_property
    def most_topics(self) -> int:
        """The most topics of one text, unless the owner says otherwise. Examples can raise it."""
        taught = round(2 * self.correction.topics_each) if self.correction else 0
        return min(_TAUGHT_MOST, max(_USUAL_MOST, taught))

    @cached_property
    def ancestors(self) -> list[frozenset[int]]:
        return ancestor_numbers(self.topics)

    def with_ancestors(self, numbers: Iterable[int]) -> frozenset[int]:
        return frozenset().union(*({number, *self.ancestors[number]} for number in numbers))

    def untaught(self) -> Self:
        return replace(self, correction=None, blend={})

    def taught(
        self, examples: Sequence[TrainingExample], scored: "Scores | None" = None
    ) -> tuple[Self, Floats]:
        """Learn from examples, and give the log odds of each by the others.

        `scored` has their scores without any example, if those are known.
        """
        summaries = [example.summary for example in examples]
        scored = scored or self.untaught().scores(summaries)
        prior, tf_idf = (
            scored.log_odds - self._offset,
            self.prior.vocabulary.sparse_tf_idf(summaries),
        )
        correction, held_out = learn(
            examples, scored.topics, prior, tf_idf, self.prior.average, len(self.topics)
        )
        blend = fit_blend(held_out, weights_for(self.encoder).examples)
        log_odds = scored.log_odds + weighted_sum(blend, held_out.signals)
        return replace(self, correction=correction, blend=blend), log_odds

    def as_json(self, numbers: Sequence[int]) -> dict[str, Any]:
        """The scorer as JSON. `numbers` has the place of each of its topics in the model's list."""
        return {
            "topics": list(numbers),
            "encoder": self.encoder,
            self.prior.kind: self.prior.as_json(),
            "correction": self.correction and self.correction.as_json(),
            "blend": self.blend,
        }

    @classmethod
    def from_json(
        cls, stored: dict[str, Any], listed: Sequence[Topic], embed: LabelEmbedder
    ) -> Self:
        topics = [listed[number] for number in stored["topics"]]
        prior = Prior if Prior.kind in stored else JudgedPrior
        return cls(
            topics,
            stored["encoder"],
            prior.from_json(stored[prior.kind], topics, embed),
            stored["correction"] and Correction.from_json(stored["correction"]),
            stored["blend"],
        )


@dataclass(frozen=True)
class Scores:
    """Some texts' scores. The arrays have a row a text, and a column a topic weighed for it."""

    scorer: Scorer
    topics: Ints
    log_odds: Floats
    limits: Limits = field(default_factory=Limits)

    @cached_property
    def probabilities(self) -> Floats:
        return sigmoid(self.log_odds)

    def picked_columns(self, row: int) -> list[int]:
        """The columns of the topics that a text gets, best first.

        An ancestor that earns its place takes none from the narrower topics, which bring it anyway.
        """
        scorer, limits, topics, scores = (
            self.scorer,
            self.limits,
            self.topics[row],
            self.probabilities[row],
        )
        first, further = scorer.prior.least_scores
        further += _FACET_CAUTION * limits.is_facet
        if limits.least_score is not None:
            first = further = limits.least_score
        order = np.argsort(-scores, kind="stable")
        passed = order[scores[order] >= further]
        if not len(passed) and scores[order[0]] >= first:
            passed = order[:1]
        most = limits.most or (_USUAL_MOST if limits.is_facet else scorer.most_topics)
        kept = within_limit({n: scorer.ancestors[n] for n in topics[passed].tolist()}, most)
        return [column for column in passed.tolist() if topics[column] in kept]

    def picked(self, row: int) -> list[int]:
        """The numbers of the topics that a text gets, best first."""
        return [int(self.topics[row, column]) for column in self.picked_columns(row)]

    def given(self, row: int) -> frozenset[int]:
        """The numbers of a text's topics, with their ancestors."""
        return self.scorer.with_ancestors(self.picked(row))


def list_scorer(
    topics: Sequence[Topic], embed: LabelEmbedder, sample: Sequence[Summary] = ()
) -> Scorer:
    """A scorer from the labels alone, calibrated on the sample if that is large enough."""
    return Scorer(topics, embed.embedder.model, Prior.of(topics, embed, sample).calibrated(sample))
