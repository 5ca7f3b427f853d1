"""The model's analyses of the sampled documents, kept so that a backfill need not run it again.

A record holds positions and numbers, and no word. Losing one costs only time.
"""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from attentionrank_indexer.documents.content import Address, Content, short_hash
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch import Watch

_MOST_BYTES = 100_000
"""The size of the analysis of about 1,000 words. Longer ones would fill the state index."""


class StoredAnalysis(StateRecord):
    kind = "analysis"
    checksum: str
    packed: str


def _key(watch: Watch, address: Address) -> str:
    return f"{watch.watch_id}:{short_hash([watch.version, address], length=16)}"


def keep_analyses(state: State, watch: Watch, analysed: Iterable[tuple[Content, Any]]) -> None:
    state.put_many(
        [
            StoredAnalysis(
                key=_key(watch, content.address),
                watch_id=watch.watch_id,
                checksum=content.checksum,
                packed=packed,
            )
            for content, analysis in analysed
            if content.address and len(packed := json.dumps(analysis)) <= _MOST_BYTES
        ]
    )


def drop_analyses(state: State, watch: Watch) -> None:
    state.delete(StoredAnalysis, state.keys(StoredAnalysis, watch.watch_id))


class KeptAnalyses:
    """The analyses of some documents, which are read together when the first one is needed."""

    def __init__(self, state: State, watch: Watch) -> None:
        self._state, self._watch = state, watch
        self.addresses: list[Address] = []

    @cached_property
    def _stored(self) -> dict[Address | None, StoredAnalysis]:
        addresses = {_key(self._watch, address): address for address in self.addresses}
        found = self._state.get_many(StoredAnalysis, list(addresses), on_error=lambda *_: None)
        return {addresses[key]: stored for key, stored in found.items()}

    def attach(self, content: Content) -> Content:
        """The content with its kept analysis, if it has one and its text is as it was."""
        stored = self._stored.get(content.address)
        if stored is None or stored.checksum != content.checksum:
            return content
        return replace(content, analysis=json.loads(stored.packed))
