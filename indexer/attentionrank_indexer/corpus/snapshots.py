"""Keep a watch's df snapshot in step with its index: draw, count, sum, fit, publish."""

import time
from collections.abc import Collection
from itertools import chain
from operator import itemgetter
from uuid import uuid4

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.cluster.survey import (
    Member,
    Searchable,
    population,
    require_unbroken,
    searchable,
)
from attentionrank_indexer.corpus import renewal
from attentionrank_indexer.corpus.examples import drops_a_new_examples_topic, stored_examples
from attentionrank_indexer.corpus.fitting import Fitting
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.corpus.publication import delete_unused, publish, sum_parts
from attentionrank_indexer.corpus.sample import (
    Counting,
    Part,
    Purpose,
    Sampling,
    count_labelled,
    draw_sample,
)
from attentionrank_indexer.documents.content import Address
from attentionrank_indexer.documents.facet_fields import TOPICS
from attentionrank_indexer.progress.follower import Follower
from attentionrank_indexer.watches.kept_analyses import drop_analyses
from attentionrank_indexer.watches.snapshot import FittedTopics, Snapshot
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import MIN_DOCUMENTS, Watch

_PART_SIZE = 125
_CHECK_SECONDS = 2.0
_FITTING_TRIES = 3


class Snapshotter:
    def __init__(self, state: State) -> None:
        self._state, self._probe = state, renewal.Probe()
        self._sampling: Sampling | None = None
        self._open_parts: list[str] = []
        self._sent: set[str] = set()
        self._next_check = 0.0
        self._asked: object = None
        self._checked: list[object] = []
        self._needs_fit, self._fit_task, self._failed_fits = False, "", 0
        self._fitted_next = ""
        """The field whose list the failed fits are counted for."""
        self._is_tidy = self._is_paused = False
        self._may_have_analyses = True

    @property
    def is_sampling(self) -> bool:
        return self._sampling is not None

    @property
    def parts_left(self) -> int:
        return len(self._open_parts)

    def update(
        self,
        follower: Follower,
        in_flight: Collection[Counting | Fitting],
        uncounted: Collection[str],
    ) -> None:
        """Start a sampling that is due, and publish one that is done."""
        watch, members = follower.watch, follower.members
        # A pause does not keep a deleted document's traces alive.
        self._is_paused = watch.paused and not renewal.must_forget(watch, members)
        if members and all(member.read_obstacle for member in members):
            return
        if not watch.has_snapshot:
            self._may_have_analyses = True
        elif self._may_have_analyses and not follower.has_backlog:
            drop_analyses(self._state, watch)
            self._may_have_analyses = False
        if self._sampling is None:
            self._look_for_work(follower)
        if not self._sampling or self._is_paused:
            return
        counting = {task.part for task in in_flight if isinstance(task, Counting)}
        self._review(self._sent - counting, uncounted)
        has_lost_member = not set(self._sampling.drawn_from) <= set(_readable_uuids(members))
        if _is_outdated(self._sampling.snapshot, watch) or has_lost_member:
            self._discard(self._sampling)
        elif any(isinstance(task, Fitting) for task in in_flight):
            self._needs_fit = False
        elif not self._open_parts:
            self._failed_fits += bool(self._fit_task) and self._fit_task not in uncounted
            self._fit_task = ""
            self._advance(watch, self._sampling)

    def next_task(self, watch: Watch) -> Counting | Fitting | None:
        if self._is_paused:
            return None
        task = {"id": uuid4().hex[:12], "watch": watch.name, "version": watch.sample_version}
        if self._sampling and self._needs_fit:
            self._needs_fit, self._fit_task = False, task["id"]
            return Fitting(**task, snapshot=self._sampling.snapshot.number)
        part = next((part for part in self._open_parts if part not in self._sent), None)
        # A renewal is in no hurry. On all processes at once, it would keep new writes waiting.
        if part is None or (watch.has_snapshot and self._sent.intersection(self._open_parts)):
            return None
        self._sent.add(part)
        return Counting(**task, part=part)

    def _look_for_work(self, follower: Follower) -> None:
        watch, members = follower.watch, follower.members
        unreadable = [m.index.name for m in members if m.index.is_open and m.read_obstacle]
        # While none of this changes, neither can the answer, so an idle watch asks nothing.
        facts = [watch, follower.visible, follower.drift, unreadable, renewal.scope_of(members)]
        facts += [renewal.has_rested(watch), renewal.has_settled(watch)]
        facts.append(renewal.must_forget(watch, members))
        asked = watch.sample_version, watch.fit_versions, watch.refit
        is_time = time.monotonic() >= self._next_check or asked != self._asked
        # Without write-back we do not refresh, and so cannot know when a write becomes visible.
        if not is_time or (facts == self._checked and watch.writes_back):
            return
        self._sampling = self._state.get(Sampling, watch.watch_id)
        if not (self._sampling or self._is_tidy):
            # Not at once on publishing, so that a task that has just read the watch finds its blobs.
            delete_unused(self._state, watch.name, watch.watch_id)
            self._is_tidy = True
        if not (self._sampling or self._is_paused):
            self._sampling = self._start_if_due(follower, bool(unreadable))
        self._next_check, self._asked = time.monotonic() + _CHECK_SECONDS, asked
        self._checked = [] if self._sampling else facts
        self._open_parts = list(self._sampling.parts) if self._sampling else []
        self._sent = set(self._open_parts)
        self._needs_fit, self._fit_task, self._failed_fits = False, "", 0

    def _review(self, returned: set[str], uncounted: Collection[str]) -> None:
        def uncount(part: Part) -> None:
            if part.begun in uncounted:
                part.begun = None

        for key in returned:
            part = self._state.update(Part, key, uncount)
            if key in self._open_parts and (part is None or not part.waiting):
                self._open_parts.remove(key)
            self._sent.discard(key)

    def _advance(self, watch: Watch, known: Sampling) -> None:
        """Sum the parts, then have each list fitted, then publish. Called when no task is owed."""
        sampling = self._state.get(Sampling, known.key)
        if sampling and sampling.parts:
            sampling = sum_parts(self._state, watch, sampling)
        fitted = sampling.fits.get(TOPICS.name) if sampling else None
        if fitted and watch.topics_origin == "found" and self._drops_a_topic(watch, fitted):
            sampling = self._state.update(
                Sampling, known.key, lambda s: s.fits.pop(TOPICS.name, None)
            )
            self._failed_fits = 0
        if sampling is None:
            self._discard(known)
            return
        self._sampling, snapshot = sampling, sampling.snapshot
        for field in sampling.unfitted(watch) if sampling.purpose != "forgetting" else ():
            if field != self._fitted_next:
                self._fitted_next, self._failed_fits = field, 0
            if has_failed := _needs_sketches(watch, field, snapshot.population):
                if snapshot.sample is None:  # The list was asked for after it was drawn.
                    self._discard(sampling)
                    return
                if self._failed_fits < _FITTING_TRIES:
                    self._needs_fit = True
                    return
            # After failures too, since the other fields must not wait for ever.
            sampling.fits[field] = fit = _without_model(watch, field, sampling)
            fit.has_failed, fit.wants_sample = has_failed, False
            self._state.update(Sampling, sampling.key, lambda now: now.fits.update(sampling.fits))
        publish(self._state, watch, sampling)
        self._discard(sampling)
        # Rest for as long as it took, so that a small, busy index is not sampled without end.
        is_refit = watch.snapshot is not None and watch.snapshot.number == snapshot.number
        took = 0 if is_refit else min(60.0, time.time() - snapshot.number)
        self._next_check = time.monotonic() + _CHECK_SECONDS + took

    def _drops_a_topic(self, watch: Watch, fitted: FittedTopics) -> bool:
        is_new_list = watch.fitted is not None and watch.fitted.taxonomy != fitted.taxonomy
        return is_new_list and drops_a_new_examples_topic(self._state, watch, fitted)

    def _start_if_due(self, follower: Follower, has_unreadable: bool) -> Sampling | None:
        engine, watch, drift = self._state.engine, follower.watch, follower.drift
        last, members = watch.snapshot, follower.members
        can_refit = last is not None and watch.has_counts and last.sample is not None
        readable, scope = searchable(watch.name, watch.query, members), renewal.scope_of(members)
        # The documents of an index that cannot be read now are not gone.
        count = sum(population(engine, readable))
        documents = max(count, last.population if last and has_unreadable else 0)
        # A renewal only extends a tree, so a new one must not be found in a stale sample.
        is_fresh = can_refit and not renewal.is_stale(watch, documents, drift, scope)
        if last and is_fresh and not watch.has_snapshot:
            return self._begin(follower, last, [], "renewal")
        was_pretagged = last is not None and drift.pretagged != last.drift.pretagged
        has_changed = was_pretagged or renewal.changes(watch, documents, drift)
        wants_sample = watch.owes_refit and (
            not can_refit or (watch.refit.new_sample and has_changed)
        )
        if (
            wants_sample
            or renewal.is_due(watch, documents, drift, scope)
            or self._probe.finds_change(self._state, watch, drift)
        ):
            return self._begin_with_new_sample(follower, readable, count, "renewal")
        assert last, "A watch without a snapshot is due."
        if watch.owes_refit or (
            can_refit
            and renewal.has_rested(watch)
            and renewal.labels_have_changed(watch, drift, count_labelled(engine, watch, readable))
        ):
            return self._begin(follower, last, [], "renewal")
        if renewal.has_settled(watch) and not has_unreadable:
            return self._begin_with_new_sample(follower, readable, count, "settling")
        if renewal.must_forget(watch, members):
            return self._begin_with_new_sample(follower, readable, count, "forgetting")
        return None

    def _begin_with_new_sample(
        self, follower: Follower, readable: list[Searchable], documents: int, purpose: Purpose
    ) -> Sampling | None:
        watch, last = follower.watch, follower.watch.snapshot
        needs_sketches = any(_needs_sketches(watch, f, documents) for f in watch.fit_versions)
        snapshot = Snapshot(
            number=max(int(time.time()), last.number + 1 if last else 0),
            version=watch.sample_version,
            population=documents,
            drift=follower.drift,
            scope=renewal.scope_of(follower.members),
            checkpoints=renewal.checkpoints_of(follower.members),
            sample=[] if needs_sketches else None,
        )
        if last and purpose == "forgetting":  # Or slow change would never add up to a renewal.
            snapshot.population, snapshot.drift = last.population, last.drift
        is_read = documents >= (MIN_DOCUMENTS if snapshot.sample is None else 1)
        addresses = self._draw(watch, readable, snapshot.number) if is_read else []
        require_unbroken(follower.members, self._state.members(watch.name))
        drop_analyses(self._state, watch)  # Some may be of documents that have been deleted.
        return self._begin(follower, snapshot, addresses, purpose)

    def _draw(self, watch: Watch, readable: list[Searchable], seed: int) -> list[Json]:
        """Draw a sample with the examples in it, so that no fit has to read them again."""
        drawn = draw_sample(self._state.engine, watch, readable, seed)
        examples = stored_examples(self._state, watch) if watch.fit_versions else []
        places = Lookup(self._state, watch).addresses(sorted({e.id for e in examples}))
        missing = set(chain(*places.values())) - set(map(Address.of, drawn))
        return sorted([*drawn, *(a.as_place() for a in missing)], key=itemgetter("_index"))

    def _begin(
        self, follower: Follower, snapshot: Snapshot, addresses: list[Json], purpose: Purpose
    ) -> Sampling | None:
        watch = follower.watch
        parts = [
            Part(
                key=f"{watch.watch_id}:{start}",
                watch_id=watch.watch_id,
                waiting=addresses[start : start + _PART_SIZE],
                sample=None if snapshot.sample is None else [],
            )
            for start in range(0, len(addresses), _PART_SIZE)
        ]
        self._state.put_many(parts)
        sampling = Sampling(
            key=watch.watch_id,
            watch_id=watch.watch_id,
            snapshot=snapshot,
            purpose=purpose,
            parts=[part.key for part in parts],
            drawn_from=_readable_uuids(follower.members) if parts else [],
            refit=watch.refit,
            relabelled=follower.drift.relabelled,
        )
        return sampling if self._state.create(sampling) else None

    def _discard(self, sampling: Sampling) -> None:
        self._state.delete(Sampling, [sampling.key])
        self._sampling, self._open_parts, self._needs_fit = None, [], False
        self._is_tidy = False
        self._state.delete(Part, sampling.parts)


