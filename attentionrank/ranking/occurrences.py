"""From values by word to values by candidate."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from attentionrank.candidates.candidate import Candidate
from attentionrank.model.encoder import Floats

_PLACES_AT_ONCE = 20_000
"""A text of nothing but nouns has 400,000 places."""


class Occurrences:
    """All the places of all the candidates, one candidate after another."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        spans = np.fromiter(
            chain.from_iterable(chain.from_iterable(c.places for c in candidates)), np.int64
        )
        self.starts, self.ends = spans[0::2], spans[1::2]
        counts = np.array([len(candidate.places) for candidate in candidates])
        self.counts = counts.astype(np.float32)
        self.last = counts.cumsum() - 1
        self.first = self.last - counts + 1
        self._repeated = np.flatnonzero(counts > 1)
        self._repeats = np.flatnonzero(np.repeat(counts > 1, counts))
        self._first_repeats = counts[self._repeated].cumsum() - counts[self._repeated]

    def word_sums(self, by_word: Floats) -> Floats:
        """A row a place: the sum over its words."""
        running = np.zeros((len(by_word) + 1, by_word.shape[1]))
        np.cumsum(by_word, axis=0, dtype=np.float64, out=running[1:])
        sums = np.empty((len(self.starts), by_word.shape[1]), np.float32)
        for first in range(0, len(sums), _PLACES_AT_ONCE):
            rows = slice(first, first + _PLACES_AT_ONCE)
            sums[rows] = running[self.ends[rows]] - running[self.starts[rows]]
        return sums

    def total(self, by_place: Floats) -> Floats:
        if len(self._repeats) > _PLACES_AT_ONCE:  # A copy of them all would take much memory.
            return np.add.reduceat(by_place, self.first, axis=0)
        # reduceat is slow for each row that it gives, and most candidates stand only once.
        totals: Floats = by_place[self.first]
        totals[self._repeated] = np.add.reduceat(
            by_place[self._repeats], self._first_repeats, axis=0
        )
        return totals

    def mean(self, by_place: Floats) -> Floats:
        return self.total(by_place) / self.counts[:, None]
