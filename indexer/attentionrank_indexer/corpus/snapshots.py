"""Keep a watch's df snapshot in step with its index."""

import time
from collections.abc import Collection
from uuid import uuid4

from attentionrank_indexer.cluster.survey import Member, searchable
from attentionrank_indexer.corpus.blobs import delete_blobs
from attentionrank_indexer.corpus.sample import (
    Counting,
    Part,
    Sampling,
    draw_sample,
    population,
)
from attentionrank_indexer.corpus.tables import (
    StoredTables,
    Tables,
    add_tables,
    pack,
    tables_key,
    trim,
    unpack,
)
from attentionrank_indexer.corpus.topics import FITTING
from attentionrank_indexer.documents.stamp import NO_SNAPSHOT
from attentionrank_indexer.progress.follower import Follower
from attentionrank_indexer.watches.snapshot import Drift, FittedTopics, Snapshot
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import MIN_DOCUMENTS, Retag, Watch

_RENEWAL_SHARE = 0.1
_PART_SIZE = 125
_MOST_PHRASES = 200_000
_CHECK_SECONDS = 2.0
_FITTING_TRIES = 3
_FITTING_FAILED = (
    "The topics could not be prepared: the task failed or ran out of time. See the worker's log, "
    "raise ATTENTIONRANK_TASK_TIME_LIMIT for a large taxonomy, and run `watch` again."
)


def is_due(watch: Watch, documents: int, drift: Drift) -> bool:
    """Whether a tenth of the documents are new, gone or changed in their text."""
    last = watch.snapshot
    if last is None or not watch.has_snapshot:
        return True
    is_small = max(documents, last.population) < MIN_DOCUMENTS
    if is_small and watch.topics_origin != "learnt":
        return False
    new = max(drift.new - last.drift.new, documents - last.population, 0)
    gone = last.population + new - documents
    changed = new + gone + abs(drift.edited - last.drift.edited)
    has_outgrown = last.population < MIN_DOCUMENTS <= documents
    return has_outgrown or changed >= max(1, _RENEWAL_SHARE * last.population)


