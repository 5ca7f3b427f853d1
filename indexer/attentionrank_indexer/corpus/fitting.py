"""The task that fits each list on a snapshot. A model is the extractor's, and only stored here."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, islice
from typing import Any, Protocol

from pydantic import BaseModel

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.survey import require_unbroken
from attentionrank_indexer.corpus.blobs import load_blob, store_blob
from attentionrank_indexer.corpus.examples import (
    Example,
    fitted_examples,
    locate,
    stored_examples,
    tidy_examples,
)
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.corpus.renewal import is_small
from attentionrank_indexer.corpus.sample import Sampling, count_labelled, draw_marked, sketches
from attentionrank_indexer.documents.content import Address
from attentionrank_indexer.documents.facet_fields import TOPICS
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.snapshot import FittedTopics, Refit, Snapshot
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import MIN_DOCUMENTS, Watch

_MOST_SAMPLED = 10_000
_OUTGROWN = 4
_TASK_SECONDS = 10
"""The time after which the remaining lists go to another task, with its own time limit."""


class Fitting(BaseModel):
    """The message of a task that fits lists."""

    id: str
    watch: str
    version: str
    snapshot: int


@dataclass(frozen=True)
class SampledDocument:
    hit: Hit
    sketch: Any | None
    """The encoder's summary of the text, without words. None if the text must be read again."""
    example: Example | None = None


@dataclass(frozen=True)
class Earlier:
    """The topics that a fit goes on from."""

    taxonomy: list[Json]
    model: Json | None
    found_tree: Json
    """The topics that were scored as found ones. They stay so, even if the model is gone."""
    has_same_settings: bool
    """Whether the model suits the present settings and encoders. If not, only its list serves."""
    may_grow: bool
    taught: set[str]
    """The ids of the examples' topics, which stay in a found list even while their documents are gone."""
    only_teaches: bool
    """Whether only the examples are new, so that the rest of the model stays."""
    may_stay: bool
    """Whether the model stays if the subjects are the same: nobody asked for or taught anything."""
    is_small: bool
    """Whether the sample is of an index that has shrunk. Then no topic goes, and only a new subject
    calls for a new model.
    """


@dataclass(frozen=True)
class Fit:
    taxonomy: list[Json]
    model: Json
    languages: list[str]
    advice: list[str]
    coverage: float | None
    unread: int = 0
    """The number of examples and labelled documents outside the sample that time did not allow."""
    may_grow: bool = True
    found_tree: Json | None = None


class TopicFitter(Protocol):
    def fit(
        self,
        documents: Iterable[SampledDocument],
        earlier: Earlier | None,
        labelled: int,
        field: str,
    ) -> Fit | None:
        """Fit a model of that field's list, or return None to keep the earlier one.

        `labelled` counts the documents of the index that have the owner's labels.
        """


def run_fitting(state: State, task: Fitting, fitter_for: Callable[[Watch], TopicFitter]) -> None:
    watch = state.get(Watch, task.watch)
    sampling = state.get(Sampling, watch.watch_id) if watch else None
    if not (watch and sampling) or watch.sample_version != task.version:
        return
    if sampling.snapshot.number != task.snapshot:
        return
    fitter, started = cache(partial(fitter_for, watch)), time.monotonic()
    for field in sampling.unfitted(watch):
        if time.monotonic() - started > _TASK_SECONDS:
            return
        fitted = _FitRun(state, watch, sampling, field).fit(fitter)
        if fitted is None:
            return
        with_fit = sampling.model_copy(update={"fits": sampling.fits | {field: fitted}})
        if state.update(Sampling, sampling.key, partial(_attach, sampling, with_fit)) != with_fit:
            return
        sampling = with_fit


def _attach(read_before: Sampling, with_fit: Sampling, now: Sampling) -> None:
    if now == read_before:  # Since a later one began, the fit's blobs may have been deleted.
        now.fits = with_fit.fits


