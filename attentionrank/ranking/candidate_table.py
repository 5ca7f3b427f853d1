"""The candidates of several texts in one table, since a call of NumPy costs more than its rows do.

No row's value may depend on the other texts, not even in its rounding. So each text's products of
matrices are taken alone.
"""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.phrases import Phrases
from attentionrank.model.encoder import Floats
from attentionrank.model.reader import Reading
from attentionrank.ranking.occurrences import Occurrences


class TextCandidates(NamedTuple):
    """The candidates of one text, with all that is known of its words."""

    reading: Reading
    phrases: Phrases
    candidates: Sequence[Candidate]


class CandidateTable:
    """A table with a row a candidate. Its words are numbered through all the texts."""

    def __init__(self, texts: Sequence[TextCandidates]) -> None:
        self.texts = texts
        self.readings, self.phrases = [t.reading for t in texts], [t.phrases for t in texts]
        self.candidates = list(chain.from_iterable(text.candidates for text in texts))
        self._sizes = [len(text.candidates) for text in texts]
        self.rows = [slice(*edges) for edges in pairwise([0, *accumulate(self._sizes)])]
        """The rows of each text."""
        self.offsets = [0, *accumulate(len(phrases.words) for phrases in self.phrases[:-1])]
        """The number of each text's first word."""
        self.places = Occurrences(self.candidates, self.for_rows(self.offsets))
        self.words = as_floats([candidate.words for candidate in self.candidates])
        self.whole = as_floats([len(candidate.whole) for candidate in self.candidates])
        """How often each candidate is a whole match of the grammar."""
        self.first = as_floats([candidate.places[0][0] for candidate in self.candidates])
        """Where each candidate first stands in its own text."""

    def for_rows(self, by_text: Sequence[Any] | NDArray[Any]) -> NDArray[Any]:
        """Repeat each text's value for each of its candidates."""
        return np.repeat(by_text, self._sizes, axis=0)


def as_floats(values: Sequence[float]) -> Floats:
    """Make an array of a flat list, without the slow search of `np.array` for its shape."""
    return np.fromiter(values, np.float32, len(values))