class Snapshotter:
    def __init__(self, state: State) -> None:
        self._state = state
        self._sampling: Sampling | None = None
        self._uncounted: list[str] = []
        self._sent: set[str] = set()
        self._next_check = 0.0
        self._versions: tuple[str, str | None] | None = None
        self._fitting_task, self._fitting_failures = "", 0
        self._checked: list[object] = []

    @property
    def is_sampling(self) -> bool:
        return self._sampling is not None

    @property
    def parts_left(self) -> int:
        return len(self._uncounted)

    def update(
        self, follower: Follower, in_flight: Collection[str], excused: Collection[str]
    ) -> None:
        """Start a sampling that is due, and publish one that is counted."""
        watch, members = follower.watch, follower.members
        unreadable = [m.index.name for m in members if m.index.is_open and m.read_obstacle]
        if members and all(member.read_obstacle for member in members):
            return
        # While none of this changes, neither can the answer, so an idle watch asks nothing.
        facts = [watch, follower.visible, follower.drift, unreadable]
        versions = watch.df_version, watch.topics_version
        is_time = time.monotonic() >= self._next_check or versions != self._versions
        # Without write-back we do not refresh, and so cannot know when a write becomes visible.
        may_differ = facts != self._checked or not watch.writes_back
        if self._sampling is None and is_time and may_differ:
            self._sampling = self._state.get(Sampling, watch.watch_id) or self._start_if_due(
                follower, unreadable
            )
            self._next_check, self._versions = time.monotonic() + _CHECK_SECONDS, versions
            self._checked = [] if self._sampling else facts
            self._uncounted = list(self._sampling.parts) if self._sampling else []
            self._sent = {*self._uncounted, FITTING} if self._sampling else set()
            self._fitting_task, self._fitting_failures = "", 0
        if self._sampling:
            self._review(self._sent - set(in_flight), excused)
            has_lost_member = not set(self._sampling.drawn_from) <= set(_readable_uuids(members))
            if self._sampling.snapshot.version != watch.df_version or has_lost_member:
                self._discard(self._sampling)
            elif not self._uncounted:
                self._advance(watch, self._sampling)

    def next_task(self, watch: Watch) -> Counting | None:
        part = next((part for part in self._uncounted if part not in self._sent), None)
        # A renewal is in no hurry. On all processes at once, it would keep new writes waiting.
        if part is None or (watch.has_snapshot and self._sent.intersection(self._uncounted)):
            return None
        self._sent.add(part)
        task = Counting(id=uuid4().hex[:12], watch=watch.name, version=watch.df_version, part=part)
        if part == FITTING:
            self._fitting_task = task.id
        return task

    def _review(self, returned: set[str], excused: Collection[str]) -> None:
        def excuse(part: Part) -> None:
            if part.begun in excused:
                part.begun = None

        for key in returned:
            part = None if key == FITTING else self._state.update(Part, key, excuse)
            if key in self._uncounted and (part is None or not part.waiting):
                self._uncounted.remove(key)
            if key == FITTING and self._fitting_task:
                self._fitting_failures += self._fitting_task not in excused
            self._sent.discard(key)

    def _advance(self, watch: Watch, known: Sampling) -> None:
        """No task is owed. Sum the parts, then have the topics fitted, then publish."""
        sampling = self._state.get(Sampling, known.key)
        if sampling and sampling.parts:
            sampling = self._store_counts(watch, sampling)
        if sampling is None:
            self._discard(known)
            return
        self._sampling, snapshot, wanted = sampling, sampling.snapshot, watch.topics_version
        if wanted and not (snapshot.topics and snapshot.topics.version == wanted):
            if not _needs_summaries(watch, snapshot.population):
                snapshot.topics = FittedTopics(version=wanted)
            elif snapshot.summaries is None:  # Topics were asked for after it was drawn.
                self._discard(sampling)
                return
            elif self._fitting_failures < _FITTING_TRIES:
                self._uncounted = [FITTING]
                return
            else:  # Keyphrases and names must not wait for ever.
                kept = watch.topics or FittedTopics(version=wanted)
                snapshot.topics = kept.model_copy(update={"advice": [_FITTING_FAILED]})
        self._publish(watch, sampling)

    def _start_if_due(self, follower: Follower, unreadable: list[str]) -> Sampling | None:
        engine, watch, drift = self._state.engine, follower.watch, follower.drift
        if last := _to_refit(watch):
            sampling = Sampling(
                key=watch.watch_id, watch_id=watch.watch_id, snapshot=last, parts=[]
            )
            return sampling if self._state.create(sampling) else None
        readable = searchable(watch.name, watch.query, follower.members)
        counts = population(engine, readable)
        documents = sum(counts)
        # The documents of an index that cannot be read now are not gone.
        at_least = watch.snapshot.population if watch.snapshot and unreadable else 0
        if not is_due(watch, max(documents, at_least), drift):
            return None
        number = max(int(time.time()), watch.snapshot.number + 1 if watch.snapshot else 0)
        summaries: list[str] | None = [] if _needs_summaries(watch, documents) else None
        addresses = (
            draw_sample(engine, readable, counts, watch.sample_size, number, watch.label_field)
            if documents >= MIN_DOCUMENTS or (documents and summaries is not None)
            else []
        )
        parts = [
            Part(
                key=f"{watch.watch_id}:{start}",
                watch_id=watch.watch_id,
                waiting=addresses[start : start + _PART_SIZE],
                summaries=summaries,
            )
            for start in range(0, len(addresses), _PART_SIZE)
        ]
        for part in parts:
            self._state.put(part)
        snapshot = Snapshot(
            number=number,
            version=watch.df_version,
            population=documents,
            drift=drift,
            summaries=summaries,
        )
        sampling = Sampling(
            key=watch.watch_id,
            watch_id=watch.watch_id,
            snapshot=snapshot,
            parts=[p.key for p in parts],
            drawn_from=_readable_uuids(follower.members),
        )
        return sampling if self._state.create(sampling) else None

    def _store_counts(self, watch: Watch, sampling: Sampling) -> Sampling | None:
        """None if a part is gone. Parts can be large, so they are read one at a time."""
        tables: Tables = {}
        snapshot = sampling.snapshot
        for key in sampling.parts:
            part = self._state.get(Part, key)
            if part is None:
                return None
            add_tables(tables, unpack(part.packed))
            trim(tables, 3 * _MOST_PHRASES)
            if snapshot.summaries is not None:
                snapshot.summaries += part.summaries or []
        trim(tables, _MOST_PHRASES)
        snapshot.documents = sum(table.documents for table in tables.values())
        # Most phrases occur once, and ranking treats those as it treats unseen ones.
        key, packed = tables_key(watch, snapshot.number), pack(tables, least=2)
        self._state.create(StoredTables(key=key, watch_id=watch.watch_id, packed=packed))
        summed = sampling.model_copy(update={"parts": []})
        self._state.put(summed)
        self._state.delete(Part, sampling.parts)
        return summed

    def _publish(self, watch: Watch, sampling: Sampling) -> None:
        snapshot, state = sampling.snapshot, self._state
        now = state.update(Watch, watch.name, lambda now: _adopt(now, watch.watch_id, snapshot))
        # The one before stays for the tasks that have already read its number.
        kept = [own for own in (watch.snapshot, now and now.snapshot) if own]
        in_use = {tables_key(watch, own.number) for own in kept}
        state.delete(StoredTables, sorted(set(state.keys(StoredTables, watch.watch_id)) - in_use))
        delete_blobs(state, watch.watch_id, but={key for own in kept for key in own.blobs})
        self._discard(sampling)
        # Rest for as long as it took, so that a small, busy index is not sampled without end.
        is_refit = watch.snapshot is not None and watch.snapshot.number == snapshot.number
        took = 0 if is_refit else min(60.0, time.time() - snapshot.number)
        self._next_check = time.monotonic() + _CHECK_SECONDS + took

    def _discard(self, sampling: Sampling) -> None:
        self._state.delete(Sampling, [sampling.key])
        self._sampling, self._uncounted = None, []
        self._state.delete(Part, sampling.parts)


def _readable_uuids(members: list[Member]) -> list[str]:
    return [member.index.uuid for member in members if not member.read_obstacle]


def _needs_summaries(watch: Watch, documents: int) -> bool:
    """Topics are not looked for in a small index, but the owner's own serve at any size."""
    is_too_small = watch.topics_origin == "found" and documents < MIN_DOCUMENTS
    return watch.topics_version is not None and not is_too_small


def _to_refit(watch: Watch) -> Snapshot | None:
    """The snapshot in use, if only its topics are out of date, and it has what it takes to fit them."""
    last = watch.snapshot
    can_refit = last and watch.has_counts and last.summaries is not None
    return last if can_refit and not watch.has_snapshot else None


def _adopt(watch: Watch, watch_id: str, snapshot: Snapshot) -> None:
    if watch.watch_id != watch_id or (watch.snapshot and watch.snapshot.number > snapshot.number):
        return
    had_df, languages = watch.snapshot_in_use != NO_SNAPSHOT, set(watch.topic_languages)
    watch.snapshot = snapshot
    has_df = watch.snapshot_in_use != NO_SNAPSHOT
    if has_df > had_df or set(watch.topic_languages) - languages:
        watch.request(Retag(no_snapshot=True))
