"""The lists that the editor changes, and what each kind of edit makes of them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self, get_args
from uuid import uuid4

from pydantic import BaseModel, ConfigDict, Field

from attentionrank.errors import InputError
from attentionrank.taxonomy import Taxonomy, Topic, check_topics, default_id
from attentionrank.topics.facets import Facet, check_facets, facets_of
from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.tagging.recipes import stored_settings
from attentionrank_worker.tagging.topic_list import listed_topics

_SENTENCES = {
    "add": "Add “{label}” {place}",
    "rename": "Rename “{label}” to “{to}”",
    "move": "Move “{label}” to stand {place}",
    "merge": "Merge “{label}” into “{to}”",
    "delete": "Delete “{label}”",
    "upload": "Replace the list with {label}",
    "upload_facets": "Add or replace the facets of {label}",
    "remove_facet": "Remove the facet “{label}”",
    "block": "Block the keyphrase “{label}”",
    "unblock": "Allow the keyphrase “{label}” again",
    "synonym": "Write the keyphrase “{label}” as “{to}”",
}
ListAction = Literal["add", "rename", "move", "merge", "delete", "upload"]
Action = ListAction | Literal["upload_facets", "remove_facet", "block", "unblock", "synonym"]


class Lists(BaseModel):
    """The settings that the editor changes, with found or learnt topics written out as a list."""

    topics: list[Topic]
    facet_list: list[Facet]
    block: list[str]
    synonyms: dict[str, str]

    @classmethod
    def in_use(cls, state: State, watch: Watch) -> Self:
        settings = stored_settings(state, watch)
        return cls(**dict(settings) | {"topics": listed_topics(state, watch, settings)})

    @property
    def version(self) -> str:
        return short_hash(self.model_dump(mode="json"))

    @property
    def by_name(self) -> dict[str, Sequence[Topic]]:
        """The topics under "topics", and each facet's values under its NAME."""
        return {"topics": self.topics, **{facet.name: facet.topics for facet in self.facet_list}}

    def of(self, name: str) -> Sequence[Topic]:
        if name not in (lists := self.by_name):
            raise InputError(f"There is no list “{name[:80]}”. Use one of: {', '.join(lists)}.")
        return lists[name]

    def with_list(self, name: str, topics: Sequence[Topic]) -> Self:
        check_topics(topics)
        if self.of(name) and not topics:
            raise InputError("A list needs at least one topic. Add another one first.")
        if name == "topics":
            return self.model_copy(update={"topics": list(topics)})
        if not Taxonomy(self.of(name)).by_meaning:  # So the facet's root passes `match` down.
            topics = [t if t.parents or t.match else replace(t, match="words") for t in topics]
        facets = [replace(f, topics=(*topics,)) if f.name == name else f for f in self.facet_list]
        return self.model_copy(update={"facet_list": facets})

    def without_unused_labels(self, in_use: "Lists") -> Self:
        """Forget the former labels of new topics, or the model would go by a corrected typo."""
        lists = self
        for name, topics in self.by_name.items():
            old = Taxonomy(in_use.by_name.get(name, ()))
            new = {t.id for t in topics if not (old.resolve(t.id) or old.find(t.first_label))}
            if new:
                topics = [replace(t, former_labels=()) if t.id in new else t for t in topics]
                lists = lists.with_list(name, topics)
        return lists

    def changes_from(self, before: "Lists") -> dict[str, Any]:
        """The settings that differ. So a found tree becomes the owner's only once it is edited."""
        return {name: value for name, value in self if value != getattr(before, name)}


