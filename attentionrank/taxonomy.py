"""Topics, what a list of them must satisfy, and how to find one's way in it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, Literal, Self

from attentionrank.errors import SettingsError

MAX_LABEL_LENGTH = 200
MAX_LEVELS = 20
_MOST_PATHS = 50
"""The most paths to one topic. Where topics have several parents, the paths multiply with each level."""
_QUALIFIED = re.compile(r"(.+?)\s*[(（]([^()]+)[)）]")


@dataclass(frozen=True)
class Topic:
    label: str
    """The name that people read, and the facet's value."""
    synonyms: tuple[str, ...] = ()
    description: str = ""
    parents: tuple[str, ...] = ()
    """The labels of the broader topics."""
    id: str = ""
    """What the topic is known by, whatever its label becomes. By default, its label in lower case."""
    translations: tuple[tuple[str, str], ...] = ()
    """Names that hold in one language only, each after its language code.

    They may include the label and synonyms, which otherwise hold in every language.
    """
    former_labels: tuple[str, ...] = ()
    """Earlier labels, oldest first. The model goes by the first, so that a new label moves no document."""
    match: Literal["meaning", "words"] | None = None
    """How it is assigned. With "words", exactly when a text has the label or a synonym.

    None follows the parents, and a root then goes by meaning.
    """
    max: int | None = None
    """The most values that a document gets, before their ancestors. Only for a facet's root."""
    merged: tuple["Topic", ...] = ()
    """The topics that were merged into it. Documents that earn one of them get this topic."""

    def __post_init__(self) -> None:
        if not self.id:
            object.__setattr__(self, "id", default_id(self.label))

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(
            stored["label"],
            tuple(stored["synonyms"]),
            stored["description"],
            tuple(stored["parents"]),
            stored.get("id", ""),
            tuple((code, name) for code, name in stored.get("translations", ())),
            tuple(stored.get("former_labels", ())),
            stored.get("match"),
            stored.get("max"),
            tuple(map(cls.from_json, stored.get("merged", ()))),
        )

    def as_json(self) -> dict[str, Any]:
        values = vars(self) | {"merged": [part.as_json() for part in self.merged] or None}
        return {name: value for name, value in values.items() if value is not None}

    @property
    def first_label(self) -> str:
        return self.former_labels[0] if self.former_labels else self.label

    @property
    def meaning(self) -> list[object]:
        """All that says what the topic is about. A new label or parent is no part of it."""
        return [self.id, self.first_label, self.synonyms, self.description, self.translations]

    def names_in(self, language: str, label: str | None = None) -> list[str]:
        """What a text in that language may call the topic. `label` replaces its first label."""
        label, bound = label or self.first_label, {name for _, name in self.translations}
        unbound = [name for name in (label, *self.synonyms) if name not in bound]
        local = [name for code, name in self.translations if code == language]
        return sorted(dict.fromkeys([*local, *unbound]), key=lambda name: name != label)


def default_id(label: str) -> str:
    return label.casefold()


def split_qualifier(label: str) -> tuple[str, str]:
    """Split a label such as "Java (island)" into "Java" and "island"."""
    parts = _QUALIFIED.fullmatch(label)
    return (parts[1], parts[2]) if parts else (label, "")


