"""Put similar documents together in many small groups. Naming them is another step."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats, Ints
from attentionrank.topics.arrays import chunk_slices
from attentionrank.topics.summary import Summary, vectors_of
from attentionrank.topics.tf_idf import Vocabulary

_DOCUMENTS_A_GROUP = 7
_MOST_GROUPS = 300
_DIMENSIONS = 60
_NEIGHBOURS = 8


def cluster(sample: Sequence[Summary]) -> Ints:
    """The number of each document's group, by k-means on its meaning and, less so, on its words."""
    from sklearn.cluster import KMeans

    vectors, tf_idf = vectors_of(sample), Vocabulary.of(sample).sparse_tf_idf(sample)
    points = np.hstack([unit(vectors - vectors.mean(axis=0)), unit(_reduced(tf_idf)[:, 1:]) / 2])
    points = unit(_reduced(_smoothed(points)))
    distinct = len(np.unique(points.round(3), axis=0))
    count = max(1, min(len(points) // _DOCUMENTS_A_GROUP, _MOST_GROUPS, distinct))
    numbers = KMeans(count, n_init=1, max_iter=30, random_state=0).fit_predict(points)
    return np.asarray(np.unique(numbers, return_inverse=True)[1])


def _reduced(rows: Any) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    if not rows.shape[1]:
        return np.zeros(rows.shape, np.float32)
    left, sizes, _ = randomized_svd(rows, min(_DIMENSIONS, *rows.shape), n_iter=2, random_state=0)
    return np.asarray(left * sizes, np.float32)


def _smoothed(points: Floats) -> Floats:
    """Move each point towards its nearest neighbours, which evens out accidents of wording."""
    chunks = (points[rows] for rows in chunk_slices(len(points)))
    nearest = (np.argpartition(-some @ points.T, _NEIGHBOURS, axis=1) for some in chunks)
    around: Floats = np.concatenate([points[n[:, :_NEIGHBOURS]].mean(axis=1) for n in nearest])
    return points + 2 * around
