"""How a sample of documents uses each label. A raw cosine is not comparable between labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats
from attentionrank.topics.arrays import StoredArrays
from attentionrank.topics.matching import Match
from attentionrank.topics.stems import Stems, phrase_stems
from attentionrank.topics.summary import Summary


@dataclass(frozen=True)
class Calibration(StoredArrays):
    """Each array but the first has a row a topic."""

    average: Floats
    """The mean of the documents' vectors."""
    spread: Floats
    """The standard deviation of the label's cosine with a document."""
    share: Floats
    """Of the documents that name it."""
    title_share: Floats
    """Of those that name it in their title."""
    lean: Floats
    """How much more than others those documents are like the label, in standard deviations."""
    is_common_noun: NDArray[np.bool_]
    """Whether the sample has the label, and mostly not as a name."""


def calibrate(
    labels: Floats,
    label_stems: Sequence[Stems],
    sample: Sequence[Summary],
    matches: Sequence[Mapping[int, Match]],
) -> Calibration:
    """`matches` has the topics that each document of the sample names."""
    vectors = np.stack([summary.vector for summary in sample])
    average = vectors.mean(axis=0)
    vectors -= average
    spread = spread_along(labels, vectors)
    named, titled, leaning = np.zeros((3, len(labels)), np.float32)
    for own, vector in zip(matches, vectors, strict=True):
        topics = [topic for topic, match in own.items() if match.times]
        named[topics] += 1
        leaning[topics] += labels[topics] @ vector / spread[topics]
        titled[[topic for topic, match in own.items() if match.in_title]] += 1
    size = np.float32(len(sample))
    is_common = _are_common_nouns(label_stems, sample)
    return Calibration(
        average, spread, named / size, titled / size, leaning / (named + 1), is_common
    )


def _are_common_nouns(labels: Sequence[Stems], sample: Sequence[Summary]) -> NDArray[np.bool_]:
    votes: Counter[Stems] = Counter()
    for summary in sample:
        for mention in summary.mentions:
            votes[phrase_stems(mention.tag, summary.language)] += -1 if mention.kind else 1
    return np.array([votes[own] > 0 for own in labels])


def spread_along(directions: Floats, vectors: Floats) -> Floats:
    """The standard deviation of the vectors, whose mean is 0, in each direction."""
    covariance = vectors.T @ vectors / len(vectors)
    variance = np.einsum("td,td->t", directions @ covariance, directions)
    return np.asarray(np.sqrt(np.maximum(variance, 1e-4)))
