"""Topics that were found as groups of like documents, and are given by similarity to those."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats, Ints
from attentionrank.topics.arrays import (
    StoredArrays,
    as_bytes,
    by_row,
    by_topic,
    from_bytes,
    in_chunks,
)
from attentionrank.topics.evidence import Evidence
from attentionrank.topics.tf_idf import typical_words, word_cosines
from attentionrank.topics.weights import as_log_odds, sigmoid

_WORDS_WEIGHT = 0.6
_TEMPERATURE = 0.11
_OVERLAP = 1.3
"""In log odds. Found topics are many and overlap, which the prior takes for doubt."""
_FROM_AFAR = 0.03
"""What is left of a label's odds outside the clusters that it is allowed in."""
_STRAY = 0.16
"""A text that is less like every cluster than this belongs to none."""


@dataclass(frozen=True)
class Clusters(StoredArrays):
    """Many small clusters follow the shape of a subject better than one centre does."""

    average: Floats
    centres: NDArray[np.int8]
    words: NDArray[np.uint16]
    word_weights: NDArray[np.float16]

    @classmethod
    def of(cls, vectors: Floats, tf_idf: Any, numbers: Ints) -> Self:
        """`numbers` has the cluster of each document. `tf_idf` is sparse."""
        average = vectors.mean(axis=0)
        members = by_topic(
            numbers[:, None], np.ones((len(numbers), 1), np.float32), max(numbers) + 1
        )
        centres = as_bytes(members @ unit(vectors - average))
        return cls(average, centres, *typical_words(members, tf_idf))

    def similarity(self, vectors: Floats, tf_idf: Floats) -> Floats:
        by_words = word_cosines(tf_idf, self.words[None], self.word_weights[None])
        return by_row(unit(vectors - self.average), self._directions.T) + _WORDS_WEIGHT * by_words

    def shares(self, vectors: Floats, tf_idf: Floats) -> Floats:
        """How much each text belongs to each cluster. A row adds up to 1 at most."""
        similarity = self.similarity(vectors, tf_idf)
        best = similarity.max(axis=1, keepdims=True)
        weights = np.exp((similarity - best) / _TEMPERATURE)
        return np.asarray(
            weights / weights.sum(axis=1, keepdims=True) * sigmoid((best - _STRAY) * 40)
        )

    def shares_of_sample(self, vectors: Floats, tf_idf: Any) -> Floats:
        chunks = (slice(rows[0], rows[-1] + 1) for rows in in_chunks(range(len(vectors))))
        return np.concatenate([self.shares(vectors[c], tf_idf[c].toarray()) for c in chunks])

    @cached_property
    def _directions(self) -> Floats:
        return from_bytes(self.centres)


@dataclass(frozen=True)
class ClusterMembership(StoredArrays):
    """Where each topic lives. The arrays have a row a topic, and the first two a column a cluster.

    They say nothing of parents, so that the owner can move a topic without moving a document.
    """

    made_of: NDArray[np.bool_]
    """The documents of these clusters have the topic, whether or not they name it."""
    allowed_in: NDArray[np.bool_]
    """In other clusters its label counts for less: "Penalty" in a court case brings no "Sport"."""
    must_be_named: NDArray[np.bool_]
    """By meaning alone any visa would be a "Schengen visa", and any dress would be "Vogue"."""

    def log_odds(self, evidence: Evidence, prior: Floats, shares: Floats) -> Floats:
        topics = evidence.topics
        in_group, nearby = (
            np.take_along_axis(by_row(shares, clusters.T), topics, axis=1)
            for clusters in (self.made_of, self.allowed_in)
        )
        nearby[np.asarray(self.allowed_in.all(axis=1))[topics]] = 1
        may_fit = (evidence.signals["named"] > 0) | ~self.must_be_named[topics]
        by_label = sigmoid(prior + _OVERLAP + np.log(np.minimum(3 * nearby, 1) + _FROM_AFAR))
        return as_log_odds(1 - (1 - 0.9 * in_group) * (1 - by_label * may_fit))
