"""Grow a tree of named groups over the clusters, from the roots down."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.topics.discovery.naming import Name

MOST_LEVELS = 3
_MOST_GROUPS = 8
"""Under one parent."""
_TRUE = 0.35
"""A label must be this true of a cluster to be chosen for it."""
_PLAUSIBLE = 0.15
"""A cluster that is left over joins a root that is this true of it and its neighbours."""
_SAME_IDEA = 0.75
"""The cosine of two labels, or the share of its parent that a child takes."""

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
    children: list["Node"] = field(default_factory=list)

    def walk(self, above: tuple["Node", ...] = ()) -> Iterator[tuple["Node", ...]]:
        """The line from the root down to each of its descendants."""
        for child in self.children:
            yield (*above, child)
            yield from child.walk((*above, child))


class Grower:
    def __init__(self, names: Sequence[Name], sizes: Floats, neighbours: Floats) -> None:
        """`sizes` counts each cluster's documents. A row of `neighbours` averages over those near one."""
        self._names, self._sizes, self._neighbours = names, sizes, neighbours
        self._truth = np.array([name.truth for name in names]).reshape(len(names), len(sizes))
        self._least = max(4, 0.008 * sizes.sum())

    def grow(self, top: Node, most_roots: int, room: int) -> None:
        """Add up to `room` groups, level by level, where clusters have none. What is there stays."""
        parents: list[tuple[Node, ...]] = [()]
        for line in parents:  # It grows as it is read.
            parent = line[-1] if line else top
            groups = sum(child.clusters.any() for child in parent.children)
            free = (_MOST_GROUPS - groups) if line else most_roots - len(top.children)
            new = self._groups_under(top, line, min(free, room))
            parent.children += new
            room -= len(new)
            if len(line) + 1 < MOST_LEVELS:
                large = (c for c in parent.children if self._sizes @ c.clusters >= 3 * self._least)
                parents += [(*line, child) for child in large]

    def _groups_under(self, top: Node, line: tuple[Node, ...], count: int) -> list[Node]:
        """Each next name is the one that is true of the most documents which have none yet."""
        parent = line[-1] if line else top
        is_open = parent.clusters & ~np.any([c.clusters for c in parent.children], axis=0)
        sizes, truth = self._sizes * is_open, self._truth * (self._truth >= _TRUE)
        is_free = self._may_stand_under(top, line)
        chosen, best = list[int](), np.zeros(len(sizes))
        while len(chosen) < count and is_free.any():
            # A cluster that has a name counts only where another is much truer.
            gains = np.where(truth > 1.6 * best, truth - best, 0) @ sizes * is_free
            if gains.max() < self._least * _TRUE * (1 if line else 2):
                break
            chosen.append(int(gains.argmax()))
            best = np.maximum(best, truth[chosen[-1]])
            is_free &= self._differ_from(self._names[chosen[-1]].vector)
        if not chosen:
            return []
        fit = self._truth[chosen] + 0.5 * self._truth[chosen] @ self._neighbours.T
        is_named = is_open & ((best > 0) if line else (fit.max(axis=0) >= 1.5 * _PLAUSIBLE))
        nodes = [
            Node(self._names[n].topic, self._names[n].vector, is_named & (fit.argmax(axis=0) == row))
            for row, n in enumerate(chosen)
        ]
        return [node for node in nodes if self._sizes @ node.clusters >= self._least]

    def _may_stand_under(self, top: Node, line: tuple[Node, ...]) -> Mask:
        lines = list(top.walk())
        taken = {name.casefold() for *_, node in lines for name in (node.topic.label, *node.topic.synonyms)}
        broader = (n.broader for n in self._names if any(n.topic is node.topic for node in line))
        taken |= {label.casefold() for labels in broader for label in labels}
        is_free = np.array([name.topic.label.casefold() not in taken for name in self._names], bool)
        parent = line[-1] if line else top
        for node in (*line, *parent.children):
            is_free &= self._differ_from(node.vector, 0.85 if node in line else _SAME_IDEA)
        documents = (self._truth >= _TRUE) * self._sizes
        inside = documents @ parent.clusters
        # A narrower topic lies mostly within its parent, and leaves a part of it to others.
        is_narrower = (inside >= 0.55 * documents.sum(axis=1)) & (
            inside <= _SAME_IDEA * (self._sizes @ parent.clusters)
        )
        return np.asarray(is_free & is_narrower)

    def _differ_from(self, vector: Floats, most: float = _SAME_IDEA) -> Mask:
        return np.array([name.vector @ vector < most for name in self._names], bool)
