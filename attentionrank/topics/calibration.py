"""What a sample of documents says of each topic. A raw cosine is not comparable between labels."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats
from attentionrank.model.meaning import unit
from attentionrank.topics.arrays import as_bytes, from_bytes, pack_array, unpack_array
from attentionrank.topics.matching import Matcher
from attentionrank.topics.summary import Summary

_LABEL_WEIGHT = 1.0
"""In a topic's centre, its label counts as much as this many documents."""


@dataclass(frozen=True)
class Calibration:
    """Each array but the first has a row a topic."""

    average: Floats
    """The mean of the documents' vectors."""
    spread: Floats
    """The standard deviation of the label's cosine with a document."""
    centre_bytes: NDArray[np.int8]
    """From the average document towards those that name the topic."""
    centre_spread: Floats
    share: Floats
    """Of the documents that name it."""
    title_share: Floats
    """Of those that name it in their title."""
    lean: Floats
    """How much more than others those documents are like the label, in standard deviations."""

    @cached_property
    def centres(self) -> Floats:
        return from_bytes(self.centre_bytes)

    def as_json(self) -> dict[str, str]:
        return {field.name: pack_array(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def from_json(cls, stored: dict[str, str]) -> Self:
        return cls(**{name: unpack_array(array) for name, array in stored.items()})


def calibrate(labels: Floats, matcher: Matcher, sample: Sequence[Summary]) -> Calibration:
    vectors = np.stack([summary.vector for summary in sample])
    average = vectors.mean(axis=0)
    vectors -= average
    covariance = vectors.T @ vectors / len(vectors)

    def spread_along(directions: Floats) -> Floats:
        variance = np.einsum("td,td->t", directions @ covariance, directions)
        return np.asarray(np.sqrt(np.maximum(variance, 1e-4)))

    spread = spread_along(labels)
    sums, (named, titled, leaning) = np.zeros_like(labels), np.zeros((3, len(labels)), np.float32)
    for summary, vector in zip(sample, vectors, strict=True):
        for topic, match in matcher.matches(summary).items():
            likeness = float(labels[topic] @ vector / spread[topic])
            # A passing mention in a text that is unlike the label says little of the topic.
            weight = (0.2 * min(match.times, 3) + match.in_title + match.odds_within + 0.1) * min(
                max(likeness, 0.1), 2
            )
            sums[topic] += weight * vector
            named[topic] += bool(match.times)
            titled[topic] += match.in_title
            leaning[topic] += likeness * bool(match.times)
    centre_bytes = as_bytes(
        sums + _LABEL_WEIGHT * (labels - unit(average) * (labels @ unit(average))[:, None])
    )
    return Calibration(
        average,
        spread,
        centre_bytes,
        spread_along(from_bytes(centre_bytes)),
        np.asarray(named / len(sample)),
        np.asarray(titled / len(sample)),
        leaning / (named + 1),
    )
