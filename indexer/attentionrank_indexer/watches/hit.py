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
    def has_newer_stamp(self) -> bool:
        return self.stamp is not None and self.stamp["format"] != STAMP_FORMAT

    @property
    def has_unstamped_data(self) -> bool:
        """The owner's own values, or our tags that the owner wrote back without the stamp."""
        fields = (self.watch.target, stamp_field(self.watch.target))
        return not self.stamp and any(self.source.get(name) not in (None, []) for name in fields)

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
