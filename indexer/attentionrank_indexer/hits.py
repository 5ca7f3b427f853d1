"""Documents as we read them: their text, their stamp, and what a guarded write needs."""

from dataclasses import dataclass
from functools import cached_property

from attentionrank_indexer.engine import Engine, Json
from attentionrank_indexer.errors import Refused
from attentionrank_indexer.source import Content
from attentionrank_indexer.stamp import NO_SNAPSHOT, STAMP_FORMAT, is_stamp, stamp_field
from attentionrank_indexer.watch import Watch

PAGE = 1000
# An index that has no mapping yet does not know even this field.
NEWEST_FIRST = [{"_seq_no": {"order": "desc", "unmapped_type": "long"}}]


@dataclass(frozen=True)
class Hit:
    raw: Json
    watch: Watch

    @property
    def seq_no(self) -> int:
        return int(self.raw["_seq_no"])

    @property
    def source(self) -> Json:
        return dict(self.raw.get("_source") or {})

    @cached_property
    def content(self) -> Content:
        return self.watch.content(self.source)

    @cached_property
    def digest(self) -> str:
        return self.content.digest

    @cached_property
    def stamp(self) -> Json | None:
        stamp = self.source.get(stamp_field(self.watch.target))
        return stamp if is_stamp(stamp) else None

    @property
    def not_ours(self) -> str | None:
        """Why we must leave the two fields of this document alone."""
        if self.stamp:
            return None if self.stamp["format"] == STAMP_FORMAT else "newer_stamp_format"
        fields = (self.watch.target, stamp_field(self.watch.target))
        return (
            "field_holds_other_data"
            if any(self.source.get(f) not in (None, []) for f in fields)
            else None
        )

    @property
    def is_current(self) -> bool:
        stamp = self.stamp
        if not stamp or (stamp.get("version"), stamp["digest"]) != (
            self.watch.version,
            self.digest,
        ):
            return False
        if stamp.get("status") != "tagged":
            return True
        lacks_df = stamp.get("snapshot") == NO_SNAPSHOT != self.watch.snapshot_in_use
        return bool(self.source.get(self.watch.target)) and not lacks_df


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
