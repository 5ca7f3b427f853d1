"""The task that fits a snapshot's topics. The model is the extractor's, and only stored here."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol

from pydantic import BaseModel

from attentionrank_indexer.cluster.client import Json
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
    fitter, started, lookup = fitter_for(watch), time.time(), Lookup(state.engine, watch)
    located, earlier = located_examples(state, watch, lookup), _earlier(state, watch, sampling)
    labelled = count_labelled(state.engine, watch, lookup.parts)
    marked = draw_marked(state.engine, watch, lookup.parts, sampling.snapshot.number)
    documents = read_sample(
        state, lookup, sampling.snapshot, located, list(map(Address.of, marked))
    )
    fit = fitter.fit(documents, earlier, labelled)
    if state.get(Sampling, watch.watch_id) is None:
        return  # The watch has ended meanwhile, and nobody would delete the blobs.
    tidy_examples(state, watch, located)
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
        examples=store_blob(state, watch, ExampleTopics.as_json(located)) if located else None,
    )

    def attach(now: Sampling) -> None:
        if now.snapshot.number == task.snapshot:
            now.snapshot.topics, now.dropped = fitted, fit.dropped

    state.update(Sampling, watch.watch_id, attach)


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

    def sketch_of(hit: Hit) -> Any | None:
        entry = stored.get(hit.address)
        return entry.sketch if entry and entry.checksum == hit.content.checksum else None

    yield from (SampledDocument(hit, sketch_of(hit), example) for example, hit in located)
    taken, wanted = {hit.address for _, hit in located}, set(marked)
    # By checksum, which is as good as at random, and the same at each fit.
    shuffled = sorted(stored, key=lambda address: stored[address].checksum)
    addresses = (address for address in dict.fromkeys([*marked, *shuffled]) if address not in taken)
    for hit in lookup.documents(list(islice(addresses, max(most, len(marked))))):
        sketch = sketch_of(hit)
        if sketch is not None or hit.address in wanted:
            yield SampledDocument(hit, sketch)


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
