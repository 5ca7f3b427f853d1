"""Check what somebody says of documents against the index and the list, and store it as examples."""

from collections.abc import Sequence
from dataclasses import dataclass

from attentionrank.errors import InputError
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank_indexer.corpus.examples import Example, example_key, store_examples
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.documents.content import Address
from attentionrank_indexer.documents.facet_fields import PATH_SEPARATOR
from attentionrank_indexer.errors import Forbidden
from attentionrank_indexer.watches.access import may_write_state
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.operations.topics import watch_taxonomy

_PROBLEMS_SHOWN = 10
_QUOTED = 80


@dataclass(frozen=True)
class Answer:
    place: str
    """Where it was said, for messages."""
    id: str
    topics: Sequence[str] | None
    """All of the document's topics. None forgets its example."""
    member: str | None = None
    routing: str | None = None
    """With None any will do, and "" stands for none."""
    model: str | None = None

    def fits(self, address: Address) -> bool:
        return self.member in (None, address.index) and self.routing in (
            None,
            address.routing or "",
        )


def read_only_reason(state: State, watch: Watch) -> str | None:
    if may_write_state(state):
        return None
    return (
        "These credentials may not write to the state index, so no example can be stored. For a "
        f"role that may, run: attentionrank privileges {watch.name} --for teacher"
    )


def require_write_access(state: State, watch: Watch) -> None:
    if reason := read_only_reason(state, watch):
        raise Forbidden(reason)


def store_answers(state: State, watch: Watch, answers: Sequence[Answer]) -> int:
    """All of them, or none. Returns how many examples that stores."""
    taxonomy, lookup = watch_taxonomy(state, watch), Lookup(state.engine, watch)
    places = lookup.addresses(sorted({answer.id for answer in answers}))
    given: dict[Address, tuple[Answer, list[str]]] = {}
    forgotten, problems = [], []
    for answer in answers:
        try:
            address = find_address(watch, answer, places.get(answer.id, ()))
            if answer.topics is None:
                forgotten.append(example_key(watch, address, "topics"))
                continue
            ids = sorted({_topic(taxonomy, name).id for name in answer.topics})
            first, said = given.setdefault(address, (answer, ids))
            if said != ids:
                raise InputError(f"{first.place} gives this document other topics. Keep one.")
        except InputError as error:
            problems.append(f"{answer.place}: {error}")
    if problems:
        more = len(problems) - _PROBLEMS_SHOWN
        rest = [f"There are {more:,} more problems."] * (more > 0)
        raise InputError(" ".join([*problems[:_PROBLEMS_SHOWN], *rest, "Nothing was stored."]))
    examples = [
        Example.of(hit, "topics", ids, answer.model)
        for hit in lookup.documents(list(given))
        for answer, ids in [given[hit.address]]
    ]
    state.delete(Example, forgotten)
    store_examples(state, examples)
    return len(examples)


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


def _topic(taxonomy: Taxonomy, name: str) -> Topic:
    plain = " ".join(name.split())
    for spelling in (name, plain, plain.rpartition(PATH_SEPARATOR)[2]):
        if topic := taxonomy.find(spelling):
            return topic
    nearest = taxonomy.nearest_label(plain[:_QUOTED])
    cure = f"The nearest is “{nearest}”." if nearest else "`attentionrank topics` lists them."
    between = " Put | between topics." if {",", ";"} & set(plain) else ""
    raise InputError(f"“{plain[:_QUOTED]}” is no topic. {cure}{between}")
