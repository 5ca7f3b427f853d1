"""Follow one watch: its indices, how far each shard is visible, and what is owed."""

import time
from collections import deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cache, partial

from attentionrank_indexer.cluster.indices import Index
from attentionrank_indexer.cluster.shards import Shard
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.documents.writes import BY_QUERY_JOB
from attentionrank_indexer.errors import IndexerError, Obstacle, Unavailable
from attentionrank_indexer.progress.admission import admit
from attentionrank_indexer.progress.batch import Batch
from attentionrank_indexer.progress.batch_planner import Planner
from attentionrank_indexer.progress.ledger import WORK, Ledger, Work
from attentionrank_indexer.progress.seq_ranges import SeqRanges, width, without
from attentionrank_indexer.watches.field_ownership import owned_indices, release_field
from attentionrank_indexer.watches.snapshot import Drift
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

LIVE_BACKLOG = 2000
"""The number of waiting writes above which they count as a mass update."""
_TURN_SECONDS = 1.0
"""The time for admitting or refreshing indices in one update, so that other watches go on."""
_GATHER_SECONDS_A_SHARD = 0.1
_LONGEST_GATHER_SECONDS = 3.0
_RETRY_SECONDS = 1.0
_REFUSAL_SECONDS = 10.0
"""The wait before a refused index is checked again, which takes many requests."""
_LAG_MARKS = 10_000


@dataclass
class _Track:
    index: Index
    shard: Shard
    ledger: Ledger
    is_admitted: bool
    visible: int = -1
    """The sequence number up to which a search finds every write."""
    seen: deque[tuple[int, float]] = field(default_factory=deque)
    """Checkpoints with live work below them, and when we first saw each."""
    served: float = 0
    live_batches: int = 0
    gathers_until: float = 0
    is_busy: bool = False
    """Whether a task may have changed the ledger since we read it."""

    @property
    def is_workable(self) -> bool:
        """Whether the shard can take batches.

        Under a write block they only read, until one finds a document that needs a write.
        """
        if self.index.read_obstacle or self.index.refresh_obstacle:
            return False
        return not self.ledger.needs_writes if self.index.write_obstacle else self.is_admitted


