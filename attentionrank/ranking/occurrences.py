"""From values by word to values by candidate."""

from collections.abc import Sequence

import numpy as np

from attentionrank.candidates.candidate import Candidate
from attentionrank.model.encoder import Floats, Ints


class Occurrences:
    """All the places of all the candidates, one candidate after another."""

    def __init__(self, candidates: Sequence[Candidate], offsets: Ints | None = None) -> None:
        """Gather the places. With several texts, `offsets` has where each candidate's text begins."""
        edges = [edge for candidate in candidates for place in candidate.places for edge in place]
        counts = np.array([len(candidate.places) for candidate in candidates])
        self.starts, self.ends = np.array(edges).reshape(-1, 2).T
        if offsets is not None:
            self.starts += offsets.repeat(counts)
            self.ends += offsets.repeat(counts)
        self.lengths = (self.ends - self.starts).astype(np.float32)
        self.counts = counts.astype(np.float32)
        self.last = counts.cumsum() - 1
        self.first = self.last - counts + 1
        self._repeated = np.flatnonzero(counts > 1)
        self._repeats = np.flatnonzero(np.repeat(counts > 1, counts))
        self._first_repeats = counts[self._repeated].cumsum() - counts[self._repeated]

    def word_sums(self, by_word: Floats) -> Floats:
        """Sum over the words of each place."""
        sums: Floats = by_word[self.starts]
        for step in range(1, int(self.lengths.max())):
            longer = np.flatnonzero(self.lengths > step)
            sums[longer] += by_word.take(self.starts[longer] + step, axis=0)
        return sums

    def total(self, by_place: Floats) -> Floats:
        """Sum over the places of each candidate."""
        totals: Floats = by_place.take(self.first, axis=0)
        # reduceat is slow for each row that it gives, and most candidates stand only once.
        totals[self._repeated] = np.add.reduceat(by_place[self._repeats], self._first_repeats)
        return totals

    def mean(self, by_place: Floats) -> Floats:
        return self.total(by_place) / self.counts[:, None]
