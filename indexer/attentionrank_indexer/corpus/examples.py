"""The documents that someone has given their right topics. Only addresses, hashes and ids are kept."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, Self

from attentionrank_indexer.corpus.blobs import load_blob
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.documents.content import Address, Content, short_hash
from attentionrank_indexer.documents.facet_fields import TOPICS
from attentionrank_indexer.documents.similarity_hash import are_similar
from attentionrank_indexer.errors import Conflict
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.snapshot import FittedTopics
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch

Labeller = Literal["person", "model"]
NEWER_ANSWER = "This document has a newer answer, which stays."
_SECONDS_WITHOUT_DOCUMENT = 30 * 86400
"""How long an example waits for its document, which a reload or a reindex may bring back."""


class Example(StateRecord):
    """What a document teaches of one list. It has one such record for each list that it teaches."""

    kind = "example"
    field: str = TOPICS.name
    """The name of the field whose list it teaches."""
    index: str
    id: str
    routing: str | None = None
    checksum: str
    similarity_hash: str | None = None
    """The hash of the text that was taught, or None until a fit has seen the document."""
    topics: list[str]
    """The ids of the right topics. If empty, the document is about no topic of the list."""
    by: Labeller = "person"
    model: str | None = None
    """The language model that labelled it."""
    at: float = 0
    missing_since: float | None = None
    """When a fit first failed to find its document."""

    @property
    def address(self) -> Address:
        return Address(self.index, self.id, self.routing)

    @classmethod
    def of(cls, hit: Hit, field: str, topics: Sequence[str], model: str | None = None) -> Self:
        return cls(
            key=example_key(hit.watch, hit.address, field),
            field=field,
            watch_id=hit.watch.watch_id,
            **hit.address._asdict(),
            checksum=hit.content.checksum,
            similarity_hash=hit.content.similarity_hash,
            topics=list(topics),
            by="model" if model else "person",
            model=model,
            at=time.time(),
        )

    def is_answered_since(self, time: float) -> bool:
        return self.by == "person" and self.at > time

    def add_heirs(self, heirs: Mapping[str, Sequence[str]]) -> None:
        """Add the ids that take over from topics which leave the list.

        The old id stays too, in case that topic comes back.
        """
        self.topics = sorted(
            {*self.topics, *(h for id_ in self.topics for h in heirs.get(id_, ()))}
        )

    def belongs_to(self, content: Content, exists: Callable[[Address], bool]) -> bool:
        """Whether a document with this example's id is the one that was taught.

        It must have that text or an edit of it. In another index, it must also have left the first.
        """
        is_here = content.address == self.address
        has_text = content.checksum == self.checksum or (
            are_similar(self.similarity_hash, content.similarity_hash)
            if self.similarity_hash
            else is_here
        )
        return has_text and (is_here or not exists(self.address))


def example_key(watch: Watch, address: Address, field: str) -> str:
    key = f"{watch.watch_id}:{short_hash(address, length=20)}"
    return key if field == TOPICS.name else f"{key}:{field}"


def stored_examples(state: State, watch: StateRecord, field: str | None = None) -> list[Example]:
    """The examples under a record's watch id, of one field's list or of all. Oldest first."""
    examples = state.get_many(Example, state.keys(Example, watch.watch_id)).values()
    return sorted((e for e in examples if field in (None, e.field)), key=lambda e: e.at)


def store_examples(state: State, examples: Sequence[Example], seen: float | None = None) -> None:
    """Store examples. A model's answer never replaces a person's.

    With `seen`, a person's answer from after that time stays too, and raises `Conflict`.
    """

    def replace(stored: Example, newer: Example) -> None:
        if seen is not None and stored.is_answered_since(seen):
            raise Conflict(NEWER_ANSWER)
        if newer.by == "person" or stored.by == "model":
            _set_fields(stored, dict(newer))

    state.put_many([example for example in examples if example.by == "person" and seen is None])
    for example in examples:
        if (example.by == "model" or seen is not None) and not state.create(example):
            state.update(Example, example.key, partial(replace, newer=example))


def forget_examples(state: State, watch: Watch, by: Labeller | None = None) -> int:
    """Drop all examples, or one kind of labeller's. Returns how many documents had one."""
    examples = [example for example in stored_examples(state, watch) if by in (None, example.by)]
    state.delete(Example, [example.key for example in examples])
    return len({example.address for example in examples if example.missing_since is None})


def locate(examples: Sequence[Example], lookup: Lookup) -> list[tuple[Example, Hit]]:
    """Pair each example with its document, wherever a reindex has taken that. Oldest first."""
    places = lookup.addresses(sorted({example.id for example in examples}))
    hits = {hit.address: hit for hit in lookup.documents([a for p in places.values() for a in p])}
    located: dict[tuple[Address, str], tuple[Example, Hit]] = {}
    for example in sorted(examples, key=lambda example: example.by == "person"):
        candidates = (hits[address] for address in places.get(example.id, ()) if address in hits)
        if hit := next(
            (h for h in candidates if example.belongs_to(h.content, hits.__contains__)), None
        ):
            located[hit.address, example.field] = example, hit
    return sorted(located.values(), key=lambda pair: pair[0].at)