class Taxonomy:
    """A checked list of topics."""

    def __init__(self, topics: Sequence[Topic] = ()) -> None:
        self.topics = topics
        self._by_label = {topic.label: topic for topic in topics}
        self.by_id = {topic.id: topic for topic in topics}

    def find(self, name: str) -> Topic | None:
        """The topic that someone means by a label, a former label, a synonym or an id."""
        return self._by_name.get(name.casefold()) or self.by_id.get(name)

    def resolve(self, id_: str) -> Topic | None:
        """The topic of a stored id. A merged found topic lives on as another one's synonym."""
        return self._by_any_id.get(id_) or self.find(id_)

    def successor(self, earlier: Topic) -> Topic | None:
        """What has become of a topic of an earlier list: its id, or another one's synonym."""
        return self._by_any_id.get(earlier.id) or self.find(earlier.label)

    @property
    def unmerged(self) -> list[Topic]:
        """The list for a model, which still weighs each merged topic, so that none loses a text."""
        parts = (
            replace(
                part,
                label=f"{topic.label} + {part.id}",  # The list may have given its own label away.
                former_labels=(*part.former_labels, part.label),
                parents=topic.parents,
                match=topic.match,
            )
            for topic in self.topics
            for part in topic.merged
        )
        return [*self.topics, *parts]

    def nearest_label(self, name: str) -> str | None:
        close = get_close_matches(name.casefold(), self._by_name, n=1, cutoff=0.4)
        return self._by_name[close[0]].label if close else None

    def parents(self, topic: Topic) -> list[Topic]:
        return [self._by_label[label] for label in topic.parents]

    def lineage(self, topic: Topic) -> list[Topic]:
        """A topic's ancestors, each before its children, and then the topic itself."""
        line = {topic.label: topic}
        waiting = [topic]
        while waiting:
            new = [parent for parent in self.parents(waiting.pop()) if parent.label not in line]
            line |= {parent.label: parent for parent in new}
            waiting += new
        return sorted(line.values(), key=lambda member: self.levels[member.label])

    def paths(self, topic: Topic) -> list[tuple[str, ...]]:
        """The labels on each way from a root down to a topic."""
        if not topic.parents:
            return [(topic.label,)]
        paths: dict[str, list[tuple[str, ...]]] = {}
        for member in self.lineage(topic):
            above = [path for parent in member.parents for path in paths[parent]] or [()]
            paths[member.label] = [(*path, member.label) for path in above[:_MOST_PATHS]]
        return paths[topic.label]

    @cached_property
    def levels(self) -> dict[str, int]:
        """Each label's level, along the longest way down. A root has 1."""
        levels: dict[str, int] = {}
        order = TopologicalSorter({topic.label: topic.parents for topic in self.topics})
        for label in order.static_order():
            parents = self._by_label[label].parents
            levels[label] = 1 + max((levels[parent] for parent in parents), default=0)
        return levels

    @cached_property
    def by_words(self) -> frozenset[str]:
        """The ids of the topics that go by words: by their own `match`, or by any parent's."""
        labels: set[str] = set()
        if any(topic.match == "words" for topic in self.topics):
            for topic in map(self._by_label.__getitem__, self.levels):
                if topic.match == "words" or (not topic.match and labels & set(topic.parents)):
                    labels.add(topic.label)
        return frozenset(self._by_label[label].id for label in labels)

    @property
    def by_meaning(self) -> list[Topic]:
        return [topic for topic in self.topics if topic.id not in self.by_words]

    @property
    def meaning(self) -> list[list[object]]:
        """All that decides which texts earn each topic. One that goes by words follows its label."""
        each = (t.meaning + [t.label] * (t.id in self.by_words) for t in self.unmerged)
        return sorted(each, key=repr)

    @property
    def arrangement(self) -> dict[str, list[str]]:
        """The ids of each topic's parents. Examples teach a topic's ancestors too, so a fit needs it."""
        return {t.id: sorted(parent.id for parent in self.parents(t)) for t in self.unmerged}

    def as_tree(self, topics: Iterable[Topic]) -> list[tuple[int, Topic]]:
        """Each topic with its depth, once, under its first parent. Siblings keep their order."""
        listed = {topic.label: topic for topic in topics}
        children: dict[str | None, list[Topic]] = {}
        for topic in listed.values():
            parent = next((label for label in topic.parents if label in listed), None)
            children.setdefault(parent, []).append(topic)

        def below(parent: str | None, depth: int) -> Iterable[tuple[int, Topic]]:
            for topic in children.get(parent, ()):
                yield depth, topic
                yield from below(topic.label, depth + 1)

        return list(below(None, 0))

    @cached_property
    def _by_any_id(self) -> dict[str, Topic]:
        return {part.id: topic for topic in self.topics for part in topic.merged} | self.by_id

    @cached_property
    def _by_name(self) -> dict[str, Topic]:
        """The topic of each name. Where two claim one, a label counts most, a translation least."""
        topics = self.topics
        names = [(name, topic) for topic in topics for _, name in topic.translations]
        names += [(part.label, topic) for topic in topics for part in topic.merged]
        names += [(name, topic) for topic in topics for name in topic.synonyms]
        names += [(name, topic) for topic in topics for name in topic.former_labels]
        names += [(topic.label, topic) for topic in topics]
        return {name.casefold(): topic for name, topic in names}


