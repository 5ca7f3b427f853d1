"""The entries of a topics file, whatever its shape, and how they become topics."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from attentionrank.files.rows import LineError
from attentionrank.taxonomy import MAX_LABEL_LENGTH, Taxonomy, Topic


@dataclass(eq=False)
class TopicEntry:
    """A topic as its file names it. Unlike a label, a name may stand under several parents."""

    line: int
    name: str
    id: str = ""
    parents: list["TopicEntry"] = field(default_factory=list)
    details: Topic = field(default=Topic(""))
    """All that a table says of it besides its name, id and parents."""
    into: str = ""
    """The topic that it is merged into."""


def folded(name: str) -> str:
    """A name in the form that all ways to type it share."""
    return unicodedata.normalize("NFC", name).casefold()


def along_paths(paths: Sequence[tuple[Sequence[str], TopicEntry]]) -> list[TopicEntry]:
    """Put each entry below the names before it. A name without a line of its own is added."""
    levels: dict[TopicEntry, int] = {}
    children: dict[tuple[TopicEntry | None, str], TopicEntry] = {}
    for ancestors, entry in sorted(paths, key=lambda path: len(path[0])):
        parent = None
        for level, name in enumerate(ancestors):
            place = parent, folded(name)
            if place not in children:
                children[place] = TopicEntry(entry.line, name, parents=[parent] if parent else [])
                levels[children[place]] = level
            parent = children[place]
            parent.line = min(parent.line, entry.line)
        entry.parents = [parent] if parent else []
        first = children.setdefault((parent, folded(entry.name)), entry)
        if first is entry or first.id != entry.id:
            levels[entry] = len(ancestors)
    return sorted(levels, key=lambda entry: (entry.line, levels[entry]))


def topics_of(entries: Sequence[TopicEntry]) -> list[Topic]:
    namesakes = defaultdict(list)
    for entry in entries:
        namesakes[folded(entry.name)].append(entry)
    labels: dict[TopicEntry, str] = {}
    for group in namesakes.values():
        labels.update(zip(group, _distinct_labels(group), strict=True))
    topics = []
    for entry in entries:
        parents = tuple(labels[parent] for parent in entry.parents)
        topics.append(replace(entry.details, label=labels[entry], id=entry.id, parents=parents))
    return topics


def with_merges(topics: Sequence[Topic], entries: Sequence[TopicEntry]) -> list[Topic]:
    """The entries' topics, with each merged one inside its target, which gets its children too."""
    pairs = list(zip(topics, entries, strict=True))
    whole, own = Taxonomy(topics), Taxonomy([topic for topic, entry in pairs if not entry.into])
    heirs, parts = dict[str, str](), defaultdict[str, list[Topic]](list)
    for topic, entry in (pair for pair in pairs if pair[1].into):
        if not (target := own.find(entry.into)):
            name, nearest = entry.into[:MAX_LABEL_LENGTH], own.nearest_label(entry.into)
            cure = f"The nearest is “{nearest}”." if nearest else "Give its label or its id."
            raise LineError(entry.line, f"“{name}” is no topic to merge into. {cure}")
        heirs[topic.label] = target.label
        parts[target.label].append(replace(topic, parents=()))

    def merged(topic: Topic) -> Topic:
        # A topic whose ancestor is merged into it moves up to that ancestor's place.
        highest = next(
            t for t in whole.lineage(topic) if heirs.get(t.label, t.label) == topic.label
        )
        parents = dict.fromkeys(heirs.get(label, label) for label in highest.parents)
        return replace(topic, parents=tuple(parents), merged=tuple(parts[topic.label]))

    return list(map(merged, own.topics))


def _distinct_labels(namesakes: list[TopicEntry]) -> list[str]:
    """Tell namesakes apart by as many ancestors as it takes, as in "Fees (Credit card)"."""
    if len(namesakes) > 1 and namesakes[0].name:
        for levels in range(1, 6):
            labels = [_qualified(entry, levels) for entry in namesakes]
            if len(set(map(str.casefold, labels))) == len(labels):
                return labels
    return [entry.name for entry in namesakes]


def _qualified(entry: TopicEntry, levels: int) -> str:
    ancestors = [entry]
    while ancestors[-1].parents and len(ancestors) <= levels:
        ancestors.append(ancestors[-1].parents[0])
    names = ", ".join(ancestor.name for ancestor in ancestors[1:])
    return f"{entry.name} ({names})" if names else entry.name
