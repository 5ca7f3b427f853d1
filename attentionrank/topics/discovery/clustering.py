"""Put like documents together in many small clusters. Naming them is another step."""

from typing import Any

import numpy as np

from attentionrank.model.encoder import Floats, Ints
from attentionrank.model.meaning import unit
from attentionrank.topics.arrays import in_chunks

_DOCUMENTS_A_CLUSTER = 7
_MOST_CLUSTERS = 300
_DIMENSIONS = 60
_NEIGHBOURS = 8


def cluster(vectors: Floats, tf_idf: Any) -> Ints:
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
    return points + 2 * np.concatenate([points[n[:, :_NEIGHBOURS]].mean(axis=1) for n in nearest])
