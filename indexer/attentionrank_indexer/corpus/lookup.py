"""Find documents by their address, among those that a watch covers."""

from collections.abc import Iterator, Sequence

from attentionrank_indexer.cluster.client import Json, all_of
from attentionrank_indexer.cluster.sizes import read_in_pages
from attentionrank_indexer.cluster.survey import Searchable, population, searchable
from attentionrank_indexer.documents.content import Address
from attentionrank_indexer.errors import Unavailable
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

_IDS_AT_ONCE = 100
_LARGEST_RESULT = 1000


class Lookup:
    """A finder of the documents that a watch covers.

    It searches, since a read by id would ignore the filter that parts one tenant from another.
    """

    def __init__(self, state: State, watch: Watch) -> None:
        self._engine, self._watch = state.engine, watch
        self.parts = [Searchable(watch.name, all_of(watch.query))]
        """The parts of the watch that can be searched now."""
        try:
            self.counts = population(state.engine, self.parts)
        except Unavailable:
            # Only now, since a look at the members needs more than a reader's role.
            self.parts = searchable(watch.name, watch.query, state.members(watch.name))
            self.counts = population(state.engine, self.parts)

    def addresses(self, ids: Sequence[str]) -> dict[str, list[Address]]:
        """The addresses of each id. An id may be in several indices, or under several routings."""
        found: dict[str, list[Address]] = {}
        for start in range(0, len(ids), _IDS_AT_ONCE):
            query = {"ids": {"values": list(ids[start : start + _IDS_AT_ONCE])}}
            for hit in self._search(query, source=False):
                found.setdefault(hit["_id"], []).append(Address.of(hit))
        return found

    def documents(self, addresses: Sequence[Address]) -> Iterator[Hit]:
        """Read the documents at these addresses lazily, leaving out those that have gone."""
        for page in read_in_pages(addresses, self._read):
            yield from (Hit(hit, self._watch) for hit in page)

    def _read(self, addresses: Sequence[Address]) -> list[Json]:
        ids, indices = sorted({a.id for a in addresses}), sorted({a.index for a in addresses})
        query = all_of({"ids": {"values": ids}}, {"terms": {"_index": indices}})
        found = {Address.of(hit): hit for hit in self._search(query, self._watch.source_fields)}
        return [found[address] for address in addresses if address in found]

    def _search(self, query: Json, source: list[str] | bool) -> Iterator[Json]:
        for part in self.parts:
            body = {"query": all_of(part.query, query), "size": _LARGEST_RESULT, "_source": source}
            yield from self._engine.search(part.indices, body)["hits"]["hits"]
