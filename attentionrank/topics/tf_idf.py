"""A text's words as TF-IDF, over the stems that the documents of a sample share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.embedder import unit
from attentionrank.model.encoder import Floats
from attentionrank.topics.arrays import StoredArrays, chunk_slices, in_chunks
from attentionrank.topics.stems import SENTENCE_END
from attentionrank.topics.summary import Summary

LEAST_DOCUMENTS = 3
"""The fewest documents of a stem. A stored model must not give away a word that is rarer."""
_MOST_STEMS = 6000
_TYPICAL_WORDS = 40


@dataclass(frozen=True)
class Vocabulary(StoredArrays):
    stems: NDArray[np.uint32]
    """The stems, in sorted order."""
    idf: Floats

    @classmethod
    def of(cls, sample: Sequence[Summary]) -> Self:
        each = [np.unique(summary.words.stems) for summary in sample]
        stems, df = np.unique(np.concatenate([np.empty(0, np.uint32), *each]), return_counts=True)
        df[stems == SENTENCE_END] = 0
        commonest = np.sort(np.argsort(-df, kind="stable")[:_MOST_STEMS])
        kept = commonest[df[commonest] >= LEAST_DOCUMENTS]
        return cls(stems[kept], np.log(1 + len(sample) / df[kept]).astype(np.float32))

    def tf_idf(self, summaries: Sequence[Summary]) -> Floats:
        """A row of length 1 for each text. The words of a title count three times."""
        counts = np.zeros((len(summaries), len(self.stems)), np.float32)
        for row, summary in zip(counts, summaries, strict=True):
            title = summary.words.stems[: summary.words.title_stems]
            stems = np.concatenate([summary.words.stems, title, title])
            places = self.stems.searchsorted(stems)
            np.add.at(row, places[self.stems.searchsorted(stems, side="right") > places], 1)
        return unit(np.log1p(counts) * self.idf)

    def sparse_tf_idf(self, summaries: Sequence[Summary]) -> Any:
        """TF-IDF as a sparse matrix, for a whole sample, whose zeros would take 100 MB."""
        from scipy.sparse import csr_array, vstack

        return vstack([csr_array(self.tf_idf(chunk)) for chunk in in_chunks(summaries)], "csr")


def typical_words(members: Any, tf_idf: Any) -> tuple[NDArray[np.uint16], NDArray[np.float16]]:
    """The stems that each row of weighted documents uses more than the average document does.

    Returns their places in the vocabulary, and weights of length 1. Both arguments are sparse.
    """
    average, places, weights = tf_idf.mean(axis=0), [], []
    count = min(_TYPICAL_WORDS, tf_idf.shape[1])
    for rows in chunk_slices(members.shape[0]):
        some = members[rows]
        excess = np.maximum((some @ tf_idf).toarray() - some.sum(axis=1)[:, None] * average, 0)
        best = np.argpartition(-excess, count - 1, axis=1)[:, :count] if count else excess
        places.append(best.astype(np.uint16))  # A copy, since a slice keeps all its array alive.
        weights.append(unit(np.take_along_axis(excess, places[-1], axis=1)))
    return np.concatenate(places), np.concatenate(weights).astype(np.float16)


def word_cosines(
    tf_idf: Floats, places: NDArray[np.uint16], weights: NDArray[np.float16]
) -> Floats:
    """The cosines of each text with rows of typical words: its own, or the same for all texts."""
    used = tf_idf[np.arange(len(tf_idf))[:, None, None], places]
    return np.asarray((used * weights).sum(axis=-1))
