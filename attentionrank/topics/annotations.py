"""What people have said of a document: its labels, pins and exclusions. They have the last word."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from attentionrank.errors import SettingsError
from attentionrank.taxonomy import Taxonomy, Topic

Labels = Sequence[str] | Mapping[str, Sequence[str]]
"""A text's topics, or else its values by the name of each facet, and its topics under "topics"."""


@dataclass(frozen=True)
class Annotations:
    ids: Sequence[str] | None = None
    """The ids of all the document's right topics, if it was taught as an example."""
    labels: Sequence[str] = ()
    """The labels from the owner's field."""
    pinned: Sequence[str] = ()
    excluded: Sequence[str] = ()
    facets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The ids of all the right values of each facet that it teaches, by the facet's name."""

    def of_facet(self, name: str) -> "Annotations":
        """What is said of one facet, as if that were the list of topics."""
        return Annotations(self.facets.get(name), (), self.pinned, self.excluded)

    def stated(self, taxonomy: Taxonomy, labels_are_whole: bool) -> tuple[list[Topic], bool]:
        """The topics that it is said to have, pins apart, and whether those are all of them.

        The owner's labels do not say which found topics a document lacks. Nobody but the text says
        whether it has a topic that goes by words.
        """
        if self.ids is not None:
            found = list(map(taxonomy.resolve, self.ids))
            return _by_meaning(taxonomy, filter(None, found)), all(found)
        labelled = _by_meaning(taxonomy, find_all(taxonomy, self.labels))
        return labelled, bool(self.labels) and labels_are_whole


def as_annotations(labels: Labels, facet_names: Collection[str]) -> Annotations:
    """What a caller of the library says of one text."""
    given = labels if isinstance(labels, Mapping) else {"topics": labels}
    lists = {name: [some] if isinstance(some, str) else some for name, some in given.items()}
    topics = lists.pop("topics", ())
    if unknown := sorted(lists.keys() - facet_names):
        known = ", ".join(["topics", *facet_names])
        raise SettingsError(f"There is no facet named {unknown[0]}. Use one of: {known}.")
    return Annotations(labels=topics, facets=lists)


def _by_meaning(taxonomy: Taxonomy, topics: Iterable[Topic]) -> list[Topic]:
    """Replace each topic that goes by words with its ancestors that go by meaning."""
    by_words = taxonomy.by_words
    lines = (taxonomy.lineage(topic) if topic.id in by_words else [topic] for topic in topics)
    return [topic for line in lines for topic in line if topic.id not in by_words]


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
