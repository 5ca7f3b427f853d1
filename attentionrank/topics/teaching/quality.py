"""How good the topics are, from the examples alone. Each is judged by a model that lacks it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.topics.teaching.choosing import stands_for
from attentionrank.topics.teaching.queue import TeachingQueue

LEAST_EXAMPLES = 10
"""The fewest examples for which a share says something. That holds for each topic too."""
_DRAWS = 1000
_BIAS = 3.0
"""The bias of a choice that weighting leaves, in points. No resampling can see it."""


@dataclass(frozen=True)
class Estimate:
    """An estimate in percent, with a 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Overall:
    precision: Estimate
    recall: Estimate
    f1: Estimate


@dataclass(frozen=True)
class TopicQuality:
    """One topic's quality, in counts of examples. A share is None if it would rest on too few."""

    label: str
    right: int
    wrongly_given: int
    missed: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Confusion:
    given: str
    instead_of: str
    examples: int


class Judged(NamedTuple):
    given: frozenset[Topic]
    right: frozenset[Topic]
    weight: float


def judged_examples(queue: TeachingQueue, is_taught: bool = True) -> list[Judged]:
    """Judge each example by the others or, without `is_taught`, by the model with no example."""
    judged = []
    for part in queue.by_language.values():
        if rows := part.answered:
            judge = part.taught if is_taught else part.untaught
            confidence = part.untaught.probabilities.max(axis=1, initial=0)
            weights = stands_for(part.similarity, confidence, rows).tolist()
            for row, weight in zip(rows, weights, strict=True):
                given, right = part.listed(judge.given(row)), part.listed(part.examples[row].right)
                judged.append(Judged(frozenset(given), frozenset(right), weight))
    return judged


def overall(judged: Sequence[Judged]) -> Overall | None:
    """The quality over all clicks together. The interval comes from resampling the examples."""
    # An example that neither has a topic nor is given one has no part in any share.
    judged = [j for j in judged if j.given or j.right]
    if len(judged) < LEAST_EXAMPLES:
        return None
    counts = np.array([[len(j.given & j.right), len(j.given), len(j.right)] for j in judged])
    counts = counts * np.array([[j.weight] for j in judged])
    drawn = np.random.default_rng(0).exponential(size=(_DRAWS, len(judged)))
    right, given, wanted = (np.vstack([np.ones(len(judged)), drawn]) @ counts).T
    # Few examples may all be right by luck, and then resampling shows no doubt at all.
    margin = _BIAS + 100 / len(judged)

    def estimate(shares: Floats) -> Estimate:
        value, (low, high) = 100 * shares[0], np.percentile(100 * shares[1:], [2.5, 97.5])
        below, above = np.hypot(value - low, margin), np.hypot(high - value, margin)
        return Estimate(
            *(round(float(np.clip(x, 0, 100)), 1) for x in (value, value - below, value + above))
        )

    wholes = (given, wanted, (given + wanted) / 2)
    return Overall(*(estimate(right / np.maximum(whole, 1e-9)) for whole in wholes))


def by_topic(judged: Sequence[Judged]) -> list[TopicQuality]:
    """The quality of each topic, the most mistakes first."""
    right = Counter(topic.label for j in judged for topic in j.given & j.right)
    wrong = Counter(topic.label for j in judged for topic in j.given - j.right)
    missed = Counter(topic.label for j in judged for topic in j.right - j.given)

    def share(label: str, mistakes: Counter[str]) -> float | None:
        whole = right[label] + mistakes[label]
        return round(100 * right[label] / whole, 1) if whole >= LEAST_EXAMPLES else None

    labels = sorted(right + wrong + missed, key=lambda n: (right[n] / 2 - wrong[n] - missed[n], n))
    return [
        TopicQuality(n, right[n], wrong[n], missed[n], share(n, wrong), share(n, missed))
        for n in labels
    ]


def confusions(judged: Sequence[Judged]) -> list[Confusion]:
    """The topics that are given in place of others, commonest first.

    An ancestor only follows its descendant, and is left out.
    """

    def narrowest(topics: frozenset[Topic]) -> set[str]:
        above = {parent for topic in topics for parent in topic.parents}
        return {topic.label for topic in topics} - above

    pairs = Counter(
        pair
        for j in judged
        for pair in product(narrowest(j.given - j.right), narrowest(j.right - j.given))
    )
    ranked = sorted(pairs.items(), key=lambda item: (-item[1], item[0]))
    return [Confusion(*pair, count) for pair, count in ranked if count > 1]
