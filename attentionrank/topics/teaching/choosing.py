"""Choose the documents that teach most: each stands for many that none stands for yet.

Asking about the most doubtful ones taught no better, and made the estimate of quality too low.
"""

from collections.abc import Collection, Iterator

import numpy as np

from attentionrank.model.encoder import Floats


def choose(
    similarity: Floats, taken: Collection[int], barred: Collection[int]
) -> Iterator[tuple[float, int]]:
    """Rows, best first, each after its gain: the greedy solution of facility location.

    Those that are `taken` count as answered, and those that are `barred` are passed over.
    """
    is_free = np.ones(len(similarity), bool)
    is_free[[*taken, *barred]] = False
    covered = similarity[list(taken)].max(axis=0, initial=0)
    while is_free.any():
        gains = np.maximum(similarity - covered, 0).sum(axis=1)
        row = int(np.where(is_free, gains, -1).argmax())
        yield float(gains[row]), row
        is_free[row], covered = False, np.maximum(covered, similarity[row])


def stands_for(similarity: Floats, rows: list[int]) -> Floats:
    """For how many documents each of these rows stands. It undoes the bias of a choice."""
    to_others = similarity[rows]
    to_others[np.arange(len(rows)), rows] = 0
    votes = to_others**4 + 1e-9
    return np.asarray((votes / votes.sum(axis=0)).sum(axis=1))
