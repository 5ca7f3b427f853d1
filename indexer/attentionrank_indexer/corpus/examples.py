"""The documents that someone has given their right topics. Only addresses and ids are kept."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any, Literal, Self

from attentionrank_indexer.cluster.survey import Member, require_unbroken
from attentionrank_indexer.corpus.blobs import load_blob
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.documents.content import Address, Content, short_hash
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.snapshot import FittedTopics
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch

Labeller = Literal["person", "model"]


class Example(StateRecord):
    kind = "example"
    index: str
    id: str
    routing: str | None = None
    index_uuid: str | None = None
    """As a fit last saw it. It tells a deleted document from an index that is being rebuilt."""
    checksum: str
    """Of the text, to know the document again in another index."""
    topics: list[str]
    """Their ids. With none, the document is about no topic of the list."""
    by: Labeller = "person"
    model: str | None = None
    """The language model that labelled it."""
    at: float = 0

    @property
    def format(self) -> int:
        return 3

    @property
    def address(self) -> Address:
        return Address(self.index, self.id, self.routing)

    @classmethod
    def of(cls, hit: Hit, topics: Sequence[str], model: str | None = None) -> Self:
        return cls(
            key=example_key(hit.watch, hit.address),
            watch_id=hit.watch.watch_id,
            **hit.address._asdict(),
            checksum=hit.content.checksum,
            topics=list(topics),
            by="model" if model else "person",
            model=model,
            at=time.time(),
        )


def example_key(watch: Watch, address: Address) -> str:
    return f"{watch.watch_id}:{short_hash(address, length=20)}"


def stored_examples(state: State, watch: Watch) -> list[Example]:
    """Oldest first."""
    examples = state.get_many(Example, state.keys(Example, watch.watch_id)).values()
    return sorted(examples, key=lambda example: example.at)


def store_examples(state: State, examples: Sequence[Example]) -> None:
    """A model's answer never replaces a person's."""
    state.put_many([example for example in examples if example.by == "person"])
    for example in examples:
        if example.by == "model" and not state.create(example):
            state.update(Example, example.key, partial(_replace_models_answer, newer=example))


def _replace_models_answer(stored: Example, newer: Example) -> None:
    if stored.by == "model":
        _set_fields(stored, dict(newer))


def forget_examples(state: State, watch: Watch, by: Labeller | None = None) -> int:
    """All of them, or those of one kind of labeller. Returns how many there were."""
    keys = [example.key for example in stored_examples(state, watch) if by in (None, example.by)]
    state.delete(Example, keys)
    return len(keys)


def located_examples(state: State, watch: Watch, lookup: Lookup) -> list[tuple[Example, Hit]]:
    """Each with its document, wherever a reindex has taken that. Only reads."""
    examples = stored_examples(state, watch)
    places = lookup.addresses(sorted({example.id for example in examples}))
    hits = {hit.address: hit for hit in lookup.documents([a for p in places.values() for a in p])}
    located: dict[Address, tuple[Example, Hit]] = {}
    for example in sorted(examples, key=lambda example: example.by == "person"):
        candidates = [hits[address] for address in places.get(example.id, ()) if address in hits]
        if hit := hits.get(example.address) or _moved(example, candidates, lookup):
            located[hit.address] = example, hit
    return sorted(located.values(), key=lambda pair: pair[0].at)


def _moved(example: Example, candidates: list[Hit], lookup: Lookup) -> Hit | None:
    """Another document may have the same id, so it must have the same text, or be a copy."""
    same = (hit for hit in candidates if hit.content.checksum == example.checksum)
    copies = (hit for hit in candidates if lookup.is_copy(hit.address, of=example.address))
    return next(chain(same, copies), None)


def tidy_examples(
    state: State, watch: Watch, located: Sequence[tuple[Example, Hit]], members: list[Member]
) -> list[Example]:
    """Note where each document is now, and forget the examples of those that were deleted.

    One whose whole index has gone waits, since a reindex may not have reached its document yet.
    So does one in a closed index. Returns those that wait.
    """
    uuids = {member.index.name: member.index.uuid for member in members if not member.read_obstacle}
    for example, hit in located:
        now = {
            "key": example_key(watch, hit.address),
            **hit.address._asdict(),
            "index_uuid": uuids.get(hit.address.index),
            "checksum": hit.content.checksum,
        }
        if now["key"] == example.key:
            state.update(Example, example.key, partial(_set_fields, values=now))
        else:
            state.create(example.model_copy(update=now))
            state.delete(Example, [example.key])
    living = {
        key for example, hit in located for key in (example.key, example_key(watch, hit.address))
    }
    lookup = Lookup(state.engine, watch)
    others = [example for example in stored_examples(state, watch) if example.key not in living]
    doubtful = {
        example.key: example.address
        for example in others
        if example.index in uuids and example.index_uuid in (None, uuids[example.index])
    }
    # An editor may have added one since they were located.
    present = {hit.address for hit in lookup.documents(list(doubtful.values()))}
    require_unbroken(members, state.members(watch.name))
    state.delete(Example, [key for key, address in doubtful.items() if address not in present])
    return [example for example in others if example.key not in doubtful]


def _set_fields(example: Example, values: dict[str, Any]) -> None:
    for name, value in values.items():
        setattr(example, name, value)


class ExampleTopics:
    """The topics of each example that a fit has learnt from, for tagging."""

    def __init__(self, stored: Iterable[Sequence[Any]], lookup: Callable[[], Lookup]) -> None:
        self._lookup = lookup
        self._by_id: dict[str, list[tuple[Address, str, list[str]]]] = {}
        for *place, checksum, topics in stored:
            address = Address(*place)
            self._by_id.setdefault(address.id, []).append((address, checksum, topics))

    @classmethod
    def load(cls, state: State, watch: Watch) -> Self:
        key = watch.topics.examples if watch.topics else None
        return cls(load_blob(state, key) if key else (), partial(Lookup, state.engine, watch))

    @staticmethod
    def as_json(
        located: Iterable[tuple[Example, Hit]], waiting: Sequence[Example]
    ) -> list[list[Any]]:
        return [
            *([*hit.address, hit.content.checksum, example.topics] for example, hit in located),
            *([*example.address, example.checksum, example.topics] for example in waiting[::-1]),
        ]

    def of(self, content: Content) -> list[str] | None:
        """None unless the document is an example, or was one before a reindex moved it."""
        entries = self._by_id.get(content.address.id, ()) if content.address else ()
        here = (topics for address, _, topics in entries if address == content.address)
        moved = (
            topics
            for address, checksum, topics in entries
            if self._has_moved(address, checksum, content)
        )
        return next(chain(here, moved), None)

    def _has_moved(self, address: Address, checksum: str, to: Content) -> bool:
        if checksum == to.checksum:
            return not any(self._lookup().documents([address]))
        return to.address is not None and self._lookup().is_copy(to.address, of=address)


def drops_a_new_examples_topic(state: State, watch: Watch, fitted: FittedTopics) -> bool:
    """A topic with examples stays in the list, but the fit may have begun before they came."""
    listed = {topic["id"] for topic in load_blob(state, fitted.taxonomy)} if fitted.taxonomy else ()
    learnt = load_blob(state, fitted.examples) if fitted.examples else ()
    known = {id_ for *_, ids in learnt for id_ in ids}.union(listed)
    return not all(known.issuperset(example.topics) for example in stored_examples(state, watch))
