"""Check and map an index that a running watch meets, before the first write to it."""

import time

from attentionrank_indexer.cluster.client import all_of
from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.documents.stamp import has_label
from attentionrank_indexer.errors import IndexerError, Obstacle, Unavailable
from attentionrank_indexer.progress.ledger import Ledger
from attentionrank_indexer.watches.facet_preflight import admit_facet_fields
from attentionrank_indexer.watches.field_ownership import owns_field, take_field
from attentionrank_indexer.watches.preflight import check_index, map_fields
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_OUTAGE_SECONDS = 0.5
_REFUSAL_SECONDS = 10.0


class Admission:
    def __init__(self, state: State) -> None:
        self._state = state
        self._refusals: dict[str, tuple[float, Watch, Obstacle]] = {}

    def admit(self, watch: Watch, member: Member, ledgers: list[Ledger]) -> Obstacle | Watch:
        """The watch with only the fields that it may write there. A refusal stands for a while."""
        engine, index = self._state.engine, member.index
        if index.uuid in self._refusals:
            retry_at, refused_watch, obstacle = self._refusals[index.uuid]
            if time.monotonic() < retry_at and watch == refused_watch:
                return obstacle
        try:
            if all(ledger.is_checked for ledger in ledgers) and owns_field(
                self._state, watch, index.uuid
            ):
                owned = ledgers[0].facet_fields  # The watch has only gained a field or a level.
            else:
                is_copy = self._is_copy(watch, member)
                check_index(engine, watch, member, all_of() if is_copy else None)
                map_fields(engine, watch, index)
                take_field(self._state, watch, index)
                owned = watch.facet_fields if is_copy else []
            admitted = admit_facet_fields(self._state, watch, member, owned)
        except IndexerError as error:
            wait = _OUTAGE_SECONDS if isinstance(error, Unavailable) else _REFUSAL_SECONDS
            self._refusals[index.uuid] = time.monotonic() + wait, watch, Obstacle.of(error)
            return Obstacle.of(error)
        self._refusals.pop(index.uuid, None)
        return admitted

    def _is_copy(self, watch: Watch, member: Member) -> bool:
        """Whether the index was resized or restored from one where this watch owned the field."""
        index, stamped = member.index, has_label(watch.target, "watch", watch.mark)
        if not (index.is_resized or owns_field(self._state, watch, index.uuid)):
            return False
        return any(self._state.engine.count(index.name, stamped, s.number) for s in member.shards)
