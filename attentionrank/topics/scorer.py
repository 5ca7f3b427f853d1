"""Score one list of topics for texts in one language: the prior, corrected by the examples."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from attentionrank.model.encoder import Floats, Ints
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import from_bytes, in_chunks
from attentionrank.topics.assignment import Limits
from attentionrank.topics.evidence import Evidence, ListReader
from attentionrank.topics.examples import Correction, HeldOut, TrainingExample, fit_blend, learn
from attentionrank.topics.judged_prior import JudgedPrior
from attentionrank.topics.labels import LabelEmbedder, embed_topics
from attentionrank.topics.prior import THRESHOLD, Prior
from attentionrank.topics.subjects import with_cues
from attentionrank.topics.summary import Summary
from attentionrank.topics.tf_idf import Vocabulary
from attentionrank.topics.weights import Linear, as_log_odds, weighted_sum, weights_for

_USUAL_MOST = 5
_TAUGHT_MOST = 10
_PRIORS: tuple[type[Prior | JudgedPrior], ...] = (Prior, JudgedPrior)


@dataclass(frozen=True)
class Scores:
    """Some texts' scores. The arrays have a row a text, and a column a topic of the evidence."""

    evidence: Evidence
    before_examples: Floats
    log_odds: Floats


@dataclass(frozen=True)
class Scorer:
    topics: Sequence[Topic]
    encoder: str
    """The encoder's fingerprint."""
    prior: Prior | JudgedPrior
    correction: Correction | None = None
    blend: Linear = field(default_factory=dict)

    def score(self, summaries: Sequence[Summary]) -> Scores:
        vectors = from_bytes(np.stack([summary.direction for summary in summaries]))
        tf_idf = self.prior.vocabulary.tf_idf(summaries)
        errors = self.correction.errors(vectors, tf_idf) if self.correction else None
        evidence = self.prior.reader.read(summaries, errors)
        before = self.prior.log_odds(evidence, tf_idf)
        return Scores(evidence, before, self.corrected(evidence.topics, before, errors))

    def corrected(self, topics: Ints, before: Floats, errors: Floats | None) -> Floats:
        """The log odds of the weighed topics with the examples. `errors` is of all topics."""
        if self.correction is None or errors is None:
            return before
        errors = np.take_along_axis(errors, topics, axis=1)
        signals = self.correction.signals(topics, before - self._offset, errors)
        return before + weighted_sum(self.blend, signals)

    def score_all(self, summaries: Sequence[Summary]) -> tuple[Ints, Floats]:
        """The topics that were weighed for each of many texts, and their log odds."""
        parts = [(s.evidence.topics, s.log_odds) for s in map(self.score, in_chunks(summaries))]
        return np.concatenate([topics for topics, _ in parts]), np.concatenate(
            [o for _, o in parts]
        )

    @property
    def threshold(self) -> float:
        return self.limits(Limits()).least_score or THRESHOLD

    @property
    def _offset(self) -> Floats:
        """The log odds by which the examples' weights expect the prior's threshold to be lower."""
        own, usual = as_log_odds(np.array([[self.threshold], [THRESHOLD]], np.float32))
        return np.asarray(own - usual)

    def limits(self, owners: Limits) -> Limits:
        """The owner's limits, with the prior's least scores where the owner has given none."""
        if owners.least_score is not None or not self.prior.least_scores:
            return owners
        first, further = self.prior.least_scores
        return replace(owners, least_score=further, least_first_score=first)

    def most_topics(self) -> int:
        """The most topics of one text, unless the owner says otherwise. Examples can raise it."""
        taught = round(2 * self.correction.topics_each) if self.correction else 0
        return min(_TAUGHT_MOST, max(_USUAL_MOST, taught))

    def untaught(self) -> Self:
        return replace(self, correction=None, blend={})

    def taught(
        self, examples: Sequence[TrainingExample], scored: tuple[Ints, Floats] | None = None
    ) -> tuple[Self, HeldOut]:
        """Learn from examples. `scored` is `untaught().score_all` of them, if that is known."""
        summaries = [example.summary for example in examples]
        topics, prior = scored or self.untaught().score_all(summaries)
        tf_idf = self.prior.vocabulary.sparse_tf_idf(summaries)
        correction, held_out = learn(
            examples, topics, prior - self._offset, tf_idf, self.prior.average, len(self.topics)
        )
        blend = fit_blend(held_out, weights_for(self.encoder).examples)
        return replace(self, correction=correction, blend=blend), replace(held_out, prior=prior)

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
        prior = next(kind for kind in _PRIORS if kind.kind in stored)
        return cls(
            topics,
            stored["encoder"],
            prior.from_json(stored[prior.kind], topics, embed),
            stored["correction"] and Correction.from_json(stored["correction"]),
            stored["blend"],
        )


def list_scorer(
    topics: Sequence[Topic],
    embed: LabelEmbedder,
    vocabulary: Vocabulary,
    sample: Sequence[Summary] = (),
) -> Scorer:
    """A scorer from the labels alone, calibrated on the sample if that is large enough."""
    # A broad label such as "Sport" is little like any text without the words that go with it.
    reader = ListReader(topics, embed, embed_topics(with_cues(topics, embed.language), embed))
    prior = Prior(reader, weights_for(embed.embedder.model), vocabulary)
    return Scorer(topics, embed.embedder.model, prior.calibrated(sample))