class _FitRun:
    """The fit of one field's list: what it reads from the index, and what it makes of the last one."""

    def __init__(self, state: State, watch: Watch, sampling: Sampling, field: str) -> None:
        self._state, self._watch, self._sampling, self._field = state, watch, sampling, field
        self._started, self._members = time.time(), state.members(watch.name)
        readable = {m.index.uuid for m in self._members if not m.read_obstacle}
        if (self._members and not readable) or not readable.issuperset(sampling.drawn_from):
            raise Unavailable("The topics wait for an index that cannot be read now.")
        self._lookup = lookup = Lookup(state, watch)
        is_topics = field == TOPICS.name
        # The owner's labels teach the topics alone.
        self._marking = watch if is_topics else watch.model_copy(update={"label_field": None})
        self._labelled = count_labelled(state.engine, self._marking, lookup.parts)
        self._relabelled = sampling.relabelled if is_topics else 0
        examples = stored_examples(state, watch, field)
        self._located = locate(examples, lookup)
        is_all_seen = len(readable) == len(self._members) > 0
        self._examples = tidy_examples(state, watch, examples, self._located, is_all_seen)
        self._in_use, self._stored = watch.fits.get(field), watch.last_fit(field)
        self._is_asked = sampling.refit.number > (self._stored.refit if self._stored else 0)
        self._request = sampling.refit if self._is_asked else Refit()
        own_list = watch.own_list if is_topics else self._stored
        self._last = None if self._request.new_list else own_list
        takes_index_as_it_is = sampling.purpose == "settling" or self._request.new_sample
        self._is_small = bool(
            self._last
            and watch.origin_of(field) != "learnt"
            and not (takes_index_as_it_is and sampling.snapshot.population >= MIN_DOCUMENTS)
            and is_small(self._last, sampling.snapshot.population, sum(lookup.counts))
        )

    def fit(self, fitter: Callable[[], TopicFitter]) -> FittedTopics | None:
        """Fit the list. Returns None if the watch has ended, or a twin of this task was faster."""
        earlier, sampling = self._earlier(), self._sampling
        # The sample and this list's examples are as they were, so the task is for another list.
        is_untouched = earlier and earlier.only_teaches and earlier.may_stay
        fit = None
        if not is_untouched:
            fit = fitter().fit(self._documents(), earlier, self._labelled, self._field)
        if self._state.get(Sampling, sampling.key) != sampling:
            return None
        fitted = self._store(fit) if fit else self._in_use
        assert fitted, "Only a model that is in use may stay."
        small = self._last if self._is_small else None
        now = {
            "refit": sampling.refit.number,
            "has_failed": False,
            "population": max(sampling.snapshot.population, small.population if small else 0),
            "small_since": time.time() if small else None,
        }
        return fitted.model_copy(update=now)

    def _documents(self) -> Iterator[SampledDocument]:
        """The whole sample. A fit on a part of it would drop the topics of the rest for good."""
        state, snapshot = self._state, self._sampling.snapshot
        marked = draw_marked(state.engine, self._marking, self._lookup.parts, snapshot.number)
        addresses = list(map(Address.of, marked))
        yield from read_sample(state, self._lookup, snapshot, self._located, addresses)
        require_unbroken(self._members, state.members(self._watch.name))

    def _earlier(self) -> Earlier | None:
        watch, request = self._watch, self._request
        # A found tree that the owner has handed back as their list goes on with its model.
        goes_on = self._stored if watch.origin_of(self._field) == "given" else self._in_use
        last = self._last or (None if request.new_list else goes_on)
        if not (last and last.taxonomy):
            return None
        taxonomy = list(load_blob(self._state, last.taxonomy))
        has_model = bool(last.model) and watch.accepts(last, self._field)
        number = self._sampling.snapshot.number
        is_same_sample = watch.snapshot is not None and watch.snapshot.number == number
        is_asked_or_outgrown = request.new_sample or self._has_outgrown(last)
        taught = {id_ for example in self._examples for id_ in example.topics}
        return Earlier(
            taxonomy,
            dict(load_blob(self._state, last.model)) if last.model else None,
            dict(load_blob(self._state, last.found_tree)) if last.found_tree else {},
            has_same_settings=has_model,
            may_grow=last.may_grow,
            taught=taught,
            only_teaches=has_model and is_same_sample and not request.new_sample,
            may_stay=has_model and not (is_asked_or_outgrown or self._has_new_teaching(last)),
            is_small=self._is_small,
        )

    def _has_outgrown(self, last: FittedTopics) -> bool:
        """Whether the sample is so much larger than the model's that a new fit would be better."""
        now = self._sampling.snapshot.documents
        is_first_usable = last.documents < MIN_DOCUMENTS <= now
        return is_first_usable or now >= _OUTGROWN * max(last.documents, MIN_DOCUMENTS)

    def _has_new_teaching(self, last: FittedTopics) -> bool:
        """Whether examples or the owner's labels tell more than they told the last fit."""
        before = fitted_examples(self._state, last)

        def said(examples: Iterable[Example]) -> set[tuple[object, ...]]:
            return {(e.address, e.similarity_hash, *e.topics) for e in examples}

        learnt, present = (
            said(example for example in some if example.missing_since is None)
            for some in (before, self._examples)
        )
        return (
            said(before) != said(self._examples)
            or not present <= learnt
            or (last.relabelled, last.labelled) != (self._relabelled, self._labelled)
            or last.wants_sample
        )

    def _store(self, fit: Fit) -> FittedTopics:
        state, watch, sampling = self._state, self._watch, self._sampling
        examples = [example.model_dump(mode="json") for example in self._examples]
        # A fit that the owner has asked for sets the mark for coverage anew.
        mark = self._in_use.coverage if self._in_use and not self._is_asked else None
        return FittedTopics(
            version=watch.fit_versions[self._field],
            reader=watch.reader_version,
            origin=watch.origin_of(self._field),
            number=max(int(time.time()), self._stored.number + 1 if self._stored else 0),
            seconds=time.time() - self._started,
            relabelled=self._relabelled,
            labelled=self._labelled,
            count=len(fit.taxonomy),
            may_grow=fit.may_grow,
            documents=sampling.snapshot.documents,
            coverage=max(fit.coverage or 0, mark) if mark else fit.coverage,
            wants_sample=bool(fit.unread) and self._labelled <= watch.sample_size,
            languages=fit.languages,
            advice=fit.advice,
            taxonomy=store_blob(state, watch, fit.taxonomy),
            model=store_blob(state, watch, fit.model),
            examples=store_blob(state, watch, examples) if examples else None,
            found_tree=store_blob(state, watch, fit.found_tree) if fit.found_tree else None,
        )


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
    """Find documents by address, or else by id, which alone survives a reindex or a resize."""
    seen = set(but)
    for hit in lookup.documents(addresses):
        seen.add(hit.address)
        yield hit
    missing = list(dict.fromkeys(address.id for address in addresses if address not in seen))
    places = lookup.addresses(missing)
    elsewhere = chain.from_iterable(places.get(id_, ()) for id_ in missing)
    yield from lookup.documents([address for address in elsewhere if address not in seen])
