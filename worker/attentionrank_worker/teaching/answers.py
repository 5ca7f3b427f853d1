"""Check what somebody says of documents against the index and the list, and store it as examples."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from attentionrank.errors import InputError
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank_indexer.corpus.examples import (
    NEWER_ANSWER,
    Example,
    example_key,
    locate,
    store_examples,
    stored_examples,
)
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.documents.content import Address
from attentionrank_indexer.documents.facet_fields import PATH_SEPARATOR, TOPICS
from attentionrank_indexer.errors import Conflict, Forbidden
from attentionrank_indexer.watches.access import may_write_state
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.operations.topics import watch_lists
from attentionrank_worker.tagging.topic_list import field_of_list

_PROBLEMS_SHOWN = 10
_QUOTED = 80


@dataclass(frozen=True)
class Answer:
    place: str
    """Where the answer was given, for messages."""
    id: str
    topics: Sequence[str] | None
    """The document's topics. None says nothing of them, and without facets forgets the example."""
    member: str | None = None
    routing: str | None = None
    """The document's routing. With None any will do, and "" stands for none."""
    model: str | None = None
    facets: Mapping[str, Sequence[str] | None] = field(default_factory=dict)
    """Each facet's values, by NAME. None forgets them, and a facet left out stays as it is."""

    def fits(self, address: Address) -> bool:
        return self.member in (None, address.index) and self.routing in (
            None,
            address.routing or "",
        )


def read_only_reason(state: State, watch: Watch) -> str | None:
    if may_write_state(state):
        return None
    return (
        "These credentials may not write to the state index, so they can change nothing. For a "
        f"role that may, run: attentionrank privileges {watch.name} --for teacher"
    )


def require_write_access(state: State, watch: Watch) -> None:
    if reason := read_only_reason(state, watch):
        raise Forbidden(reason)


def store_answers(
    state: State, watch: Watch, answers: Sequence[Answer], seen: float | None = None
) -> int:
    """Store all the answers, or none. Returns how many documents they teach.

    With `seen`, it raises `Conflict` if a person has taught one of the documents after that time.
    """
    lists, lookup = watch_lists(state, watch), Lookup(state, watch)
    places = lookup.addresses(sorted({answer.id for answer in answers}))
    given: dict[Address, dict[str, tuple[Answer, list[str]]]] = {}
    dropped, forgotten, problems = set(), [], []
    for answer in answers:
        try:
            address = find_address(watch, answer, places.get(answer.id, ()))
            if seen is not None and _is_answered_since(state, watch, address, seen):
                raise Conflict(NEWER_ANSWER)
            if answer.topics is None and not answer.facets:
                dropped.add(address)
            for name, ids in _ids_by_list(watch, lists, answer):
                if ids is None:
                    forgotten.append(example_key(watch, address, field_of_list(name)))
                    continue
                first, said = given.setdefault(address, {}).setdefault(name, (answer, ids))
                if said != ids:
                    what = name if name == TOPICS.name else f"values of {name}"
                    raise InputError(f"{first.place} gives this document other {what}. Keep one.")
        except InputError as error:
            problems.append(f"{answer.place}: {error}")
    if problems:
        more = len(problems) - _PROBLEMS_SHOWN
        rest = [f"There are {more:,} more problems."] * (more > 0)
        raise InputError(" ".join([*problems[:_PROBLEMS_SHOWN], *rest, "Nothing was stored."]))
    examples = [
        Example.of(hit, field_of_list(name), ids, answer.model)
        for hit in lookup.documents(list(given))
        for name, (answer, ids) in given[hit.address].items()
    ]
    if dropped:
        forgotten += [example.key for example in _examples_of(state, watch, dropped)]
    state.delete(Example, forgotten)
    store_examples(state, examples, seen)
    return len({example.address for example in examples})


def _is_answered_since(state: State, watch: Watch, address: Address, time: float) -> bool:
    """Whether a person has taught this document after that time."""
    keys = [example_key(watch, address, field) for field in watch.fit_versions]
    return any(e.is_answered_since(time) for e in state.get_many(Example, keys).values())


def _examples_of(state: State, watch: Watch, addresses: Collection[Address]) -> list[Example]:
    """The examples of these documents, with those that have the address from before a reindex."""
    ids = {address.id for address in addresses}
    stored = [example for example in stored_examples(state, watch) if example.id in ids]
    moved = [e for e, hit in locate(stored, Lookup(state, watch)) if hit.address in addresses]
    return [example for example in stored if example.address in addresses or example in moved]


def _ids_by_list(
    watch: Watch, lists: Mapping[str, Taxonomy], answer: Answer
) -> Iterator[tuple[str, list[str] | None]]:
    """The name of each list that an answer speaks of, with the ids that it gives, or None."""
    facets = [name for name in lists if name != TOPICS.name]
    # An undo on the Teach page forgets the topics as it does a facet, and so keeps all other lists.
    named = {name for name, given in answer.facets.items() if (name, given) != (TOPICS.name, None)}
    if unknown := sorted(named.difference(facets)):
        cure = f"Use one of: {', '.join(facets)}." if facets else "Give it a --facet-list."
        raise InputError(f"{watch.name} has no facet “{unknown[0][:_QUOTED]}”. {cure}")
    said = {name: labels for name, labels in answer.facets.items() if name in lists}
    if answer.topics is not None and TOPICS.name in lists:
        said[TOPICS.name] = answer.topics
    elif answer.topics:
        raise InputError(f"{watch.name} has no topics. Give only its facets: {', '.join(facets)}.")
    for name, labels in said.items():
        kind = "topic" if name == TOPICS.name else f"value of {name}"
        ids = {_topic(lists[name], label, kind).id for label in labels or ()}
        yield name, None if labels is None else sorted(ids)


def find_address(watch: Watch, answer: Answer, with_its_id: Sequence[Address]) -> Address:
    fitting = [address for address in with_its_id if answer.fits(address)]
    if not fitting:
        raise InputError(f"{watch.name} has no document “{answer.id[:_QUOTED]}”. Check the id.")
    if fitting[1:]:
        raise InputError(
            f"{len(fitting)} documents have the id “{answer.id[:_QUOTED]}”. "
            "Say which with `member`, the name of its index, and with `routing`."
        )
    return fitting[0]


def _topic(taxonomy: Taxonomy, name: str, kind: str) -> Topic:
    plain = " ".join(name.split())
    for spelling in (name, plain, plain.rpartition(PATH_SEPARATOR)[2]):
        if topic := taxonomy.find(spelling):
            return topic
    nearest = taxonomy.nearest_label(plain[:_QUOTED])
    cure = f"The nearest is “{nearest}”." if nearest else "`attentionrank topics` lists them."
    between = " Put | between topics." if {",", ";"} & set(plain) else ""
    raise InputError(f"“{plain[:_QUOTED]}” is no {kind}. {cure}{between}")
