"""The documents that someone has given their right topics. Only addresses and ids are kept."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any, Literal, Self

from attentionrank_indexer.corpus.blobs import load_blob
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.documents.content import Address, Content, short_hash
from attentionrank_indexer.watches.hit import Hit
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
        if hit := hits.get(example.address) or _moved(example, candidates):
            located[hit.address] = example, hit
    return sorted(located.values(), key=lambda pair: pair[0].at)


def _moved(example: Example, candidates: list[Hit]) -> Hit | None:
    """Another document may have the same id, so its text must be the same too."""
    return next((hit for hit in candidates if hit.content.checksum == example.checksum), None)


def tidy_examples(state: State, watch: Watch, located: Sequence[tuple[Example, Hit]]) -> None:
    """Note where each document is now, and forget the examples of those that were deleted.

    One whose whole index has gone waits, since a reindex may not have reached its document yet.
    """
    members = state.members(watch.name)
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
    doubtful = [
        example
        for example in stored_examples(state, watch)
        if example.key not in living and example.index in uuids
        if example.index_uuid in (None, uuids[example.index])
    ]
    # An editor may have added one since they were located.
    present = {hit.address for hit in lookup.documents([example.address for example in doubtful])}
    state.delete(Example, [example.key for example in doubtful if example.address not in present])


def _set_fields(example: Example, values: dict[str, Any]) -> None:
    for name, value in values.items():
        setattr(example, name, value)


class ExampleTopics:
    """The topics of each example that a fit has learnt from, for tagging."""

    def __init__(self, stored: Iterable[Sequence[Any]], exists: Callable[[Address], bool]) -> None:
        self._exists = exists
        self._by_id: dict[str, list[tuple[Address, str, list[str]]]] = {}
        for *place, checksum, topics in stored:
            address = Address(*place)
            self._by_id.setdefault(address.id, []).append((address, checksum, topics))

    @classmethod
    def load(cls, state: State, watch: Watch) -> Self:
        def exists(address: Address) -> bool:
            return any(Lookup(state.engine, watch).documents([address]))

        key = watch.topics.examples if watch.topics else None
        return cls(load_blob(state, key) if key else (), exists)

    @staticmethod
    def as_json(located: Iterable[tuple[Example, Hit]]) -> list[list[object]]:
        return [[*hit.address, hit.content.checksum, example.topics] for example, hit in located]

    def of(self, content: Content) -> list[str] | None:
        """None unless the document is an example, or was one before a reindex moved it."""
        entries = self._by_id.get(content.address.id, ()) if content.address else ()
        here = (topics for address, _, topics in entries if address == content.address)
        moved = (
            topics
            for address, checksum, topics in entries
            if checksum == content.checksum and not self._exists(address)
        )
        return next(chain(here, moved), None)
