"""A document as a watch sees it: its text, its stamp, and whether its tags are current."""

from dataclasses import dataclass
from functools import cached_property

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.stamp import NO_SNAPSHOT, STAMP_FORMAT, is_stamp, stamp_field
from attentionrank_indexer.watches.watch import Watch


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