class Follower:
    def __init__(self, state: State, watch: Watch) -> None:
        self.watch = watch
        self.members: list[Member] = []
        self.obstacles: dict[str, Obstacle] = {}
        """Why each index gets no work now, where its settings do not show it."""
        self.is_settled = False
        """Whether each index that takes work has been admitted, and refreshed if it had to be."""
        self._state, self._engine = state, state.engine
        self._tracks: dict[str, _Track] = {}
        self._known: set[str] | None = None
        self._refreshed: dict[str, float] = {}
        self._failures: dict[str, tuple[float, Obstacle]] = {}
        """When to try each index again, by its UUID, and why it waits until then."""

    def update(
        self,
        watch: Watch,
        members: list[Member],
        in_flight: list[Batch],
        uncounted: Collection[str],
        by_query_jobs: Callable[[], set[str]],
    ) -> None:
        """Bring the ledgers up to date, and take back the attempts that an outage ended."""
        if watch != self.watch:
            self._failures.clear()  # The change may be the cure.
        self.watch, self.members, self.is_settled = watch, members, True
        self._failures = {u: f for u, f in self._failures.items() if f[0] > time.monotonic()}
        failed = (member.index for member in members if member.index.uuid in self._failures)
        self.obstacles = {index.name: self._failures[index.uuid][1] for index in failed}
        self._follow()
        self._forget_the_gone()
        self._reload({batch.ledger for batch in in_flight})
        for track in self._tracks.values():
            self._catch_up(track, uncounted)
        if self.has_work:
            jobs = by_query_jobs() & {member.index.name for member in members}
            self.obstacles |= dict.fromkeys(jobs, Obstacle(BY_QUERY_JOB, needs_person=False))
        if watch.writes_back and not watch.paused:
            self._refresh()

    def cut(
        self, works: Iterable[Work], in_flight: list[Batch], held: Collection[str], most: int
    ) -> Batch | None:
        """The next batch, from the shard that has waited longest."""
        tracks = sorted(self._workable(), key=lambda track: track.served)
        for work in works:
            for track in tracks:
                if track.index.name not in held and track.index.name not in self.obstacles:
                    busy = [b.seq_range for b in in_flight if b.ledger == track.ledger.key]
                    if batch := self._plan(track, work, busy, most):
                        return batch
        return None

    @property
    def has_work(self) -> bool:
        return not self.watch.paused and any(map(self._owes, self._workable()))

    @property
    def has_backlog(self) -> bool:
        """Whether a backfill or a retag is owed, even where it cannot go on now."""
        return any(
            track.ledger.owed(work, self.watch, track.shard.checkpoint)
            for track in self._tracks.values()
            for work in ("backfill", "retag")
        )

    @property
    def is_mass_update(self) -> bool:
        return sum(width(self._live(track)) for track in self._workable()) > LIVE_BACKLOG

    @property
    def lag(self) -> float:
        """How long the oldest write that is not yet tagged has waited."""
        waits = (time.time() - track.seen[0][1] for track in self._tracks.values() if track.seen)
        return max(waits, default=0.0)

    @property
    def drift(self) -> Drift:
        tracks = self._tracks.values()
        return sum((t.ledger.drift_of(self.watch, t.shard.checkpoint) for t in tracks), Drift())

    @property
    def visible(self) -> dict[str, int]:
        """Each ledger's last searchable number. While these stay, so do a search's results."""
        return {key: track.visible for key, track in self._tracks.items()}

    def _workable(self) -> list[_Track]:
        tracks = self._tracks.values()
        return [t for t in tracks if t.is_workable and t.index.name not in self.obstacles]

    def _live(self, track: _Track) -> SeqRanges:
        return track.ledger.owed("live", self.watch, track.shard.checkpoint)

    def _owes(self, track: _Track, above: int = -1) -> bool:
        owed = (track.ledger.owed(work, self.watch, track.shard.checkpoint) for work in WORK)
        return any(ranges and ranges[-1][1] > above for ranges in owed)

    def _plan(self, track: _Track, work: Work, busy: SeqRanges, most: int) -> Batch | None:
        if work == "live" and time.monotonic() < track.gathers_until:
            return None
        # Live writes are served in their order. Behind a mass update, fresh writes get every
        # other batch: they are tagged soon, and can still not starve the old ones.
        fresh_turn = track.live_batches % 2 == 1 and width(self._live(track)) > LIVE_BACKLOG
        oldest_first = work == "live" and not fresh_turn
        planner = Planner(self._engine, self.watch, track.ledger, work, oldest_first)
        try:
            batch = planner.plan(track.visible, busy, most)
        except IndexerError as error:
            self._fail(track.index, error)
            return None
        if batch:
            batch.read_only = bool(track.index.write_obstacle)
            batch.document_bytes = track.shard.document_bytes
            track.served, track.is_busy = time.monotonic(), True
            if work == "live":
                track.live_batches += 1
                self._gather(track, [*busy, batch.seq_range])
        return batch

    def _gather(self, track: _Track, taken: SeqRanges) -> None:
        """Let the next writes gather. A batch for each of them would leave no time for a backfill."""
        if not without(track.ledger.owed("live", self.watch, track.visible), taken):
            written_shards = sum(bool(other.seen) for other in self._tracks.values())
            seconds = min(_LONGEST_GATHER_SECONDS, _GATHER_SECONDS_A_SHARD * (written_shards - 1))
            track.gathers_until = time.monotonic() + seconds

    def _fail(self, index: Index, error: IndexerError, seconds: float | None = None) -> None:
        self.obstacles[index.name] = obstacle = Obstacle.of(error)
        self._failures[index.uuid] = time.monotonic() + (seconds or _RETRY_SECONDS), obstacle

    def _follow(self) -> None:
        """Keep a track for each running shard."""
        running = {
            shard.ledger_key(self.watch.watch_id): (member.index, shard)
            for member in self.members
            for shard in member.shards
        }
        self._tracks = {key: track for key, track in self._tracks.items() if key in running}
        self._open([(key, *pair) for key, pair in running.items() if key not in self._tracks])
        for key, track in self._tracks.items():
            track.index, track.shard = running[key]
            track.is_admitted &= track.ledger.has_fields_of(self.watch)
        if not self.watch.writes_back:
            return  # The indices are checked once write-back is turned on.
        waiting = {t.index.name for t in self._tracks.values() if not t.is_admitted}
        waiting -= self.obstacles.keys()
        deadline = time.monotonic() + _TURN_SECONDS
        for member in self.members:
            index = member.index
            if index.name in waiting and not (index.read_obstacle or index.write_obstacle):
                if time.monotonic() < deadline:
                    self._admit(member)
                else:
                    self.is_settled = False

    def _open(self, shards: list[tuple[str, Index, Shard]]) -> None:
        stored = self._state.get_many(Ledger, [key for key, _, _ in shards])
        owned = owned_indices(self._state, self.watch, {index.uuid for _, index, _ in shards})
        deadline, has_other_data = time.monotonic() + _TURN_SECONDS, cache(self._has_other_data)
        for key, index, shard in shards:
            # A history first seen after the watch began is owed from its start.
            ledger = stored.get(key) or Ledger.open(self.watch, index, shard, is_checked=False)
            if key not in stored and (index.is_resized or index.uuid in owned):
                ledger.has_other_data = has_other_data()  # A copy brings the owner's values along.
            if key in stored or (time.monotonic() < deadline and self._state.create(ledger)):
                is_admitted = ledger.is_checked and index.uuid in owned
                self._tracks[key] = _Track(index, shard, ledger, is_admitted)
            else:
                self.is_settled = False

    def _has_other_data(self) -> bool:
        ledgers = self._state.get_all(Ledger, self.watch.watch_id)
        return any(ledger.has_other_data for ledger in ledgers)

    def _admit(self, member: Member) -> None:
        tracks = [track for track in self._tracks.values() if track.index.name == member.index.name]
        try:
            admitted = admit(self._state, self.watch, member, [track.ledger for track in tracks])
        except IndexerError as error:
            self._fail(
                member.index, error, None if isinstance(error, Unavailable) else _REFUSAL_SECONDS
            )
            return
        check = partial(Ledger.mark_checked, admitted=admitted)
        for track in tracks:
            if not track.is_admitted:
                stored = self._state.update(Ledger, track.ledger.key, check)
                track.ledger, track.is_admitted = stored or track.ledger, True

    def _forget_the_gone(self) -> None:
        """Drop the ledgers of deleted indices and replaced histories; a closed index keeps its own."""
        if self._known is None:
            self._known = set(self._state.keys(Ledger, self.watch.watch_id))
        self._known |= self._tracks.keys()
        uuids = {member.index.uuid for member in self.members}
        histories = {(s.uuid, str(s.number)): s.history for m in self.members for s in m.shards}
        for key in self._known - self._tracks.keys():
            _, uuid, number, history = key.split(":")
            if uuid not in uuids:
                release_field(self._state, self.watch, uuid)
            if uuid not in uuids or histories.get((uuid, number), history) != history:
                self._state.delete(Ledger, [key])
                self._known.discard(key)

    def _reload(self, in_flight: set[str]) -> None:
        busy = [key for key, track in self._tracks.items() if track.is_busy or key in in_flight]
        stored = self._state.get_many(Ledger, busy)
        for key in busy:
            if key in stored:
                self._tracks[key].ledger, self._tracks[key].is_busy = stored[key], key in in_flight
            else:
                del self._tracks[key]  # It is opened anew at the next update.

    def _catch_up(self, track: _Track, uncounted: Collection[str]) -> None:
        def change(ledger: Ledger) -> None:
            ledger.catch_up(self.watch, track.index, track.shard)
            ledger.attempts = {
                b: tried for b, tried in ledger.attempts.items() if b not in uncounted
            }

        before = track.ledger
        change(changed := before.model_copy())
        if changed != before:
            track.ledger = self._state.update(Ledger, before.key, change) or changed
        if track.ledger.term != before.term:
            track.visible = -1
        live = self._live(track)
        while track.seen and (not live or track.seen[0][0] < live[0][0]):
            track.seen.popleft()
        is_new = live and (not track.seen or track.seen[-1][0] < live[-1][1])
        if is_new and len(track.seen) < _LAG_MARKS:
            track.seen.append((live[-1][1], time.time()))

    def _refresh(self) -> None:
        """Refresh the indices that lag. The checkpoint was read before, so it becomes visible."""
        behind = {t.index.uuid: t.index for t in self._workable() if self._needs_refresh(t)}
        deadline = time.monotonic() + _TURN_SECONDS
        for uuid in sorted(behind, key=lambda uuid: self._refreshed.get(uuid, 0)):
            index, last = behind[uuid], self._refreshed.get(uuid)
            if time.monotonic() > deadline:
                self.is_settled &= last is not None
            elif last is None or time.monotonic() - last >= (index.refresh_interval or 0):
                self._refresh_index(index)

    def _needs_refresh(self, track: _Track) -> bool:
        awaits_sample = not self.watch.has_snapshot and track.index.uuid not in self._refreshed
        return awaits_sample or self._owes(track, above=track.visible)

    def _refresh_index(self, index: Index) -> None:
        try:
            self._engine.refresh(index.name)
        except IndexerError as error:
            self._fail(index, error)
            return
        self._refreshed[index.uuid] = time.monotonic()
        for track in self._tracks.values():
            if track.index.uuid == index.uuid:
                track.visible = track.shard.checkpoint
