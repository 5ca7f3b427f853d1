"""The task that fits a snapshot's topics. The model is the extractor's, and only stored here."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Protocol

from pydantic import BaseModel

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.survey import Member, require_unbroken
from attentionrank_indexer.corpus.blobs import load_blob, store_blob
from attentionrank_indexer.corpus.examples import (
    Example,
    ExampleTopics,
    located_examples,
    tidy_examples,
)
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.corpus.sample import Sampling, count_labelled, draw_marked, sketches
from attentionrank_indexer.documents.content import Address
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.snapshot import FittedTopics, Snapshot
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_MOST_SAMPLED = 10_000


class Fitting(BaseModel):
    """A task's message."""

    id: str
    watch: str
    version: str
    snapshot: int


@dataclass(frozen=True)
class SampledDocument:
    hit: Hit
    sketch: Any | None
    """What the encoder said of its text. None if it must be read again."""
    example: Example | None = None


@dataclass(frozen=True)
class Earlier:
    """The topics in use."""

    taxonomy: list[Json]
    model: Json | None
    goes_on: bool
    """They were fitted for the same settings, and nobody has asked for a new list."""
    has_same_sample: bool


@dataclass(frozen=True)
class Fit:
    taxonomy: list[Json]
    model: Json
    languages: list[str]
    advice: list[str]
    coverage: float | None
    dropped: list[str]
    """The labels of the earlier topics that it lacks."""
    unread: int = 0
    """Examples and labelled documents outside the sample, for which there was no time."""


class TopicFitter(Protocol):
    def fit(
        self, documents: Iterable[SampledDocument], earlier: Earlier | None, labelled: int
    ) -> Fit:
        """`labelled` counts the documents of the index that have the owner's labels."""


def run_fitting(state: State, task: Fitting, fitter_for: Callable[[Watch], TopicFitter]) -> None:
    watch = state.get(Watch, task.watch)
    sampling = state.get(Sampling, watch.watch_id) if watch else None
    if not (watch and sampling and watch.topics_version) or watch.df_version != task.version:
        return
    if sampling.snapshot.number != task.snapshot:
        return
    fitter, started, members = fitter_for(watch), time.time(), state.members(watch.name)
    readable = {member.index.uuid for member in members if not member.read_obstacle}
    if (members and not readable) or not readable.issuperset(sampling.drawn_from):
        raise Unavailable("The topics wait for an index that cannot be read now.")
    lookup = Lookup(state.engine, watch)
    located, earlier = located_examples(state, watch, lookup), _earlier(state, watch, sampling)
    labelled = count_labelled(state.engine, watch, lookup.parts)
    marked = draw_marked(state.engine, watch, lookup.parts, sampling.snapshot.number)
    documents = read_sample(
        state, lookup, sampling.snapshot, located, list(map(Address.of, marked))
    )
    waiting = tidy_examples(state, watch, located, members)
    fit = fitter.fit(_unbroken(documents, state, watch, members), earlier, labelled)
    if state.get(Sampling, watch.watch_id) != sampling:
        return  # The watch has ended, or a twin of this task was faster.
    examples = ExampleTopics.as_json(located, waiting)
    last = watch.snapshot.topics if watch.snapshot else None
    fitted = FittedTopics(
        version=watch.topics_version,
        number=max(int(time.time()), last.number + 1 if last else 0),
        began=started,
        seconds=time.time() - started,
        refit=sampling.refit.number,
        relabelled=sampling.relabelled,
        labelled=labelled,
        count=len(fit.taxonomy),
        grown_at=_grown_at(watch, fit, task.snapshot),
        coverage=_best_coverage(watch, fit),
        wants_sample=bool(fit.unread) and labelled <= watch.sample_size,
        languages=fit.languages,
        advice=fit.advice,
        taxonomy=store_blob(state, watch, fit.taxonomy),
        model=store_blob(state, watch, fit.model),
        examples=store_blob(state, watch, examples) if examples else None,
    )

    def attach(now: Sampling) -> None:
        if now == sampling:  # Since a later one began, these blobs may have been deleted.
            now.snapshot.topics, now.dropped = fitted, fit.dropped

    state.update(Sampling, watch.watch_id, attach)


def _unbroken(
    documents: Iterable[SampledDocument], state: State, watch: Watch, members: list[Member]
) -> Iterator[SampledDocument]:
    """A fit on what is left of a sample would drop the topics of the rest for good."""
    yield from documents
    require_unbroken(members, state.members(watch.name))


def read_sample(
    state: State,
    lookup: Lookup,
    snapshot: Snapshot,
    located: Sequence[tuple[Example, Hit]] = (),
    marked: Sequence[Address] = (),
    most: int = _MOST_SAMPLED,
) -> Iterator[SampledDocument]:
    """The examples, the `marked` documents, and those of the sample whose text is as it was."""
    stored = {entry.address: entry for entry in sketches(state, snapshot.sample or ())}
    by_text = {(address.id, entry.checksum): entry.sketch for address, entry in stored.items()}

    def sketch_of(hit: Hit) -> Any | None:
        return by_text.get((hit.address.id, hit.content.checksum))

    yield from (SampledDocument(hit, sketch_of(hit), example) for example, hit in located)
    taken, wanted = {hit.address for _, hit in located}, set(marked)
    # By checksum, which is as good as at random, and the same at each fit.
    shuffled = sorted(stored, key=lambda address: stored[address].checksum)
    addresses = (address for address in dict.fromkeys([*marked, *shuffled]) if address not in taken)
    chosen = list(islice(addresses, max(most, len(marked))))
    for hit in _wherever_they_are(lookup, chosen, but=taken):
        sketch = sketch_of(hit)
        if sketch is not None or hit.address in wanted:
            yield SampledDocument(hit, sketch)


def _wherever_they_are(
    lookup: Lookup, addresses: list[Address], but: set[Address]
) -> Iterator[Hit]:
    """After a reindex or a resize, only the ids are as they were."""
    seen = set(but)
    for hit in lookup.documents(addresses):
        seen.add(hit.address)
        yield hit
    missing = list(dict.fromkeys(address.id for address in addresses if address not in seen))
    places = lookup.addresses(missing)
    elsewhere = chain.from_iterable(places.get(id_, ()) for id_ in missing)
    yield from lookup.documents([address for address in elsewhere if address not in seen])


def _earlier(state: State, watch: Watch, sampling: Sampling) -> Earlier | None:
    """Also of a snapshot that other settings counted: the topics in use outlast an upgrade."""
    last = watch.snapshot.topics if watch.snapshot else None
    if not (watch.snapshot and last and last.taxonomy):
        return None
    is_reset = sampling.refit.new_list and sampling.refit.number > last.refit
    return Earlier(
        list(load_blob(state, last.taxonomy)),
        dict(load_blob(state, last.model)) if last.model and not is_reset else None,
        goes_on=last.version == watch.topics_version and not is_reset,
        has_same_sample=watch.snapshot.number == sampling.snapshot.number,
    )


def _best_coverage(watch: Watch, fit: Fit) -> float | None:
    """A fit that the owner has asked for sets the mark anew."""
    before = watch.topics.coverage if watch.topics and not watch.owes_refit else None
    return max(fit.coverage or 0, before) if before else fit.coverage


def _grown_at(watch: Watch, fit: Fit, snapshot: int) -> int:
    in_use = watch.topics
    if not (in_use and in_use.count):
        return 0
    has_grown = len(fit.taxonomy) + len(fit.dropped) > in_use.count
    return snapshot if has_grown else in_use.grown_at
