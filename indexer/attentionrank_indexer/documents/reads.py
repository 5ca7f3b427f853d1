"""Read the documents of one shard by sequence number, with what a guarded write needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from attentionrank_indexer.cluster.client import Engine, Json, all_of
from attentionrank_indexer.cluster.sizes import read_in_pages
from attentionrank_indexer.errors import WITHOUT_WRITE_BACK, Refused

PAGE = 1000
_LARGEST_RESULT = 10_000


@dataclass(frozen=True)
class Page:
    """A page of hits without sources. It holds all documents of each sequence number in it."""

    hits: list[Json]
    is_last: bool


@dataclass(frozen=True)
class ShardReader:
    engine: Engine
    index: str
    shard: int
    oldest_first: bool = False

    def page(self, query: Json, size: int = PAGE) -> Page:
        """The first `size` hits, or about as many: after a shrink, documents share numbers."""
        hits = self._search(query, size + 1, source=False)
        if len(hits) <= size:
            return Page(hits, is_last=True)
        cut_number = hits[-1]["_seq_no"]
        whole = [hit for hit in hits if hit["_seq_no"] != cut_number]
        if not whole:
            one_number = {"range": {"_seq_no": {"gte": cut_number, "lte": cut_number}}}
            whole = self._search(all_of(query, one_number), _LARGEST_RESULT, source=False)
        # They may all have been edited since the first search; one still marks the place.
        return Page(whole or hits[:1], is_last=False)

    def with_sources(
        self, hits: list[Json], fields: list[str], usual_bytes: int = 0
    ) -> Iterator[list[Json]]:
        """Read these fields of the hits, a few at a time, leaving out any hit that has changed."""

        def read(wanted: Sequence[Json]) -> list[Json]:
            listed = {(hit["_id"], hit["_seq_no"]) for hit in wanted}
            # Other documents can have these ids, under other routing values.
            query = all_of({"ids": {"values": [hit["_id"] for hit in wanted]}})
            found = self._search(query, PAGE, fields)
            return [hit for hit in found if (hit["_id"], hit["_seq_no"]) in listed]

        return read_in_pages(hits, read, usual_bytes)

    def _search(self, query: Json, size: int, source: list[str] | bool) -> list[Json]:
        # An index that has no mapping yet does not know even this field.
        order = {"order": "asc" if self.oldest_first else "desc", "unmapped_type": "long"}
        body = {
            "query": query,
            "size": size,
            "sort": [{"_seq_no": order}],
            "_source": source,
            "seq_no_primary_term": True,
            "version": True,
            "track_total_hits": False,
        }
        return list(self.engine.search(self.index, body, self.shard)["hits"]["hits"])


def address(hit: Json) -> Json:
    """The id and the routing that name a document within the hit's own index."""
    return {"_id": hit["_id"]} | ({"routing": hit["_routing"]} if "_routing" in hit else {})


def refuse_external_versions(index: str, hits: list[Json], is_resized: bool) -> None:
    """Raise if the versions look external: internal ones cannot outnumber the sequence numbers.

    A shrink joins the numbers of several shards, and then this holds only for each document alone.
    """
    numbers = {hit["_seq_no"] for hit in hits}
    is_joined = is_resized or len(numbers) < len(hits)
    one_too_high = any(hit["_version"] > hit["_seq_no"] + 1 for hit in hits)
    sum_too_high = sum(hit["_version"] for hit in hits) > max(numbers, default=0) + 1
    if one_too_high or (sum_too_high and not is_joined):
        raise Refused(
            f"{index} looks externally versioned. A tag write raises `_version` by one, so your "
            "next write of that number would fail. If your versions have gaps, as timestamps do, "
            f"watch it with --allow-external-versions. Otherwise: {WITHOUT_WRITE_BACK}"
        )