def tidy_examples(
    state: State,
    watch: Watch,
    examples: Sequence[Example],
    located: Sequence[tuple[Example, Hit]],
    may_forget: bool,
) -> list[Example]:
    """Note where each example's document is now, or since when it is missing, and return them."""
    hits, tidied = {example.key: hit for example, hit in located}, []
    for example in examples:
        now: dict[str, Any] = {"missing_since": example.missing_since or time.time()}
        if hit := hits.get(example.key):
            now = {
                "key": example_key(watch, hit.address, example.field),
                **hit.address._asdict(),
                "checksum": hit.content.checksum,
                "similarity_hash": example.similarity_hash or hit.content.similarity_hash,
                "missing_since": None,
            }
        elif may_forget and time.time() - now["missing_since"] > _SECONDS_WITHOUT_DOCUMENT:
            state.delete(Example, [example.key])
            continue
        tidied.append(updated := example.model_copy(update=now))
        if updated.key != example.key:
            store_examples(state, [updated])
            state.delete(Example, [example.key])
        elif updated != example:
            state.update(Example, example.key, partial(_update_unless_retaught, now=updated))
    return tidied


def _update_unless_retaught(stored: Example, now: Example) -> None:
    if stored.at == now.at:
        _set_fields(stored, dict(now) | {"topics": stored.topics})


def _set_fields(example: Example, values: dict[str, Any]) -> None:
    for name, value in values.items():
        setattr(example, name, value)


def fitted_examples(state: State, fitted: FittedTopics | None) -> list[Example]:
    """The examples as a fit saw them. Later ones do not count until the next fit."""
    stored = load_blob(state, fitted.examples) if fitted and fitted.examples else ()
    return list(map(Example.model_validate, stored))


class ExampleChange(NamedTuple):
    """One record before and after it was stored, changed or forgotten."""

    before: Example | None
    after: Example | None

    @property
    def example(self) -> Example:
        return next(filter(None, self))


def unapplied_examples(state: State, watch: Watch) -> list[ExampleChange]:
    """The differences between the stored examples and those that the last fits saw."""
    fits = map(watch.last_fit, watch.fit_versions)
    fitted = {example.key: example for fit in fits for example in fitted_examples(state, fit)}
    stored = {e.key: e for e in stored_examples(state, watch) if e.field in watch.fit_versions}

    def said(example: Example | None) -> object:
        return example and (example.similarity_hash, sorted(example.topics))

    changes = (ExampleChange(fitted.get(key), stored.get(key)) for key in fitted | stored)
    return [change for change in changes if said(change.before) != said(change.after)]


def count_documents(changes: Iterable[ExampleChange]) -> int:
    return len({change.example.address for change in changes})


def revert_examples(state: State, changes: Sequence[ExampleChange]) -> list[ExampleChange]:
    """Take these changes back, but for any that a later answer has replaced. Returns what it did."""
    now = {k: e.at for k, e in state.get_many(Example, [c.example.key for c in changes]).items()}
    changes = [c for c in changes if now.get(c.example.key) == (c.after.at if c.after else None)]
    state.put_many([change.before for change in changes if change.before])
    state.delete(Example, [change.example.key for change in changes if not change.before])
    return [ExampleChange(after, before) for before, after in changes]


class ExampleTopics:
    """The topics of each example that the last fit of its list saw, for tagging."""

    def __init__(self, examples: Iterable[Example], lookup: Callable[[], Lookup]) -> None:
        self._lookup = lookup
        self._by_id: dict[tuple[str, str], list[Example]] = {}
        for example in examples:
            self._by_id.setdefault((example.id, example.field), []).append(example)

    @classmethod
    def load(cls, state: State, watch: Watch) -> Self:
        fits = map(watch.last_fit, watch.fit_versions)
        examples = [example for fit in fits for example in fitted_examples(state, fit)]
        return cls(examples, partial(Lookup, state, watch))

    def of(self, content: Content, field: str) -> list[str] | None:
        """The ids that a document was taught in that field's list. None if it is no example of it."""
        with_its_id = self._by_id.get((content.address.id, field), ()) if content.address else ()
        ranked = sorted(
            with_its_id, key=lambda e: (e.address == content.address, e.at), reverse=True
        )
        return next((e.topics for e in ranked if e.belongs_to(content, self._exists)), None)

    def _exists(self, address: Address) -> bool:
        return any(self._lookup().documents([address]))


def drops_a_new_examples_topic(state: State, watch: Watch, fitted: FittedTopics) -> bool:
    """Whether a fit lacks a topic with examples, as it may if it began before they came."""
    listed = {topic["id"] for topic in load_blob(state, fitted.taxonomy)} if fitted.taxonomy else ()
    known = {id_ for example in fitted_examples(state, fitted) for id_ in example.topics}.union(
        listed
    )
    examples = stored_examples(state, watch, TOPICS.name)
    return not all(known.issuperset(example.topics) for example in examples)
