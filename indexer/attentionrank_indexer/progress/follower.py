"""Follow one watch: its indices, how far each shard is visible, and what is owed."""

import time
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from attentionrank_indexer.cluster.indices import Index, Shard, shards_of
from attentionrank_indexer.documents.writes import BY_QUERY_JOB, indices_under_by_query_jobs
from attentionrank_indexer.errors import IndexerError, Unavailable
from attentionrank_indexer.progress.batch import Batch
from attentionrank_indexer.progress.batch_planner import plan_batch
from attentionrank_indexer.progress.ledger import WORK, Ledger, Work
from attentionrank_indexer.progress.seq_ranges import SeqRanges, width, without
from attentionrank_indexer.watches.field_ownership import (
    FieldOwner,
    ownership_key,
    owns_field,
    take_field,
)
from attentionrank_indexer.watches.preflight import check_index, map_fields
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Drift, Watch

_SURVEY_SECONDS = 0.4
_LAYOUT_SECONDS = 2.0
_REFUSAL_SECONDS = 10.0
_LAG_MARKS = 10_000


@dataclass
class _Track:
    index: Index
    shard: Shard
    ledger: Ledger
    visible: int = -1
    """A search finds every write up to here."""
    seen: deque[tuple[int, float]] = field(default_factory=deque)
    """Checkpoints with live work below them, and when we first saw each."""
    served: float = 0


