"""A document as a watch sees it: its text, its stamp, and whether its tags are current."""

from dataclasses import dataclass, replace
from functools import cached_property

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import Address, Content, strings_at
from attentionrank_indexer.documents.further import Further, value_in
from attentionrank_indexer.documents.stamp import (
    NO_SNAPSHOT,
    STAMP_FORMAT,
    is_stamp,
    label,
    stamp_field,
)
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

    @property
    def address(self) -> Address:
        return Address.of(self.raw)

    @cached_property
    def content(self) -> Content:
        return replace(self.watch.content(self.source), address=self.address)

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
    def version(self) -> str | None:
        return str(self.stamp.get("version")) if self.stamp else None

    @property
    def mark(self) -> str | None:
        """That of the watch that stamped it."""
        return self._label_value("watch")

    @property
    def fit(self) -> int | None:
        """The number of the fit that gave its topics."""
        number = self._label_value("fit")
        return int(number) if number and number.isdecimal() else None

    @property
    def topic_ids(self) -> list[str]:
        return list(strings_at(self.stamp, "topics"))

    def _label_value(self, name: str) -> str | None:
        prefix, labels = label(name, ""), strings_at(self.stamp, "labels")
        return next((text.removeprefix(prefix) for text in labels if text.startswith(prefix)), None)

    def has_label(self, name: str, value: object) -> bool:
        labels = self.stamp["labels"] if self.stamp else None
        return isinstance(labels, list) and label(name, value) in labels

    def has_foreign_value(self, field: Further) -> bool:
        """The further field holds something, and no stamp says that we wrote it."""
        value = value_in(self.source, self.watch.target, field)
        return value not in (None, []) and not self.has_label("field", field)

    @property
    def is_current(self) -> bool:
        return self.version == self.watch.version and self.is_whole

    @property
    def is_whole(self) -> bool:
        """It was tagged from this text, under whatever settings, and lacks nothing that is ready."""
        stamp, watch = self.stamp, self.watch
        if not stamp or stamp["digest"] != self.digest or any(map(self._lacks, watch.further)):
            return False
        if self.mark in watch.tenants:
            return False
        if self.has_label("awaits", "topics") and watch.has_topics_for(stamp.get("language")):
            return False
        if stamp.get("status") != "tagged":
            return True
        lacks_df = stamp.get("snapshot") == NO_SNAPSHOT != watch.snapshot_in_use
        return bool(self.source.get(watch.target)) and not lacks_df

    def _lacks(self, field: Further) -> bool:
        if self.has_label("field", field):
            return value_in(self.source, self.watch.target, field) is None
        return not self.has_foreign_value(field)
