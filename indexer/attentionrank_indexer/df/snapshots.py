"""Keep a watch's df snapshot in step with its index."""

import time
from collections.abc import Collection
from uuid import uuid4

from attentionrank_indexer.cluster.survey import Member, searchable
from attentionrank_indexer.df.sample import Counting, Part, draw_from_each, population
from attentionrank_indexer.df.tables import (
    StoredTables,
    Tables,
    add_tables,
    pack,
    tables_key,
    trim,
    unpack,
)
from attentionrank_indexer.documents.stamp import NO_SNAPSHOT
from attentionrank_indexer.progress.follower import Follower
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import MIN_DOCUMENTS, Drift, Retag, Snapshot, Watch

_RENEWAL_SHARE = 0.1
_PART_SIZE = 125
_MOST_PHRASES = 200_000
_CHECK_SECONDS = 2.0


class Sampling(StateRecord):
    """A snapshot in the making. A watch has one at most, under its own id."""

    kind = "sampling"
    snapshot: Snapshot
    parts: list[str]
    drawn_from: list[str] = []
    """Index UUIDs. If one of them goes or cannot be read, the sample is drawn again."""


def is_due(watch: Watch, documents: int, drift: Drift) -> bool:
    """Whether a tenth of the documents are new, gone or changed in their text."""
    last = watch.snapshot
    if last is None or not watch.has_snapshot:
        return True
    if max(documents, last.population) < MIN_DOCUMENTS:
        return False
    new = max(drift.new - last.drift.new, documents - last.population, 0)
    gone = last.population + new - documents
    changed = new + gone + abs(drift.edited - last.drift.edited)
    return last.population < MIN_DOCUMENTS or changed >= _RENEWAL_SHARE * last.population


class Snapshotter:
    def __init__(self, state: State) -> None:
        self._state = state
        self._sampling: Sampling | None = None
        self._uncounted: list[str] = []
        self._sent: set[str] = set()
        self._next_check = 0.0
        self._version = ""
        self._checked: list[object] = []

    @property
    def is_sampling(self) -> bool:
        return self._sampling is not None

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
        is_time = time.monotonic() >= self._next_check or watch.version != self._version
        # Without write-back we do not refresh, and so cannot know when a write becomes visible.
        may_differ = facts != self._checked or not watch.writes_back
        if self._sampling is None and is_time and may_differ:
            self._sampling = self._state.get(Sampling, watch.watch_id) or self._start_if_due(
                follower, unreadable
            )
            self._next_check, self._version = time.monotonic() + _CHECK_SECONDS, watch.version
            self._checked = [] if self._sampling else facts
            self._uncounted = list(self._sampling.parts) if self._sampling else []
            self._sent = set(self._uncounted)
        if self._sampling:
            self._review(self._sent - set(in_flight), excused)
            has_lost_member = not set(self._sampling.drawn_from) <= set(_readable_uuids(members))
            if self._sampling.snapshot.version != watch.version or has_lost_member:
                self._discard(self._sampling)
            elif not self._uncounted:
                self._publish(watch, self._sampling)

    def next_task(self, watch: Watch) -> Counting | None:
        part = next((part for part in self._uncounted if part not in self._sent), None)
        if part is None:
            return None
        self._sent.add(part)
        return Counting(id=uuid4().hex[:12], watch=watch.name, version=watch.version, part=part)

    def _review(self, returned: set[str], excused: Collection[str]) -> None:
        def excuse(part: Part) -> None:
            if part.begun in excused:
                part.begun = None

        for key in returned:
            part = self._state.update(Part, key, excuse)
            if part is None or not part.waiting:
                self._uncounted.remove(key)
            self._sent.discard(key)

    def _start_if_due(self, follower: Follower, unreadable: list[str]) -> Sampling | None:
        engine, watch, drift = self._state.engine, follower.watch, follower.drift
        readable = searchable(watch.name, watch.query, follower.members)
        counts = population(engine, readable)
        documents = sum(counts)
        # The documents of an index that cannot be read now are not gone.
        at_least = watch.snapshot.population if watch.snapshot and unreadable else 0
        if not is_due(watch, max(documents, at_least), drift):
            return None
        number = max(int(time.time()), watch.snapshot.number + 1 if watch.snapshot else 0)
        addresses = (
            draw_from_each(engine, readable, counts, watch.sample_size, number)
            if documents >= MIN_DOCUMENTS
            else []
        )
        parts = [
            Part(
                key=f"{watch.watch_id}:{start}",
                watch_id=watch.watch_id,
                waiting=addresses[start : start + _PART_SIZE],
            )
            for start in range(0, len(addresses), _PART_SIZE)
        ]
        for part in parts:
            self._state.put(part)
        snapshot = Snapshot(number=number, version=watch.version, population=documents, drift=drift)
        sampling = Sampling(
            key=watch.watch_id,
            watch_id=watch.watch_id,
            snapshot=snapshot,
            parts=[p.key for p in parts],
            drawn_from=_readable_uuids(follower.members),
        )
        return sampling if self._state.create(sampling) else None

    def _publish(self, watch: Watch, sampling: Sampling) -> None:
        if (tables := self._sum_parts(sampling)) is not None:
            snapshot = sampling.snapshot.model_copy(
                update={"documents": sum(t.documents for t in tables.values())}
            )
            # Most phrases occur once, and ranking treats those as it treats unseen ones.
            key = tables_key(watch, snapshot.number)
            self._state.create(
                StoredTables(key=key, watch_id=watch.watch_id, packed=pack(tables, least=2))
            )
            self._state.update(Watch, watch.name, lambda now: _adopt(now, watch.watch_id, snapshot))
            # The one before stays for the tasks that have already read its number.
            self._state.delete(
                StoredTables, sorted(self._state.keys(StoredTables, watch.watch_id))[:-2]
            )
        self._discard(sampling)
        # Rest for as long as it took, so that a small, busy index is not sampled without end.
        self._next_check = (
            time.monotonic() + _CHECK_SECONDS + min(60.0, time.time() - sampling.snapshot.number)
        )

    def _sum_parts(self, sampling: Sampling) -> Tables | None:
        """None if a part is gone. Parts can be large, so they are read one at a time."""
        tables: Tables = {}
        for key in sampling.parts:
            part = self._state.get(Part, key)
            if part is None:
                return None
            add_tables(tables, unpack(part.packed))
            trim(tables, 3 * _MOST_PHRASES)
        trim(tables, _MOST_PHRASES)
        return tables

    def _discard(self, sampling: Sampling) -> None:
        self._state.delete(Sampling, [sampling.key])
        self._sampling, self._uncounted = None, []
        self._state.delete(Part, sampling.parts)


def _readable_uuids(members: list[Member]) -> list[str]:
    return [member.index.uuid for member in members if not member.read_obstacle]


def _adopt(watch: Watch, watch_id: str, snapshot: Snapshot) -> None:
    if watch.watch_id == watch_id and (
        watch.snapshot is None or watch.snapshot.number < snapshot.number
    ):
        had_none = watch.snapshot_in_use == NO_SNAPSHOT
        watch.snapshot = snapshot
        if had_none and watch.snapshot_in_use != NO_SNAPSHOT:
            watch.request(Retag(no_snapshot=True))
