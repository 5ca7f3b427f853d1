"""Topics, and what a list of them must satisfy."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from attentionrank.errors import SettingsError

MAX_LABEL_LENGTH = 200


@dataclass(frozen=True)
class Topic:
    label: str
    """As people read it. It is the facet's value."""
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

    def __post_init__(self) -> None:
        if not self.id:
            object.__setattr__(self, "id", default_id(self.label))

    def names_in(self, language: str) -> list[str]:
        """What a text in that language may call it."""
        bound = {name for _, name in self.translations}
        unbound = [name for name in (self.label, *self.synonyms) if name not in bound]
        local = [name for code, name in self.translations if code == language]
        return sorted(dict.fromkeys([*local, *unbound]), key=lambda name: name != self.label)


def default_id(label: str) -> str:
    return label.casefold()


class TopicError(SettingsError):
    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position
        """Which topic of the list is at fault, from 0."""


def check_topics(topics: Sequence[Topic]) -> None:
    """Labels that differ only in letter case count as repeated."""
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
        if topic.id in ids:
            message = f"The id of “{label}” is that of another topic too. Give each its own."
            raise TopicError(message, position)
        ids.add(topic.id)
        if unknown := [parent for parent in topic.parents if parent not in positions]:
            parent = unknown[0][:MAX_LABEL_LENGTH]
            message = f"The parent “{parent}” of “{label}” is not a topic. Add it, or spell it as its label."
            raise TopicError(message, position)
    try:
        TopologicalSorter({topic.label: topic.parents for topic in topics}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        message = f"The parents form a cycle: {' > '.join(cycle[:10])}. Remove one of them."
        raise TopicError(message, positions[cycle[0]]) from None
