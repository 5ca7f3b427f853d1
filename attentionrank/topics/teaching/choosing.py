"""Choose the documents that teach most: each stands for many doubtful ones that none stands for yet."""

from collections.abc import Collection, Iterator

import numpy as np

from attentionrank.topics.scored_sample import Taught

_LEAST_DOUBT = 0.1
"""The model may be sure and wrong."""


def choose(taught: Taught, asked: Collection[int], barred: Collection[int]) -> Iterator[int]:
    """Rows, best first. Those `asked` about count as answered, and those `barred` are passed over.

    This is the greedy solution of the facility location problem.
    """
    likeness, chances = taught.sample.likeness, taught.chances
    doubt = (chances * (1 - chances)).sum(axis=1) + (1 - chances.max(axis=1))
    doubt = doubt / doubt.mean() + _LEAST_DOUBT
    taken = [*taught.whole_examples, *asked]
    is_free = np.ones(len(likeness), bool)
    is_free[[*taken, *barred]] = False
    covered = likeness[taken].max(axis=0, initial=0)
    while is_free.any():
        gains = np.maximum(likeness - covered, 0) @ doubt
        row = int(np.where(is_free, gains, -1).argmax())
        yield row
        is_free[row], covered = False, np.maximum(covered, likeness[row])