class Edit(BaseModel):
    """One step of an editor, which names topics by label and so can be laid over a newer list."""

    model_config = ConfigDict(str_strip_whitespace=True)

    id: str = Field(default_factory=lambda: uuid4().hex[:12])
    action: Action
    list_name: str = "topics"
    label: str
    """The topic, the keyphrase or the file that the edit is about."""
    to: str = ""
    """The new label, the parent, or what to merge into."""
    uploaded: list[Topic] = []
    doubts: list[str] = []
    """What the reader of an uploaded file was unsure of."""
    proposal: str = ""
    """The key of the finding that the edit accepts."""

    @property
    def is_within_a_list(self) -> bool:
        return self.action in get_args(ListAction)

    def __str__(self) -> str:
        place = f"under “{self.to}”" if self.to else "at the top"
        return _SENTENCES[self.action].format(label=self.label, to=self.to, place=place)

    def applied_to(self, lists: Lists) -> Lists:
        """The lists after this edit. If it does not fit them, an `AttentionRankError` says why."""
        update: dict[str, object]
        if not self.label:
            raise InputError("The box is empty. Type a word or a phrase into it.")
        match self.action:
            case "block":
                update = {"block": list(dict.fromkeys([*lists.block, self.label]))}
            case "unblock":
                update = {"block": [phrase for phrase in lists.block if phrase != self.label]}
            case "synonym":
                update = {"synonyms": lists.synonyms | {self.label: self.to}}
            case "upload_facets":
                by_name = {f.name: f for f in (*lists.facet_list, *facets_of(self.uploaded))}
                check_facets(facets := list(by_name.values()))
                update = {"facet_list": facets}
            case "remove_facet":
                lists.of(self.list_name)  # Raises if someone else has removed it.
                update = {"facet_list": [f for f in lists.facet_list if f.name != self.list_name]}
            case "upload":
                return lists.with_list(self.list_name, self.uploaded)
            case _:
                taxonomy = Taxonomy(lists.of(self.list_name))
                return lists.with_list(self.list_name, self._edited(taxonomy))
        return lists.model_copy(update=update)

    def _edited(self, taxonomy: Taxonomy) -> list[Topic]:
        if self.action == "rename":
            return _renamed(taxonomy, self.label, self.to)
        other = _named(taxonomy, self.to) if self.to else None
        parents = (other.label,) if other else ()
        if self.action == "add":
            is_taken = default_id(self.label) in {topic.id for topic in taxonomy.unmerged}
            new = Topic(self.label, parents=parents, id=self.id if is_taken else "")
            return [*taxonomy.topics, new]
        topic = _named(taxonomy, self.label)
        if self.action == "delete":
            return _replaced(taxonomy, topic, None, topic.parents)
        if self.action == "move":
            if other and topic in taxonomy.lineage(other):
                raise InputError(f"“{other.label}” lies within “{topic.label}”. Move that first.")
            return _replaced(taxonomy, topic, replace(topic, parents=parents), [topic.label])
        if other is None or other == topic:
            raise InputError(f"Choose another topic to merge “{topic.label}” into.")
        return _merged(taxonomy, topic, other)


def _named(taxonomy: Taxonomy, label: str) -> Topic:
    """The topic that has or had a label. Never one that has only taken it in by a merge."""
    topic = taxonomy.find(label)
    if topic and label.casefold() in map(str.casefold, (topic.label, *topic.former_labels)):
        return topic
    raise InputError(f"The list has no topic “{label}”. It may have been deleted or merged.")


def _renamed(taxonomy: Taxonomy, label: str, new_label: str) -> list[Topic]:
    topic = _named(taxonomy, label)
    if topic.label.casefold() != label.casefold():
        raise InputError(f"“{label}” has been renamed to “{topic.label}”. Rename that instead.")
    if new_label == topic.label:
        raise InputError(f"“{label}” has that label already. Type another one.")
    renamed = replace(topic, label=new_label, former_labels=(*topic.former_labels, topic.label))
    if topic.id in taxonomy.by_words:  # Or it would lose the texts that have its old label.
        renamed = replace(renamed, synonyms=(*topic.synonyms, topic.label))
    return _replaced(taxonomy, topic, renamed, [new_label])


def _merged(taxonomy: Taxonomy, topic: Topic, into: Topic) -> list[Topic]:
    by_words = topic.id in taxonomy.by_words
    if by_words != (into.id in taxonomy.by_words):
        raise InputError(
            f"One of “{topic.label}” and “{into.label}” goes by words and the other by meaning, so "
            "a merge would lose documents. Move one under the other instead."
        )
    if topic in taxonomy.lineage(into):  # Then the narrower one moves up into its place.
        moved = replace(into, parents=topic.parents)
        taxonomy = Taxonomy(_replaced(taxonomy, into, moved, [into.label]))
    others = Taxonomy(_replaced(taxonomy, topic, None, [into.label]))
    into = others.by_id[into.id]
    if by_words:
        both = replace(into, synonyms=(*into.synonyms, topic.label, *topic.synonyms))
    else:
        part = replace(topic, parents=(), merged=())
        both = replace(into, merged=(*into.merged, part, *topic.merged))
    return _replaced(others, into, both, [into.label])


def _replaced(
    taxonomy: Taxonomy, old: Topic, new: Topic | None, above_children: Sequence[str]
) -> list[Topic]:
    """The list with `new` in place of `old`, and `old`'s children under `above_children`."""
    topics = []
    for topic in filter(None, (new if t.id == old.id else t for t in taxonomy.topics)):
        lines = (above_children if label == old.label else [label] for label in topic.parents)
        parents = dict.fromkeys(label for line in lines for label in line)
        topics.append(replace(topic, parents=tuple(parents)))
    check_topics(topics)
    # `match` passes down, and a new parent must not change how a topic is given.
    switched = Taxonomy(topics).by_words ^ taxonomy.by_words
    return [
        replace(t, match="words" if t.id in taxonomy.by_words else "meaning")
        if t.id in switched
        else t
        for t in topics
    ]
