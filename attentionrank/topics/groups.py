"""A sample's groups of similar documents, as a model keeps them to place a new text among them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats, Ints
from attentionrank.topics.arrays import StoredArrays, by_row, by_topic

_SHARPNESS = 9
"""The inverse temperature of the softmax that shares a text among the groups."""
_STRAY_PERCENTILE = 5
"""The percentile that defines a stray text.

A stray is further from every group than all but so many percent of the sample are.
"""
_RELATED = 0.5
"""The cosine at which a text is no stray, even beside a sample of near copies."""


def group_means(numbers: Ints) -> Any:
    """A sparse matrix with a row a group, which averages over the group's documents."""
    sizes = np.bincount(numbers)
    shares = np.reciprocal(sizes[numbers, None], dtype=np.float32)
    return by_topic(numbers[:, None], shares, len(sizes))


@dataclass(frozen=True)
class Groups(StoredArrays):
    """A sample's many small groups, which follow a subject's shape better than one centre does."""

    average: Floats
    """The mean vector of the sample."""
    means: NDArray[np.float16]
    """The mean vector of each group."""
    least_cosine: Floats
    """The least cosine with some group that a text needs to be like the sample."""

    @classmethod
    def of(cls, vectors: Floats, numbers: Ints) -> Self:
        """Summarise the groups of these vectors. `numbers` has the group of each document."""
        means, sizes = group_means(numbers) @ vectors, np.bincount(numbers)
        cosines = vectors @ unit(means).T
        # A new text has no part in any group's mean, so each document is left out of its own.
        others = unit(means[numbers] * sizes[numbers, None] - vectors)
        cosines[np.arange(len(vectors)), numbers] = (others * vectors).sum(axis=1)
        low = np.percentile(cosines.max(axis=1), _STRAY_PERCENTILE)
        least = np.array([min(low, _RELATED)], np.float32)
        return cls(vectors.mean(axis=0), means.astype(np.float16), least)

    def centred(self, vectors: Floats) -> Floats:
        """The direction from the average document to each vector."""
        return unit(vectors - self.average)

    def shares(self, vectors: Floats) -> Floats:
        """How much each text belongs to each group. A row adds up to 1."""
        weights = np.exp(_SHARPNESS * by_row(self.centred(vectors), self._directions[0].T))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def is_stray(self, vectors: Floats) -> NDArray[np.bool_]:
        return np.asarray(by_row(vectors, self._directions[1].T).max(axis=1) < self.least_cosine)

    @cached_property
    def _directions(self) -> tuple[Floats, Floats]:
        """The directions of the groups, from the average document and from the origin."""
        means = self.means.astype(np.float32)
        return self.centred(means), unit(means)