def _without_model(watch: Watch, field: str, sampling: Sampling) -> FittedTopics:
    """The topics to use where no fit was made: the fit in use, or else the list alone."""
    in_use, own_list = watch.fits.get(field), watch.own_list if field == TOPICS.name else None
    if in_use and in_use.model:
        fitted = in_use.model_copy()
        fitted.small_since = fitted.small_since and time.time()  # Or it would be due again at once.
    else:
        fitted = own_list.list_alone() if own_list else FittedTopics(version="")
        fitted.version, fitted.reader = watch.fit_versions[field], watch.reader_version
        fitted.origin, fitted.languages = watch.origin_of(field), []
    fitted.refit = sampling.refit.number
    if field == TOPICS.name:
        fitted.relabelled, fitted.labelled = sampling.relabelled, 0
    return fitted


def _is_outdated(snapshot: Snapshot, watch: Watch) -> bool:
    """Whether a snapshot is for other settings, or older than the one in use.

    The dispatcher's copy of a watch lags, so it may begin a fit on a sample that it has just deleted.
    """
    return watch.has_replaced(snapshot) or snapshot.version != watch.sample_version


def _readable_uuids(members: list[Member]) -> list[str]:
    return [member.index.uuid for member in members if not member.read_obstacle]


def _needs_sketches(watch: Watch, field: str, documents: int) -> bool:
    return field != TOPICS.name or documents >= watch.topics_wait_for or watch.own_list is not None