class Follower:
    def __init__(self, state: State, watch: Watch) -> None:
        self.watch = watch
        self.obstacles: dict[str, str] = {}
        """By index: why it gets no work now."""
        self._state, self._engine = state, state.engine
        self._indices: list[Index] = []
        self._tracks: dict[str, _Track] = {}
        self._known = set(state.keys(Ledger, watch.watch_id))
        self._refusals: dict[str, tuple[float, str]] = {}
        self._refreshed: dict[str, float] = {}
        self._next_survey = self._next_layout = 0.0

    def update(self, watch: Watch, excused: Collection[str]) -> None:
        """Bring the ledgers up to date, and take back the attempts that an outage ended."""
        self.watch = watch
        if (started := time.monotonic()) >= self._next_survey:
            self._survey()
            # A pattern of very many shards is surveyed less often, to spare the cluster.
            self._next_survey = started + max(
                _SURVEY_SECONDS, min(2.0, 5 * (time.monotonic() - started))
            )
        busy = [
            key for key, track in self._tracks.items() if self._owes(track) or track.ledger.attempts
        ]
        for key, ledger in self._state.get_many(Ledger, busy).items():
            self._tracks[key].ledger = ledger
        for track in self._tracks.values():
            self._catch_up(track, excused)
        if not watch.paused:
            self._refresh()

    def cut(
        self, works: Iterable[Work], in_flight: list[Batch], held: Collection[str], most: int
    ) -> Batch | None:
        """The next batch, from the shard that has waited longest."""
        tracks = [t for t in self._tracks.values() if t.index.name not in {*self.obstacles, *held}]
        for work in works:
            for track in sorted(tracks, key=lambda track: track.served):
                busy = [batch.seq_range for batch in in_flight if batch.ledger == track.ledger.key]
                if owed := without(track.ledger.owed(work, self.watch, track.visible), busy):
                    track.served = time.monotonic()
                    return plan_batch(self._engine, self.watch, track.ledger, work, owed[-1], most)
        return None

    @property
    def live_backlog(self) -> int:
        return sum(
            width(self._live(t))
            for t in self._tracks.values()
            if t.index.name not in self.obstacles
        )

    @property
    def lag(self) -> float:
        """How long the oldest write that is not yet tagged has waited."""
        return max(
            (time.time() - t.seen[0][1] for t in self._tracks.values() if t.seen), default=0.0
        )

    @property
    def drift(self) -> Drift:
        drifts = [track.ledger.drift for track in self._tracks.values()]
        return Drift(new=sum(d.new for d in drifts), edited=sum(d.edited for d in drifts))

    @property
    def is_visible(self) -> bool:
        """Each index that takes work has been refreshed since we began."""
        return all(
            t.index.uuid in self._refreshed or t.index.name in self.obstacles
            for t in self._tracks.values()
        )

    def _live(self, track: _Track) -> SeqRanges:
        return track.ledger.owed("live", self.watch, track.shard.checkpoint)

    def _owes(self, track: _Track) -> bool:
        return any(track.ledger.owed(work, self.watch, track.shard.checkpoint) for work in WORK)

    def _survey(self) -> None:
        new_layout = time.monotonic() >= self._next_layout
        # Stays due if anything below fails, as it does when an index has just gone.
        due, self._next_layout = self._next_layout, 0.0
        if new_layout:
            self._indices, due = (
                self._state.resolve(self.watch.name),
                time.monotonic() + _LAYOUT_SECONDS,
            )
        shards = shards_of(self._engine, self._indices)
        self._next_layout = due
        self.obstacles = {index.name: index.obstacle for index in self._indices if index.obstacle}
        self._follow(shards)
        self._forget_the_gone(shards)
        if any(map(self._owes, self._tracks.values())):
            self.obstacles |= dict.fromkeys(
                indices_under_by_query_jobs(self._engine) & {i.name for i in self._indices},
                BY_QUERY_JOB,
            )

    def _follow(self, shards: list[tuple[Index, Shard]]) -> None:
        keyed = {shard.ledger_key(self.watch.watch_id): (index, shard) for index, shard in shards}
        unknown = {key: pair for key, pair in keyed.items() if key not in self._tracks}
        stored = self._state.get_many(Ledger, list(unknown))
        admitted: dict[str, bool] = {}
        for key, (index, shard) in unknown.items():
            if index.name not in admitted:
                admitted[index.name] = self._admit(index, known=key in stored)
            if admitted[index.name]:
                # A history first seen after the watch began is owed from its start.
                ledger = stored.get(key) or Ledger.open(self.watch, index, shard)
                if key in stored or self._state.create(ledger):
                    self._tracks[key] = _Track(index, shard, ledger)
        self._known |= self._tracks.keys()
        self._tracks = {key: track for key, track in self._tracks.items() if key in keyed}
        for key, track in self._tracks.items():
            track.index, track.shard = keyed[key]

    def _admit(self, index: Index, known: bool) -> bool:
        """Check and map an index before its first write."""
        retry_at, cause = self._refusals.get(index.uuid, (0.0, ""))
        if time.monotonic() >= retry_at:
            try:
                if not (known and owns_field(self._state, self.watch, index.uuid)):
                    check_index(self._engine, self.watch, index)
                    take_field(self._state, self.watch, index)
                    map_fields(self._engine, self.watch, index)
                return True
            except IndexerError as error:
                wait = _SURVEY_SECONDS if isinstance(error, Unavailable) else _REFUSAL_SECONDS
                retry_at, cause = self._refusals[index.uuid] = time.monotonic() + wait, str(error)
        self.obstacles[index.name] = cause
        return False

    def _forget_the_gone(self, shards: list[tuple[Index, Shard]]) -> None:
        """Drop the ledgers of deleted indices and replaced histories; a closed index keeps its own."""
        uuids = {index.uuid for index in self._indices}
        histories = {(shard.uuid, str(shard.number)): shard.history for _, shard in shards}
        for key in self._known - self._tracks.keys():
            _, uuid, number, history = key.split(":")
            if uuid not in uuids and owns_field(self._state, self.watch, uuid):
                self._state.delete(FieldOwner, [ownership_key(self.watch, uuid)])
            if uuid not in uuids or histories.get((uuid, number), history) != history:
                self._state.delete(Ledger, [key])
                self._known.discard(key)

    def _catch_up(self, track: _Track, excused: Collection[str]) -> None:
        def change(ledger: Ledger) -> None:
            ledger.catch_up(self.watch, track.index, track.shard)
            ledger.attempts = {
                batch: tried for batch, tried in ledger.attempts.items() if batch not in excused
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
        if (
            live
            and len(track.seen) < _LAG_MARKS
            and (not track.seen or track.seen[-1][0] < live[-1][1])
        ):
            track.seen.append((live[-1][1], time.time()))

    def _refresh(self) -> None:
        """The checkpoint was read before this refresh, so all up to it is visible afterwards."""
        behind = {
            t.index.uuid: t.index
            for t in self._tracks.values()
            if t.index.name not in self.obstacles
            and (t.index.uuid not in self._refreshed or self._owes_unseen(t))
        }
        for uuid, index in behind.items():
            if time.monotonic() - self._refreshed.get(uuid, -1e9) >= (index.refresh_interval or 0):
                try:
                    self._engine.refresh(index.name)
                except IndexerError as error:
                    self.obstacles[index.name] = str(error)
                    continue
                self._refreshed[uuid] = time.monotonic()
                for track in self._tracks.values():
                    if track.index.uuid == uuid:
                        track.visible = track.shard.checkpoint

    def _owes_unseen(self, track: _Track) -> bool:
        owed = (track.ledger.owed(work, self.watch, track.shard.checkpoint) for work in WORK)
        return any(ranges and ranges[-1][1] > track.visible for ranges in owed)
