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
from attentionrank.topics.matching import Match, Matcher, forms_of
from attentionrank.topics.summary import Summary

SHORTLIST = 80
"""How many topics of a longer list are weighed for a text: the named and the most similar."""
_NOWHERE = 10_000
"""The place of a label that the text lacks."""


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
        language = embed.language
        self.vectors, self.labels = vectors, from_bytes(vectors)
        self._matcher = Matcher(topics, language)
        self._lookalikes = Lookalikes(topics, embed)
        forms = (next(iter(forms_of(topic, language)), ()) for topic in topics)
        self._is_one_word = np.array([len(form) == 1 for form in forms], np.float32)
        # A label that is like many others tends to be a broad one.
        similarity = self.labels @ self.labels.mean(axis=0)
        self._centrality = (similarity - similarity.mean()) / (similarity.std() + 0.02)

    def read(self, summaries: Sequence[Summary], favoured: Floats | None = None) -> Evidence:
        """Gather the texts' evidence. `favoured` adds to the cosines that choose the shortlist."""
        vectors = from_bytes(np.stack([summary.direction for summary in summaries]))
        matches = list(map(self._matcher.matches, summaries))
        cosines = by_row(vectors, self.labels.T)
        topics = _shortlist(cosines if favoured is None else cosines + favoured, matches)
        is_ruled_out = np.zeros(topics.shape, bool)
        for row, summary in enumerate(summaries):
            if ruled_out := self._lookalikes.ruled_out(summary, matches[row]):
                is_ruled_out[row] = np.isin(topics[row], list(ruled_out))
                matches[row] = {n: match for n, match in matches[row].items() if n not in ruled_out}
        signals = self._word_signals(topics, matches) | self._meaning_signals(topics, cosines)
        return Evidence(summaries, vectors, topics, matches, is_ruled_out, signals)

    def _word_signals(self, topics: Ints, matches: list[dict[int, Match]]) -> dict[str, Floats]:
        is_named = np.zeros(topics.shape, np.float32)
        places = np.full(topics.shape, _NOWHERE, np.float32)
        for row, (of_text, weighed) in enumerate(zip(matches, topics.tolist(), strict=True)):
            for topic in of_text.keys() & weighed:
                column, match = weighed.index(topic), of_text[topic]
                is_named[row, column], places[row, column] = match.times > 0, match.first_place
        return {
            "named": is_named,
            "earliness": np.asarray(20 / (20 + places), np.float32),
            "one word": self._is_one_word[topics],
        }

    def _meaning_signals(self, topics: Ints, all_cosines: Floats) -> dict[str, Floats]:
        cosines = np.take_along_axis(all_cosines, topics, axis=1)
        centred = cosines - all_cosines.mean(axis=1, keepdims=True)
        return {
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
