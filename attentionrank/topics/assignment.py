"""A topic as a text gets it, the limits on their number, and their ancestors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from typing import TypeVar

from attentionrank.errors import SettingsError
from attentionrank.taxonomy import Taxonomy, Topic

T = TypeVar("T")


@dataclass(frozen=True)
class Limits:
    """The limits on a text's topics before their ancestors. None leaves a limit to us."""

    most: int | None = None
    least_score: float | None = None
    is_facet: bool = False
    """Whether the list is a facet's, for which our own limits are stricter."""

    def __post_init__(self) -> None:
        if (self.most is not None and self.most < 1) or not 0 <= (self.least_score or 0) <= 1:
            raise SettingsError("Give at least 1 as the most topics, and a score from 0 to 1.")


@dataclass(frozen=True)
class Assignment:
    topic: Topic
    score: float
    times: int = 0
    """How often the text names it. With 0 it was assigned by meaning."""
    in_title: bool = False
    child: str | None = None
    """The narrower topic that brought it, if it did not earn its place."""
    name: str = ""
    """The label or synonym that the text names most often, if it names any."""
    by_examples: bool = False
    """Whether the owner's examples tipped the balance."""
    written: tuple[str, ...] = ()
    """How the text writes a topic that goes by words, each time."""

    @property
    def label(self) -> str:
        return self.topic.label


def within_limit(above: Mapping[T, frozenset[T]], most: int) -> set[T]:
    """The first `most` narrowest topics, and their ancestors. `above` has each one's ancestors."""
    narrowest, line = list[T](), set[T]()
    for topic, ancestors in above.items():
        refined = [other for other in narrowest if other in ancestors]
        if topic not in line and (refined or len(narrowest) < most):
            narrowest = [other for other in narrowest if other not in refined] + [topic]
            line |= {topic, *ancestors}
    return line


def limited(earned: list[Assignment], taxonomy: Taxonomy, most: int | None) -> list[Assignment]:
    """Keep the first `most` topics, where an ancestor of another one does not count."""
    if most is None:
        return earned
    above = {a.topic.id: frozenset(t.id for t in taxonomy.lineage(a.topic)[:-1]) for a in earned}
    kept = within_limit(above, most)
    return [assignment for assignment in earned if assignment.topic.id in kept]


def ancestor_numbers(topics: Sequence[Topic]) -> list[frozenset[int]]:
    """The numbers of each topic's ancestors in this list.

    One language's found topics may lack a parent that another language gave them.
    """
    numbers = {topic.label: number for number, topic in enumerate(topics)}
    parents = {t.label: [label for label in t.parents if label in numbers] for t in topics}
    above: dict[str, frozenset[int]] = {}
    for label in TopologicalSorter(parents).static_order():
        lines = ({numbers[parent], *above[parent]} for parent in parents[label])
        above[label] = frozenset().union(*lines)
    return [above[topic.label] for topic in topics]


def with_ancestors(earned: Iterable[Assignment], taxonomy: Taxonomy) -> list[Assignment]:
    """Add the ancestors, best first. Each has its best descendant's score, and stands before it."""
    by_id: dict[str, Assignment] = {}
    for assignment in earned:
        by_id.setdefault(assignment.topic.id, assignment)
    found: dict[str, Assignment] = {}
    for assignment in by_id.values():
        for topic in taxonomy.lineage(assignment.topic):
            brought = Assignment(topic, assignment.score, child=assignment.label)
            own = by_id.get(topic.id, brought)
            found.setdefault(topic.id, replace(own, score=assignment.score))
    return list(found.values())
