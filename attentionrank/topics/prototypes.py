"""What a typical document of each topic is like. No labels are needed: a first guess stands in."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats, Ints
from attentionrank.model.meaning import unit
from attentionrank.topics.arrays import StoredArrays, as_bytes, from_bytes
from attentionrank.topics.calibration import spread_along
from attentionrank.topics.summary import Summary
from attentionrank.topics.tf_idf import common_stems, tf_idf

_TYPICAL_WORDS = 40
_LEAST_CHANCE = 0.01
_SHARPNESS = 1.5
"""A few sure documents say more of a topic than many doubtful ones."""
_LABEL_WEIGHT = 0.1
"""In a topic's centre, its label counts as much as this many sure documents."""


@dataclass(frozen=True)
class Prototypes(StoredArrays):
    """Each array but the first two has a row a topic."""

    vocabulary: NDArray[np.uint32]
    rarity: Floats
    centre_bytes: NDArray[np.int8]
    """From the average document towards the topic's documents."""
    centre_spread: Floats
    words: NDArray[np.uint16]
    """The places in the vocabulary of the stems that set the topic's documents apart."""
    weights: NDArray[np.float16]
    """Of those stems."""
    word_average: Floats
    """The mean, over the sample, of the weighted sum of those stems."""
    word_spread: Floats
    expected_share: Floats
    """Of the documents that are about the topic, by the first guess."""

    @cached_property
    def centres(self) -> Floats:
        return from_bytes(self.centre_bytes)

    def word_likeness(self, summary: Summary, topics: Ints) -> Floats:
        """How much more than the average document the text uses each topic's typical words."""
        used = tf_idf(summary, self.vocabulary, self.rarity)[self.words[topics]]
        return np.asarray((used * self.weights[topics]).sum(axis=1) - self.word_average[topics])


def find_prototypes(
    labels: Floats, sample: Sequence[Summary], guesses: Iterable[tuple[Ints, Floats]]
) -> Prototypes:
    """`guesses` has, for each document, some topics and the chance of each."""
    members: dict[int, dict[int, float]] = defaultdict(dict)
    for number, (topics, chances) in enumerate(guesses):
        for row in np.flatnonzero(chances > _LEAST_CHANCE):
            members[int(topics[row])][number] = float(chances[row])
    vocabulary, rarity = common_stems(sample)
    words = _SampleWords(sample, vocabulary, rarity)
    vectors = np.stack([summary.vector for summary in sample])
    vectors -= vectors.mean(axis=0)
    centres, shares = _LABEL_WEIGHT * labels, np.zeros(len(labels), np.float32)
    count = min(_TYPICAL_WORDS, len(vocabulary))
    typical = np.zeros((len(labels), count), np.uint16)
    weights = np.zeros(typical.shape, np.float32)
    for topic, own in members.items():
        documents, chances = list(own), np.array(list(own.values()), np.float32)
        shares[topic] = chances.sum() / len(sample)
        centres[topic] += chances**_SHARPNESS @ vectors[documents]
        excess = words.excess(documents, chances**_SHARPNESS)
        typical[topic] = np.argpartition(-excess, count - 1)[:count]
        weights[topic] = unit(excess[typical[topic]])
    return Prototypes(
        vocabulary,
        rarity,
        as_bytes(centres),
        spread_along(unit(centres), vectors),
        typical,
        weights.astype(np.float16),
        (weights * words.average[typical]).sum(axis=1),
        np.sqrt((weights**2 * words.variance[typical]).sum(axis=1) + 1e-5),
        shares,
    )


class _SampleWords:
    """The sample's TF-IDF. It is kept without its zeros, which would take 80 MB."""

    def __init__(
        self, sample: Sequence[Summary], vocabulary: NDArray[np.uint32], rarity: Floats
    ) -> None:
        self._places, self._values = [], []
        self.average, squares = np.zeros((2, len(vocabulary)), np.float32)
        for summary in sample:
            row = tf_idf(summary, vocabulary, rarity)
            self._places.append(np.flatnonzero(row).astype(np.uint16))
            self._values.append(row[row > 0])
            self.average += row / len(sample)
            squares += row**2 / len(sample)
        self.variance = np.maximum(squares - self.average**2, 0)

    def excess(self, documents: Sequence[int], weights: Floats) -> Floats:
        """How much more than the average those documents use each stem."""
        places = [self._places[number] for number in documents]
        values = np.concatenate([self._values[number] for number in documents])
        values *= weights.repeat(list(map(len, places)))
        total = np.bincount(np.concatenate(places), values, len(self.average))
        return np.asarray(total - weights.sum() * self.average, np.float32)
