"""How likely each topic of a list is, from its label's words and meaning, before any example."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from attentionrank.frequencies import MIN_DOCUMENTS
from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import in_chunks, pack_array, unpack_array
from attentionrank.topics.calibration import Calibration
from attentionrank.topics.evidence import Evidence, ListReader
from attentionrank.topics.labels import LabelEmbedder, embed_topics
from attentionrank.topics.subjects import with_cues
from attentionrank.topics.summary import Summary
from attentionrank.topics.tf_idf import Vocabulary
from attentionrank.topics.weights import Weights, as_log_odds, sigmoid, weighted_sum, weights_for

THRESHOLD = 0.3
"""The least score of a topic. F1 is highest where the probability is about half of F1."""
_RULED_OUT = 5.0
"""What a lookalike loses, in log odds. Examples can still win that back."""
_UNRELATED_COSINE = 0.1
"""The cosine that unrelated texts reach with a label. One label is always the closest."""
_FAR = 0.7
"""The log odds below the threshold at which a label is not even a text's first topic."""
_LOWEST_CUT = -2.4
"""The lowest cut, in log odds. A list that does not suit the corpus must not be forced on it."""


@dataclass(frozen=True)
class Prior:
    reader: ListReader
    weights: Weights
    vocabulary: Vocabulary
    calibration: Calibration | None = None
    cut: float = -1.5
    """The weighted sum that gets the score `THRESHOLD`."""
    kind: ClassVar[str] = "list prior"
    least_scores: ClassVar[tuple[float, float]] = 0.6 * THRESHOLD, THRESHOLD
    """The least scores of a text's only topic, which is likelier than it scores, and of any other."""

    @classmethod
    def of(cls, topics: Sequence[Topic], embed: LabelEmbedder, sample: Sequence[Summary]) -> Self:
        """The prior from the labels alone. The sample gives only the vocabulary."""
        # A broad label such as "Sport" is little like any text without the words that go with it.
        reader = ListReader(topics, embed, embed_topics(with_cues(topics, embed.language), embed))
        return cls(reader, weights_for(embed.embedder.model), Vocabulary.of(sample))

    @property
    def average(self) -> Floats:
        """The mean vector of the sample, if there was one."""
        width = self.reader.labels.shape[1]
        return self.calibration.average if self.calibration else np.zeros(width, np.float32)

    def calibrated(self, sample: Sequence[Summary]) -> Self:
        """A prior that judges a text beside this sample."""
        if len(sample) < MIN_DOCUMENTS:
            return self
        parts = [self.reader.read(chunk) for chunk in in_chunks(sample)]
        first = self._sums(parts)
        # By the first guess, half of the documents are about as likely as not to have a topic.
        guesses = sigmoid(first - np.median(first.max(axis=1)) - 0.3)
        tf_idf = self.vocabulary.sparse_tf_idf(sample)
        calibration = Calibration.of(self.reader.labels, parts, guesses, tf_idf)
        sums = replace(self, calibration=calibration)._sums(parts)
        calibration = calibration.with_commonness(np.concatenate([p.topics for p in parts]), sums)
        leeway = weighted_sum(self.weights.leeway, {"contrast": calibration.contrast})
        cut = np.median(sums.max(axis=1)) - max(leeway.item(), 0)
        return replace(self, calibration=calibration, cut=max(float(cut), _LOWEST_CUT))

    def signals(self, evidence: Evidence, tf_idf: Floats) -> dict[str, Floats]:
        if self.calibration is None:
            return evidence.signals
        return evidence.signals | self.calibration.signals(self.reader.labels, evidence, tf_idf)

    def log_odds(self, evidence: Evidence, tf_idf: Floats) -> Floats:
        threshold = as_log_odds(THRESHOLD)
        log_odds = self._sum(evidence, tf_idf) - self.cut + threshold
        is_unnamed = evidence.signals["named"] == 0
        if self.calibration:
            log_odds += self.calibration.adjustment(evidence.topics, is_unnamed)
        is_far = is_unnamed & (evidence.signals["cosine"] < _UNRELATED_COSINE)
        return np.where(is_far, np.minimum(log_odds, threshold - _FAR), log_odds)

    def _sum(self, evidence: Evidence, tf_idf: Floats) -> Floats:
        weights = self.weights.in_sample if self.calibration else self.weights.alone
        total = weighted_sum(weights, self.signals(evidence, tf_idf))
        return np.where(evidence.is_ruled_out, total - _RULED_OUT, total)

    def _sums(self, parts: Sequence[Evidence]) -> Floats:
        return np.concatenate([self._sum(p, self.vocabulary.tf_idf(p.summaries)) for p in parts])

    def as_json(self) -> dict[str, Any]:
        return {
            "labels": pack_array(self.reader.vectors),
            "vocabulary": self.vocabulary.as_json(),
            "calibration": self.calibration and self.calibration.as_json(),
            "cut": self.cut,
        }

    @classmethod
    def from_json(
        cls, stored: dict[str, Any], topics: Sequence[Topic], embed: LabelEmbedder
    ) -> Self:
        return cls(
            ListReader(topics, embed, unpack_array(stored["labels"])),
            weights_for(embed.embedder.model),
            Vocabulary.from_json(stored["vocabulary"]),
            stored["calibration"] and Calibration.from_json(stored["calibration"]),
            stored["cut"],
        )
