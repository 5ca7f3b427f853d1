"""Read the documents of one shard by sequence number, with what a guarded write needs."""

from attentionrank_indexer.cluster.client import Engine, Json
from attentionrank_indexer.errors import Refused

PAGE = 1000
# An index that has no mapping yet does not know even this field.
NEWEST_FIRST = [{"_seq_no": {"order": "desc", "unmapped_type": "long"}}]


def read_newest(
    engine: Engine, index: str, shard: int, query: Json, source: list[str] | bool, size: int = PAGE
) -> list[Json]:
    body = {
        "query": query,
        "size": size,
        "sort": NEWEST_FIRST,
        "_source": source,
        "seq_no_primary_term": True,
        "version": True,
        "track_total_hits": False,
    }
    return list(engine.search(index, body, shard)["hits"]["hits"])


def refuse_external_versions(index: str, hits: list[Json]) -> None:
    """Each internal version took a sequence number, so one shard's cannot add up to more."""
    if hits and sum(hit["_version"] for hit in hits) > max(hit["_seq_no"] for hit in hits) + 1:
        raise Refused(
            f"{index} looks externally versioned. A tag write raises `_version` by one, so your "
            "next write of that number would fail. If your versions have gaps, as timestamps do, "
            "watch it with --allow-external-versions."
        )
