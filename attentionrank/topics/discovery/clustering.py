"""Put like documents together in many small clusters. Naming them is another step."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats, Ints
from attentionrank.topics.arrays import by_topic, in_chunks
from attentionrank.topics.groups import Clusters
from attentionrank.topics.phrases import vectors_of
from attentionrank.topics.stems import Stems
from attentionrank.topics.summary import Summary
from attentionrank.topics.tf_idf import Vocabulary

_DOCUMENTS_A_CLUSTER = 7
_MOST_CLUSTERS = 300
_DIMENSIONS = 60
_NEIGHBOURS = 8


class Clustered:
    """A sample in one language."""

    def __init__(self, sample: Sequence[Summary], vocabulary: Vocabulary) -> None:
        self.sample, self.vocabulary = sample, vocabulary
        self.vectors, tf_idf = vectors_of(sample), vocabulary.sparse_tf_idf(sample)
        self.numbers = _cluster(self.vectors, tf_idf)
        """Of each document's cluster."""
        self.clusters = Clusters.of(self.vectors, tf_idf, self.numbers)
        self.sizes = np.bincount(self.numbers).astype(np.float32)
        shares = np.reciprocal(self.sizes)[self.numbers, None]
        self.members = by_topic(self.numbers[:, None], shares, len(self.sizes))
        """A row a cluster, which averages over its documents."""

    @cached_property
    def centres(self) -> Floats:
        """Less most of what all documents share, or "Film" would fit each group of films best."""
        return unit(self.members @ self.vectors - 0.7 * self.vectors.mean(axis=0))

    def share_with(self, stems: Stems) -> float:
        """Of the documents, those that have the rarest of these stems."""
        return min((self._shares.get(stem, 0) for stem in stems), default=0)

    @cached_property
    def _shares(self) -> dict[int, float]:
        shares = 1 / np.expm1(self.vocabulary.idf)
        return dict(zip(self.vocabulary.stems.tolist(), shares.tolist(), strict=True))

    def smoothed(self, values: Floats) -> Floats:
        """Each cluster's value, moved towards those of the clusters near it."""
        weights = self._nearness
        return np.asarray(values + 0.45 * (weights @ values - weights.sum(axis=1) * values))

    @cached_property
    def _nearness(self) -> Floats:
        centres = unit(self.members @ self.vectors - self.vectors.mean(axis=0))
        weights = np.maximum(centres @ centres.T - np.eye(len(centres)), 0) ** 4
        return np.asarray(weights / (weights.sum(axis=1, keepdims=True) + 0.02), np.float32)


def _cluster(vectors: Floats, tf_idf: Any) -> Ints:
    """The number of each document's cluster, by k-means on its meaning and its words."""
    from sklearn.cluster import KMeans

    points = np.hstack([unit(vectors - vectors.mean(axis=0)), 0.6 * unit(_reduced(tf_idf)[:, 1:])])
    points = unit(_reduced(_smoothed(points)))
    distinct = len(np.unique(points.round(3), axis=0))
    count = max(1, min(len(points) // _DOCUMENTS_A_CLUSTER, _MOST_CLUSTERS, distinct))
    numbers = KMeans(count, n_init=1, max_iter=30, random_state=0).fit_predict(points)
    return np.asarray(np.unique(numbers, return_inverse=True)[1])


def _reduced(rows: Any) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    if not rows.shape[1]:
        return np.zeros(rows.shape, np.float32)
    left, sizes, _ = randomized_svd(rows, min(_DIMENSIONS, *rows.shape), n_iter=2, random_state=0)
    return np.asarray(left * sizes, np.float32)


def _smoothed(points: Floats) -> Floats:
    """Each moves towards its nearest neighbours, which evens out the chance of its wording."""
    nearest = (
        np.argpartition(-points[rows[0] : rows[-1] + 1] @ points.T, _NEIGHBOURS, axis=1)
        for rows in in_chunks(range(len(points)))
    )
    around: Floats = np.concatenate([points[n[:, :_NEIGHBOURS]].mean(axis=1) for n in nearest])
    return points + 2 * around
