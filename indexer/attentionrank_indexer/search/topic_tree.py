"""Arrange the facets of topics under their parents."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from attentionrank_indexer.search.results import Facet


@dataclass
class Branch:
    facet: Facet
    children: list["Branch"] = field(default_factory=list)

    def walk(self, depth: int = 0) -> Iterator[tuple[int, Facet]]:
        yield depth, self.facet
        for child in self.children:
            yield from child.walk(depth + 1)

    def holds(self, labels: Collection[str]) -> bool:
        return any(facet.tag in labels for _, facet in self.walk())


def topic_tree(facets: Sequence[Facet], chosen: Collection[str] = ()) -> list[Branch]:
    """Build a tree with each facet once: under a chosen parent if it has one, else its first."""
    branches = {facet.tag: Branch(facet) for facet in facets}
    roots: list[Branch] = []
    for branch in branches.values():
        parents = [label for label in branch.facet.parents if label in branches]
        parents.sort(key=lambda label: label not in chosen)
        (branches[parents[0]].children if parents else roots).append(branch)
    return roots
