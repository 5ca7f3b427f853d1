"""Grow a tree of named groups over the clusters, from the roots down."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.topics.discovery.clustering import Clustered
from attentionrank.topics.discovery.naming import NEARLY_ALL, TRUE, GroupLabel, truth

MOST_LEVELS = 3
_MOST_GROUPS = 8
"""Under one parent."""
_PLAUSIBLE = 0.26
"""No cluster joins a root that fits it less."""
_LEFT_OUT = 0.07
_LEAST_MEAN_FIT = 0.36
_SAME_GROUP = 0.68
"""The cosine of two labels side by side. A child may be more like its parent."""

Mask = NDArray[np.bool_]


@dataclass(eq=False)
class Node:
    topic: Topic
    """Without its parent."""
    vector: Floats
    clusters: Mask
    """Those whose documents have the topic. None of them for a leaf, which goes by its label."""
    must_be_named: bool = False
    is_kept: bool = False
    """An earlier list had it."""
    has_examples: bool = False
    children: list["Node"] = field(default_factory=list)

    def walk(self, above: tuple["Node", ...] = ()) -> Iterator[tuple["Node", ...]]:
        """The line from the root down to each of its descendants."""
        for child in self.children:
            yield (*above, child)
            yield from child.walk((*above, child))


class Grower:
    def __init__(self, names: Sequence[GroupLabel], clustered: Clustered) -> None:
        self._names, self._sizes = names, clustered.sizes
        self._fits = np.array([name.fit for name in names])
        self._vectors = np.array([name.vector for name in names])
        # A root need only be true, so the broad names win. Below it, the closer fit wins.
        liking = np.array([1.15 if name.line else 1 for name in names], np.float32)
        self._worth_as_root = truth(self._fits) * liking[:, None]
        self._least = max(4, 0.008 * float(self._sizes.sum()))

    def grow(self, top: Node, most_roots: int, room: int) -> None:
        """Add up to `room` groups, level by level, where clusters have none. What is there stays."""
        parents: list[tuple[Node, ...]] = [()]
        for line in parents:  # It grows as it is read.
            parent = line[-1] if line else top
            groups = sum(bool(child.clusters.any()) for child in parent.children)
            free = (_MOST_GROUPS - groups) if line else most_roots - len(top.children)
            new = self._groups_under(top, line, min(free, room))
            parent.children += new
            room -= len(new)
            if len(line) + 1 < MOST_LEVELS:
                large = (c for c in parent.children if self._sizes @ c.clusters >= 6 * self._least)
                parents += [(*line, child) for child in large]

    def _groups_under(self, top: Node, line: tuple[Node, ...], count: int) -> list[Node]:
        """A group that is too small, or that its name hardly fits, makes way for other names."""
        parent = line[-1] if line else top
        is_open = parent.clusters & ~np.any([c.clusters for c in parent.children], axis=0)
        is_free = self._may_stand_under(top, line)
        worth = self._fits if line else self._worth_as_root
        least_gain = self._least * (0.03 if line else 2)
        while chosen := self._choose(worth, is_open, is_free, count, least_gain):
            is_best = worth[chosen].argmax(axis=0) == np.c_[: len(chosen)]
            least_fit = TRUE if line else self._least_fit_of_root(chosen, is_open)
            masks = is_open & is_best & (self._fits[chosen] >= least_fit)
            sizes = masks @ self._sizes
            fits = (masks * self._fits[chosen]) @ self._sizes / np.maximum(sizes, 1)
            # A child with nearly all of its parent's documents is only another word for it.
            is_synonym = sizes > (NEARLY_ALL if line else 0.7) * (self._sizes @ parent.clusters)
            is_poor = (sizes < self._least) | (fits < _LEAST_MEAN_FIT) | is_synonym
            if not is_poor.any():
                names = (self._names[number] for number in chosen)
                return [Node(n.topic, n.vector, mask) for n, mask in zip(names, masks, strict=True)]
            is_free[chosen[np.where(is_poor, fits, np.inf).argmin()]] = False
        return []

    def _least_fit_of_root(self, chosen: list[int], is_open: Mask) -> float:
        """The clusters that fit worst stay without a root, as long as few documents are left out."""
        best, sizes = self._fits[chosen].max(axis=0)[is_open], self._sizes[is_open]
        worst = np.quantile(best, _LEFT_OUT, weights=sizes, method="inverted_cdf")
        return float(np.clip(worst, _PLAUSIBLE, _LEAST_MEAN_FIT))

    def _choose(
        self, worth: Floats, is_open: Mask, is_free: Mask, count: int, least_gain: float
    ) -> list[int]:
        """Each next name is the one that adds most to how well the documents are named."""
        worth, sizes = (worth * (self._fits >= TRUE))[:, is_open], self._sizes[is_open]
        chosen, best = list[int](), np.zeros(len(sizes))
        while len(chosen) < count and is_free.any():
            gains = np.maximum(worth - best, 0) @ sizes * is_free
            if gains.max() < least_gain:
                break
            chosen.append(int(gains.argmax()))
            best, name = np.maximum(best, worth[chosen[-1]]), self._names[chosen[-1]]
            is_free = is_free & self._differ_from(name.vector)
            is_free &= [not (n.stems <= name.stems or n.stems >= name.stems) for n in self._names]
        return chosen

    def _may_stand_under(self, top: Node, line: tuple[Node, ...]) -> Mask:
        topics = (node.topic for *_, node in top.walk())
        taken = {name.casefold() for topic in topics for name in (topic.label, *topic.synonyms)}
        is_free = np.array([name.topic.label.casefold() not in taken for name in self._names], bool)
        # Under a general subject stand only its own kind: no "Education" under "Technology".
        labels = {node.topic.label for node in line}
        for above in (name.line for name in self._names if name.line and name.line[-1] in labels):
            is_free &= [not n.line or n.line[: len(above)] == above for n in self._names]
        parent = line[-1] if line else top
        for node in (*line, *parent.children):
            is_free &= self._differ_from(node.vector, 0.85 if node in line else _SAME_GROUP)
        if not line:
            return is_free
        documents = (self._fits >= TRUE) * self._sizes
        # Where a name is at its best, it lies mostly within its parent, and leaves a part to others.
        core = documents * (self._fits >= self._fits.max(axis=1, keepdims=True) - 0.15)
        inside = core @ parent.clusters
        is_inside = inside >= 0.55 * core.sum(axis=1)
        return np.asarray(is_free & is_inside & (inside <= 0.75 * (self._sizes @ parent.clusters)))

    def _differ_from(self, vector: Floats, most: float = _SAME_GROUP) -> Mask:
        return np.asarray(self._vectors @ vector < most)
