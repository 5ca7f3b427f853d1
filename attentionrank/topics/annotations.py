"""What people have said of a document: its labels, pins and exclusions. They have the last word."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from attentionrank.taxonomy import Taxonomy, Topic


@dataclass(frozen=True)
class Annotations:
    ids: Sequence[str] | None = None
    """All its right topics, if it was taught as an example."""
    labels: Sequence[str] = ()
    """From the owner's field."""
    pinned: Sequence[str] = ()
    excluded: Sequence[str] = ()

    def stated(self, taxonomy: Taxonomy, labels_are_whole: bool) -> tuple[list[Topic], bool]:
        """The topics that it is said to have, pins apart, and whether those are all of them.

        The owner's labels do not say which found topics a document lacks.
        """
        if self.ids is not None:
            found = list(map(taxonomy.resolve, self.ids))
            return list(filter(None, found)), all(found)
        return find_all(taxonomy, self.labels), bool(self.labels) and labels_are_whole


def find_all(taxonomy: Taxonomy, names: Iterable[str]) -> list[Topic]:
    return list(filter(None, map(taxonomy.find, names)))


def edited_topics(
    taxonomy: Taxonomy,
    chosen: Sequence[Topic],
    annotations: Annotations,
    is_excluded: Callable[[str], bool],
) -> list[Topic]:
    """A document's topics with their ancestors, once pins and exclusions are applied.

    A pin that the list lacks is kept as it is spelt. An exclusion takes the narrower topics along,
    or they would stand in the tree without their parent.
    """
    excluded = {topic.id for topic in find_all(taxonomy, annotations.excluded)}
    pinned = (taxonomy.find(pin) or Topic(pin) for pin in annotations.pinned)
    found: dict[str, Topic] = {}
    for topic in (*pinned, *chosen):
        line = taxonomy.lineage(topic) if topic.parents else [topic]
        if not any(member.id in excluded or is_excluded(member.label) for member in line):
            found |= {member.label: member for member in line}
    return list(found.values())
