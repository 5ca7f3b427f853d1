"""A text's words as TF-IDF, over the commonest stems of a sample."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats
from attentionrank.model.meaning import unit
from attentionrank.topics.summary import Summary

_MOST_STEMS = 4000
_TITLE_WEIGHT = 2


def common_stems(sample: Sequence[Summary]) -> tuple[NDArray[np.uint32], Floats]:
    """The stems in order, and the idf of each."""
    stems, df = np.unique(
        np.concatenate([np.unique(own.stems) for own in sample]), return_counts=True
    )
    kept = np.sort(np.argsort(-df, kind="stable")[:_MOST_STEMS])
    return stems[kept], np.log(1 + len(sample) / df[kept]).astype(np.float32)


def tf_idf(summary: Summary, vocabulary: NDArray[np.uint32], rarity: Floats) -> Floats:
    """Of length 1, with a number for each stem of the vocabulary."""
    stems = np.concatenate([summary.stems, *[summary.stems[: summary.title_stems]] * _TITLE_WEIGHT])
    places = vocabulary.searchsorted(stems)
    is_known = vocabulary.searchsorted(stems, side="right") > places
    counts = np.bincount(places[is_known], minlength=len(vocabulary))
    return unit(np.log1p(counts, dtype=np.float32) * rarity)
