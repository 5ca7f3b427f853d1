"""What a text and a list of topics say of each other, before any sample: words, and meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats, Ints
from attentionrank.taxonomy import Topic
from attentionrank.topics.arrays import by_row, from_bytes
from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.lookalikes import Lookalikes
from attentionrank.topics.matching import Match, Matcher, match_arrays
from attentionrank.topics.summary import Summary, vectors_of

SHORTLIST = 80
"""How many topics of a longer list are weighed for a text: the named and the most similar."""
_LEAST_EARLINESS = 20 / 10_020
"""The earliness of a label that the text lacks, as if it came after 10,000 words."""


@dataclass(frozen=True)
class Evidence:
    """The signals of texts for topics. Arrays have a row a text, and a column a weighed topic."""

    summaries: Sequence[Summary]
    vectors: Floats
    topics: Ints
    """The numbers of the topics that were weighed."""
    matches: list[dict[int, Match]]
    is_ruled_out: NDArray[np.bool_]
    signals: dict[str, Floats]


class ListReader:
    """One list of topics, for texts in one language."""

    def __init__(
        self, topics: Sequence[Topic], embed: LabelEmbedder, vectors: NDArray[np.int8]
    ) -> None:
        self.vectors, self.labels = vectors, from_bytes(vectors)
        self._matcher = Matcher(topics, embed.language)
        self._lookalikes = Lookalikes(topics, embed)
        self._is_one_word = np.array([len(f) == 1 for f in self._lookalikes.forms], np.float32)
        # A label that is like many others tends to be a broad one.
        similarity = self.labels @ self.labels.mean(axis=0)
        self._centrality = (similarity - similarity.mean()) / (similarity.std() + 0.02)

    def read(self, summaries: Sequence[Summary], favoured: Floats | None = None) -> Evidence:
        """Gather the texts' evidence. `favoured` adds to the cosines that choose the shortlist."""
        vectors = vectors_of(summaries)
        matches = list(map(self._matcher.matches, summaries))
        cosines = by_row(vectors, self.labels.T)
        topics = _shortlist(cosines if favoured is None else cosines + favoured, matches)
        is_ruled_out = np.zeros(topics.shape, bool)
        for row, summary in enumerate(summaries):
            if ruled_out := self._lookalikes.ruled_out(summary, matches[row]):
                is_ruled_out[row] = np.isin(topics[row], list(ruled_out))
                matches[row] = {n: match for n, match in matches[row].items() if n not in ruled_out}
        signals = self._signals(topics, matches, cosines)
        return Evidence(summaries, vectors, topics, matches, is_ruled_out, signals)

    def _signals(
        self, topics: Ints, matches: list[dict[int, Match]], all_cosines: Floats
    ) -> dict[str, Floats]:
        of_all = (*match_arrays(matches, len(self.labels)), all_cosines)
        times, earliness, cosines = (np.take_along_axis(array, topics, axis=1) for array in of_all)
        centred = cosines - all_cosines.mean(axis=1, keepdims=True)
        return {
            "named": np.minimum(times, 1),
            "earliness": np.maximum(earliness, _LEAST_EARLINESS),
            "one word": self._is_one_word[topics],
            "cosine": cosines,
            "cosine lead": lead(cosines),
            "standard cosine": centred / (all_cosines.std(axis=1, keepdims=True) + 1e-6),
            "centrality": self._centrality[topics],
        }


def lead(values: Floats) -> Floats:
    """How far each value is behind the best of its row. The best gets its lead over the second."""
    if values.shape[1] == 1:
        return np.zeros_like(values)
    second, best = np.partition(values, -2, axis=1)[:, -2:].T[:, :, None]
    return np.asarray(values - np.where(values == best, second, best))


def ranks(values: Floats) -> Floats:
    """The rank of each value in its row, with 0 for the largest."""
    return np.asarray(np.argsort(np.argsort(-values, axis=1), axis=1), np.float32)


def _shortlist(similarity: Floats, matches: list[dict[int, Match]]) -> Ints:
    if similarity.shape[1] <= SHORTLIST:
        return np.tile(np.arange(similarity.shape[1]), (len(similarity), 1))
    similarity = similarity.copy()
    for row, found in zip(similarity, matches, strict=True):
        row[[topic for topic, match in found.items() if match.times]] += 0.5
    return np.sort(np.argpartition(-similarity, SHORTLIST, axis=1)[:, :SHORTLIST], axis=1)
