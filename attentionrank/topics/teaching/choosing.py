"""Choose the documents that teach most: each stands for many others, or shows a topic not yet seen.

Asking about the most doubtful ones taught no better, and made the estimate of quality too low.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np

from attentionrank.model.encoder import Floats

_TOPICS_WEIGHT = 0.3
"""The weight of seeing all the topics of a list, beside standing for all documents."""
_CONFIDENCE_WIDTH = 0.2
"""The width of the kernel that compares two confidences. It gave the least error on the tuning sets."""


class UnseenTopics:
    """What it is worth to see each topic of one list, as long as no example has it."""

    def __init__(self, proposed: Any, seen: Collection[int]) -> None:
        """Weigh the topics that are not yet `seen`.

        `proposed` is sparse: each document's probability of the topics that its labels give it.
        """
        self._proposed, sizes = proposed, np.sqrt(proposed.sum(axis=0))
        self._worth = _TOPICS_WEIGHT * proposed.shape[0] * sizes / max(sizes.sum(), 1e-9)
        self._worth[list(seen)] = 0
        self._count = max(int(np.count_nonzero(sizes)), 1)

    def gains(self, asked: int) -> Floats:
        """Each document's gain. A rare topic's turn comes once questions outnumber topics."""
        return np.asarray(self._proposed @ self._worth * (asked / self._count) ** 2)

    def ask(self, row: int) -> None:
        entries = slice(*self._proposed.indptr[row : row + 2])
        self._worth[self._proposed.indices[entries]] *= 1 - self._proposed.data[entries]


def choose(
    similarity: Floats,
    lists: Sequence[UnseenTopics],
    taken: Collection[int],
    barred: Collection[int],
) -> Iterator[tuple[float, int]]:
    """Rows, best first, each after its gain: the greedy solution of facility location.

    Those that are `taken` count as answered, and those that are `barred` are passed over.
    """
    is_free = np.ones(len(similarity), bool)
    is_free[[*taken, *barred]] = False
    covered, asked = similarity[list(taken)].max(axis=0, initial=0), list(taken)
    for unseen, row in product(lists, taken):
        unseen.ask(row)
    while is_free.any():
        gains = np.maximum(similarity - covered, 0).sum(axis=1)
        gains += sum(unseen.gains(len(asked)) for unseen in lists)
        row = int(np.where(is_free, gains, -1).argmax())
        yield float(gains[row]), row
        is_free[row], covered = False, np.maximum(covered, similarity[row])
        asked.append(row)
        for unseen in lists:
            unseen.ask(row)


def stands_for(similarity: Floats, confidence: Floats, rows: list[int]) -> Floats:
    """How many documents each of these rows stands for. It lessens the bias of a choice.

    `confidence` has the probability of each document's best topic. The choice favours typical
    documents and sure ones, so a row stands for those that are like it in text and in confidence.
    """
    to_others = similarity[rows]
    to_others[np.arange(len(rows)), rows] = 0
    distance = (confidence[rows, None] - confidence) / _CONFIDENCE_WIDTH
    votes = (to_others**4 + 1e-9) * np.exp(-(distance**2) / 2)
    return np.asarray((votes / votes.sum(axis=0)).sum(axis=1))
