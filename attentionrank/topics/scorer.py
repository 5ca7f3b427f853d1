"""Score one list of topics for texts in one language: the prior, its groups, and the examples."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from attentionrank.frequencies import MIN_DOCUMENTS
from attentionrank.model.encoder import Floats, Ints
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import by_row, from_bytes, in_chunks, pack_array, unpack_array
from attentionrank.topics.calibration import Calibration
from attentionrank.topics.evidence import Evidence, ListReader
from attentionrank.topics.examples import Correction, HeldOut, TrainingExample, fit_blend, learn
from attentionrank.topics.groups import ClusterMembership, Clusters
from attentionrank.topics.labels import LabelEmbedder, embed_topics
from attentionrank.topics.prior import Prior
from attentionrank.topics.subjects import with_cues
from attentionrank.topics.summary import Summary
from attentionrank.topics.tf_idf import Vocabulary
from attentionrank.topics.weights import Linear, weighted_sum, weights_for

_USUAL_MOST = 5
_TAUGHT_MOST = 10


@dataclass(frozen=True)
class Scores:
    """The arrays have a row a text, and a column for each of the evidence's topics."""

    evidence: Evidence
    before_examples: Floats
    log_odds: Floats


@dataclass(frozen=True)
class Scorer:
    topics: Sequence[Topic]
    encoder: str
    """Its fingerprint."""
    prior: Prior
    clusters: Clusters | None = None
    membership: ClusterMembership | None = None
    correction: Correction | None = None
    blend: Linear = field(default_factory=dict)

    def score(self, summaries: Sequence[Summary]) -> Scores:
        vectors = from_bytes(np.stack([summary.direction for summary in summaries]))
        tf_idf = self.prior.vocabulary.tf_idf(summaries)
        shares = self.clusters.shares(vectors, tf_idf) if self.clusters else vectors[:, :0]
        errors = self.correction.errors(vectors, tf_idf) if self.correction else None
        favoured = [by_row(shares, self.membership.made_of.T)] if self.membership else []
        favoured += [] if errors is None else [errors]
        evidence = self.prior.reader.read(summaries, np.sum(favoured, axis=0) if favoured else None)
        before = self.prior.log_odds(evidence, tf_idf)
        if self.membership:
            before = self.membership.log_odds(evidence, before, shares)
        return Scores(evidence, before, self.corrected(evidence.topics, before, errors))

    def corrected(self, topics: Ints, before: Floats, errors: Floats | None) -> Floats:
        """The log odds of the weighed topics with the examples. `errors` is of all topics."""
        if self.correction is None or errors is None:
            return before
        signals = self.correction.signals(
            topics, before, np.take_along_axis(errors, topics, axis=1)
        )
        return before + weighted_sum(self.blend, signals)

    def score_all(self, summaries: Sequence[Summary]) -> tuple[Ints, Floats]:
        """The topics that were weighed for each of many texts, and their log odds."""
        parts = [(s.evidence.topics, s.log_odds) for s in map(self.score, in_chunks(summaries))]
        return np.concatenate([topics for topics, _ in parts]), np.concatenate(
            [o for _, o in parts]
        )

    @property
    def average(self) -> Floats:
        """The mean vector of the sample, if there was one."""
        calibration, width = self.prior.calibration, self.prior.reader.labels.shape[1]
        return calibration.average if calibration else np.zeros(width, np.float32)

    def most_topics(self) -> int:
        """The most topics of one text, unless the owner says otherwise. Examples can raise it."""
        taught = round(2 * self.correction.topics_each) if self.correction else 0
        return min(_TAUGHT_MOST, max(_USUAL_MOST, taught))

    def untaught(self) -> Self:
        return replace(self, correction=None, blend={})

    def taught(
        self, examples: Sequence[TrainingExample], scored: tuple[Ints, Floats] | None = None
    ) -> tuple[Self, HeldOut]:
        """`scored` is what `untaught().score_all` gives for the examples, if that is known."""
        summaries = [example.summary for example in examples]
        topics, prior = scored or self.untaught().score_all(summaries)
        tf_idf = self.prior.vocabulary.sparse_tf_idf(summaries)
        correction, held_out = learn(
            examples, topics, prior, tf_idf, self.average, len(self.topics)
        )
        blend = fit_blend(held_out, self.prior.weights.examples)
        return replace(self, correction=correction, blend=blend), held_out

    def as_json(self, numbers: Sequence[int]) -> dict[str, Any]:
        """`numbers` has the place of each of its topics in the model's list."""
        parts = {
            "vocabulary": self.prior.vocabulary,
            "calibration": self.prior.calibration,
            "clusters": self.clusters,
            "homes": self.membership,
            "correction": self.correction,
        }
        plain = {"topics": list(numbers), "encoder": self.encoder, "cut": self.prior.cut}
        plain |= {"labels": pack_array(self.prior.reader.vectors), "blend": self.blend}
        return plain | {name: part and part.as_json() for name, part in parts.items()}

    @classmethod
    def from_json(
        cls, stored: dict[str, Any], listed: Sequence[Topic], embed: LabelEmbedder
    ) -> Self:
        topics = [listed[number] for number in stored["topics"]]
        prior = Prior(
            ListReader(topics, embed, unpack_array(stored["labels"])),
            weights_for(stored["encoder"]),
            Vocabulary.from_json(stored["vocabulary"]),
            stored["calibration"] and Calibration.from_json(stored["calibration"]),
            stored["cut"],
        )
        return cls(
            topics,
            stored["encoder"],
            prior,
            stored["clusters"] and Clusters.from_json(stored["clusters"]),
            stored["homes"] and ClusterMembership.from_json(stored["homes"]),
            stored["correction"] and Correction.from_json(stored["correction"]),
            stored["blend"],
        )


def list_scorer(
    topics: Sequence[Topic],
    embed: LabelEmbedder,
    vocabulary: Vocabulary,
    sample: Sequence[Summary] = (),
) -> Scorer:
    """From the labels alone, calibrated on the sample if that is large enough."""
    # A broad label such as "Sport" is little like any text, until a sample shows its words.
    described = with_cues(topics, embed.language) if len(sample) < MIN_DOCUMENTS else topics
    reader = ListReader(topics, embed, embed_topics(described, embed))
    prior = Prior(reader, weights_for(embed.embedder.model), vocabulary)
    return Scorer(topics, embed.embedder.model, prior.calibrated(sample))
