"""How a sample uses each topic. A raw cosine is not comparable between labels, nor between lists.

No labelled document is needed: a first guess at each document's topics stands in.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats, Ints
from attentionrank.topics.arrays import StoredArrays, as_bytes, by_topic, from_bytes
from attentionrank.topics.evidence import Evidence, lead, ranks
from attentionrank.topics.tf_idf import typical_words, word_cosines

_SHARPNESS = 1.5
"""The power on a guess: a few sure documents say more of a topic than many doubtful ones."""
# These three were chosen on the tuning sets.
_BROAD_AND_NARROW = (1.6, 2.2)
"""The contrasts at which a list counts as wholly one or the other."""
_OFTEN_NAMED = 0.3
_MOST_PENALTY = 0.7


@dataclass(frozen=True)
class Calibration(StoredArrays):
    """How a sample uses each topic of a list. Each array but the first three has a row a topic."""

    average: Floats
    """The mean of the documents' vectors."""
    contrast: Floats
    """How much more than others a document is like a label that it names, in standard deviations.

    It is high for narrow topics that exclude each other, and low for broad ones that overlap.
    """
    naming: Floats
    """The share of the documents that name any label."""
    label_spread: Floats
    """The standard deviation of the label's cosine with a document."""
    centres: NDArray[np.int8]
    """The direction from the average document towards those that are about the topic."""
    centre_spread: Floats
    words: NDArray[np.uint16]
    """The places in the vocabulary of the stems that set those documents apart."""
    word_weights: NDArray[np.float16]
    word_average: Floats
    """The mean, over the sample, of the weighted sum of those stems."""
    commonness: Floats
    """The logarithm of the topic's share of the documents, beside that of a usual document's topic.

    It is never below 0, since a topic that the sample lacks must still reach a new document.
    """

    @classmethod
    def of(cls, labels: Floats, sample: Sequence[Evidence], guesses: Floats, tf_idf: Any) -> Self:
        """Calibrate on a sample.

        `guesses` has the probability of each topic that was weighed, and `tf_idf` is sparse.
        """
        topics = np.concatenate([part.topics for part in sample])
        vectors = np.concatenate([part.vectors for part in sample])
        average = vectors.mean(axis=0)
        vectors -= average
        is_named = np.concatenate([part.signals["named"] for part in sample])
        cosines = np.concatenate([part.signals["cosine"] for part in sample])
        label_spread = _spread_along(labels, vectors)
        similarity = (cosines - (labels @ average)[topics]) / label_spread[topics]
        # Where few documents name a label, the best guess of some stands in.
        best = np.take_along_axis(similarity, guesses.argmax(axis=1)[:, None], axis=1).mean()
        contrast = ((similarity * is_named).sum() + 10 * best) / (is_named.sum() + 10)
        members = by_topic(topics, guesses**_SHARPNESS * (guesses > 0.01), len(labels))
        # The label itself counts as a tenth of a sure document.
        centres = as_bytes(members @ vectors + 0.1 * labels)
        words, word_weights = typical_words(members, tf_idf)
        return cls(
            average,
            np.array([contrast], np.float32),
            np.array([is_named.any(axis=1).mean()], np.float32),
            label_spread,
            centres,
            _spread_along(from_bytes(centres), vectors),
            words,
            word_weights,
            (word_weights * tf_idf.mean(axis=0)[words]).sum(axis=1, dtype=np.float32),
            np.zeros(len(labels), np.float32),
        )

    def with_commonness(self, topics: Ints, sums: Floats) -> Self:
        """Add how common each topic is. `sums` has the log odds of each document's weighed topics."""
        odds = np.exp(sums - sums.max(axis=1, keepdims=True))
        votes = by_topic(topics, odds / odds.sum(axis=1, keepdims=True), len(self.commonness))
        shares = np.maximum(votes.sum(axis=1) / len(topics), 1e-9)
        relative = np.log(shares) - shares @ np.log(shares)
        return replace(self, commonness=np.maximum(relative, 0).astype(np.float32))

    def adjustment(self, topics: Ints, is_unnamed: NDArray[np.bool_]) -> Floats:
        """What the kind of list adds to the log odds of the weighed topics.

        Broad labels overlap, and the commoner one is likelier. Narrow labels that many documents
        name are tags, as on a forum, and a text that does not name one is seldom about it.
        """
        narrowness = float(np.interp(self.contrast.item(), _BROAD_AND_NARROW, (0, 1)))
        penalty = _MOST_PENALTY * narrowness * min(self.naming.item() / _OFTEN_NAMED, 1)
        adjustment = (1 - narrowness) * self.commonness[topics] - penalty * is_unnamed
        return np.asarray(adjustment, np.float32)

    def signals(self, labels: Floats, evidence: Evidence, tf_idf: Floats) -> dict[str, Floats]:
        topics, centred = evidence.topics, evidence.vectors - self.average
        usual = labels[topics] @ self.average
        to_centre = np.einsum("ntd,nd->nt", from_bytes(self.centres[topics]), centred)
        to_words = word_cosines(tf_idf, self.words[topics], self.word_weights[topics])
        return {
            "usual cosine": usual,
            "label spread": self.label_spread[topics],
            "label similarity": (evidence.signals["cosine"] - usual) / self.label_spread[topics],
            "centre cosine": to_centre,
            "centre similarity": to_centre / self.centre_spread[topics],
            "centre lead": lead(to_centre),
            "centre rank": np.log1p(ranks(to_centre)),
            "word cosine": to_words - self.word_average[topics],
        }


def _spread_along(directions: Floats, vectors: Floats) -> Floats:
    """The standard deviation of the vectors, whose mean is 0, in each direction."""
    covariance = vectors.T @ vectors / len(vectors)
    variance = np.einsum("td,td->t", directions @ covariance, directions)
    return np.asarray(np.sqrt(np.maximum(variance, 1e-4)))
