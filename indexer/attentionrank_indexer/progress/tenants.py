"""Watches with different filters can share a field. A document that both match stays with one."""

from functools import cached_property

from attentionrank_indexer.cluster.client import all_of, none_of
from attentionrank_indexer.progress.ledger import Ledger
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch, mark_of


class Tenants:
    """The other watches, as one batch sees them."""

    def __init__(self, state: State, ledger: Ledger) -> None:
        self._state, self._ledger = state, ledger
        self._ledgers: dict[str, Ledger | None] = {}

    def keep(self, hit: Hit) -> bool:
        """Whether another watch has tagged the document, and still covers it."""
        mark = hit.mark
        if mark is None or mark == hit.watch.mark:
            return False
        if mark not in self._ledgers:
            self._ledgers[mark] = self._ledger_of(mark, hit.watch.target)
        if (other := self._ledgers[mark]) is None:
            return False
        # Asked this way round, a document that has changed since is kept, and gets another turn.
        same = {"ids": {"values": [hit.raw["_id"]]}}, {"term": {"_seq_no": hit.seq_no}}
        has_left = all_of(*same, none_of(other.scope))
        return not self._state.engine.count(other.index, has_left, other.shard)

    def _ledger_of(self, mark: str, target: str) -> Ledger | None:
        """The ledger that the watch with this mark has for the same shard."""
        other = self._state.get(Watch, self._names[mark]) if mark in self._names else None
        if other is None or other.target != target:
            return None
        shard = self._ledger.key.removeprefix(self._ledger.watch_id)
        return self._state.get(Ledger, other.watch_id + shard)

    @cached_property
    def _names(self) -> dict[str, str]:
        return {mark_of(name): name for name in self._state.keys(Watch)}
