"""Grow a tree of named groups over the clusters, from the roots down."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from attentionrank.model.encoder import Floats
from attentionrank.taxonomy import Topic
from attentionrank.topics.discovery.naming import K, TRUE, Name, truth
from attentionrank.topics.discovery.clustering import Clustered

MOST_LEVELS = 3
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
    def __init__(self, names: Sequence[Name], clustered: Clustered) -> None:
        self._names, self._clustered, self._sizes = names, clustered, clustered.sizes
        self._fits = np.array([name.fit for name in names]).reshape(len(names), len(self._sizes))
        self._least = max(4, K["least"] * float(self._sizes.sum()))

    def grow(self, top: Node, most_roots: int, room: int) -> None:
        """Add up to `room` groups, level by level, where clusters have none. What is there stays."""
        parents: list[tuple[Node, ...]] = [()]
        for line in parents:  # It grows as it is read.
            parent = line[-1] if line else top
            groups = sum(bool(child.clusters.any()) for child in parent.children)
            free = (K["groups"] - groups) if line else most_roots - len(top.children)
            new = self._groups_under(top, line, min(free, room))
            parent.children += new
            room -= len(new)
            if len(line) + 1 < MOST_LEVELS:
                large = (c for c in parent.children if self._sizes @ c.clusters >= K["big"] * self._least)
                parents += [(*line, child) for child in large]

    def _groups_under(self, top: Node, line: tuple[Node, ...], count: int) -> list[Node]:
        """Each next name is the one that adds most to how well the documents are named."""
        parent = line[-1] if line else top
        is_open = parent.clusters & ~np.any([c.clusters for c in parent.children], axis=0)
        sizes, is_free = self._sizes * is_open, self._may_stand_under(top, line)
        # A root need only be true, so the broad ones win. Below it, the closer fit wins.
        is_subject = np.array([bool(name.line) for name in self._names])[:, None]
        worth = self._fits if line else truth(self._fits) * np.where(is_subject, K["rootsub"], 1)
        true_worth = worth * (self._fits >= TRUE)
        chosen, best = list[int](), np.zeros(len(sizes))
        while len(chosen) < count and is_free.any():
            gains = np.maximum(true_worth - best, 0) @ sizes * is_free
            if gains.max() < self._least * (K["gain"] if line else K["root"]):
                break
            chosen.append(int(gains.argmax()))
            best = np.maximum(best, true_worth[chosen[-1]])
            is_free &= self._differ_from(self._names[chosen[-1]].vector, K["sib"])
        nodes = self._as_nodes(chosen, is_open, worth, TRUE if line else K["plaus"])
        # A child with nearly all of its parent's documents is only another word for it.
        most = K["child"] * (self._sizes @ parent.clusters)
        return [node for node in nodes if not line or self._sizes @ node.clusters <= most]

    def _as_nodes(self, chosen: list[int], is_open: Mask, worth: Floats, least_fit: float) -> list[Node]:
        """Each cluster goes to the name that fits it best. A group that stays too small is dissolved."""
        while chosen:
            is_best = worth[chosen].argmax(axis=0) == np.c_[: len(chosen)]
            masks = is_open & is_best & (self._fits[chosen] >= least_fit)
            sizes = masks @ self._sizes
            if sizes.min() >= self._least:
                names = (self._names[number] for number in chosen)
                return [Node(n.topic, n.vector, mask) for n, mask in zip(names, masks, strict=True)]
            del chosen[sizes.argmin()]
        return []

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
            is_free &= self._differ_from(node.vector, 0.85 if node in line else _SAME_IDEA)
        if not line:
            return is_free
        documents = (self._fits >= TRUE) * self._sizes
        # Where a name is at its best, it lies mostly within its parent, and leaves a part to others.
        core = documents * (self._fits >= self._fits.max(axis=1, keepdims=True) - 0.15)
        inside = core @ parent.clusters
        is_inside = inside >= K["inside"] * core.sum(axis=1)
        return np.asarray(is_free & is_inside & (inside <= _SAME_IDEA * (self._sizes @ parent.clusters)))

    def _differ_from(self, vector: Floats, most: float = _SAME_IDEA) -> Mask:
        return np.array([name.vector @ vector < most for name in self._names], bool)