def remember_labels(topics: Sequence[Topic], earlier: Sequence[Topic]) -> list[Topic]:
    """Give each topic the labels that its id has had."""
    by_id = {part.id: part for topic in earlier for part in (topic, *topic.merged)}
    numbered = [t.label == by_id[t.id].label for t in topics if t.id in by_id and t.id.isdecimal()]
    if len(numbered) > 2 and 2 * sum(numbered) < len(numbered):
        return list(topics)  # It is another list, which only counts its rows in the same way.

    def remembered(topic: Topic) -> Topic:
        old, merged = by_id.get(topic.id, topic), tuple(map(remembered, topic.merged))
        former = (*old.former_labels, old.label) if old.label != topic.label else old.former_labels
        return replace(topic, former_labels=tuple(dict.fromkeys(former)), merged=merged)

    return list(map(remembered, topics))


class TopicError(SettingsError):
    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position
        """The position of the topic that is at fault, from 0."""


def check_topics(topics: Sequence[Topic]) -> None:
    """Raise `TopicError` for a list's first fault. Labels must differ in more than letter case."""
    positions = {topic.label: position for position, topic in enumerate(topics)}
    seen: set[str] = set()
    ids: set[str] = set()
    for position, topic in enumerate(topics):
        label = topic.label
        if not label.strip():
            raise TopicError("A topic has no label. Give it one, or remove it.", position)
        if len(label) > MAX_LABEL_LENGTH:
            message = (
                f"The label “{label[:40]}…” has over {MAX_LABEL_LENGTH} characters. Shorten it."
            )
            raise TopicError(message, position)
        if label.casefold() in seen:
            raise TopicError(f"The label “{label}” is repeated. Keep one of them.", position)
        seen.add(label.casefold())
        if not ids.isdisjoint(own_ids := [topic.id, *(part.id for part in topic.merged)]):
            message = f"The id of “{label}” is that of another topic too. Give each its own."
            raise TopicError(message, position)
        ids.update(own_ids)
        if topic.match not in (None, "meaning", "words"):
            raise TopicError(
                f"The match of “{label}” is unknown. Write meaning or words.", position
            )
        if topic.max is not None and not (isinstance(topic.max, int) and topic.max >= 1):
            raise TopicError(f"The max of “{label}” must be a whole number from 1 on.", position)
        if unknown := [parent for parent in topic.parents if parent not in positions]:
            parent = unknown[0][:MAX_LABEL_LENGTH]
            message = f"The parent “{parent}” of “{label}” is not a topic. Add it, or spell it as its label."
            raise TopicError(message, position)
    try:
        levels = (taxonomy := Taxonomy(topics)).levels
    except CycleError as error:
        cycle = error.args[1]
        message = f"The parents form a cycle: {' > '.join(cycle[:10])}. Remove one of them."
        raise TopicError(message, positions[cycle[0]]) from None
    if too_deep := next((label for label, level in levels.items() if level > MAX_LEVELS), None):
        message = (
            f"“{too_deep}” lies more than {MAX_LEVELS} levels deep, and a document gets all the "
            "ancestors of its topics. Flatten the tree."
        )
        raise TopicError(message, positions[too_deep])
    if merged := next((t.label for t in topics if t.merged and t.id in taxonomy.by_words), None):
        message = f"“{merged}” goes by words. Make the topics that are merged into it its synonyms."
        raise TopicError(message, positions[merged])
