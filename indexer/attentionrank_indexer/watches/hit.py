"""A document as a watch sees it: its text, its stamp, and which of our fields it has."""

from dataclasses import dataclass, replace
from functools import cached_property

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import Address, Content
from attentionrank_indexer.documents.facet_fields import FacetField, Origin
from attentionrank_indexer.documents.stamp import STAMP_FORMAT, Stamp, stamp_field
from attentionrank_indexer.watches.watch import Watch


@dataclass(frozen=True)
class Hit:
    raw: Json
    watch: Watch

    @property
    def seq_no(self) -> int:
        return int(self.raw["_seq_no"])

    @cached_property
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
    def stamp(self) -> Stamp | None:
        return Stamp.parse(self.source.get(stamp_field(self.watch.target)))

    @property
    def has_newer_stamp(self) -> bool:
        return self.stamp is not None and self.stamp.format != STAMP_FORMAT

    @property
    def has_unstamped_data(self) -> bool:
        """Whether it has the owner's own values, or our tags written back without the stamp."""
        fields = (self.watch.target, stamp_field(self.watch.target))
        return not self.stamp and any(self.source.get(name) not in (None, []) for name in fields)

    @property
    def mark(self) -> str | None:
        """The mark of the watch that stamped it."""
        return min(self.stamp.label_values("watch"), default=None) if self.stamp else None

    @property
    def stamped_fields(self) -> set[str]:
        """The names of the optional fields that its stamp says are ours."""
        return self.stamp.label_values("field") if self.stamp else set()

    def values(self, field: FacetField) -> list[str]:
        return field.strings_in(self.source, self.watch.target)

    def has_foreign_value(self, field: FacetField) -> bool:
        """Whether the field holds something, and no stamp says that we wrote it."""
        value = field.value_in(self.source, self.watch.target)
        return value not in (None, []) and field.name not in self.stamped_fields

    @property
    def missing(self) -> set[Origin]:
        """The origins of the fields that the watch writes, and that the document lacks."""
        missing = {field.origin for field in self.watch.optional_fields if self._lacks(field)}
        is_tagged = self.stamp is not None and self.stamp.status == "tagged"
        if is_tagged and not self.source.get(self.watch.target):
            missing.add("text")
        return missing

    def _lacks(self, field: FacetField) -> bool:
        if field.name in self.stamped_fields:
            return field.value_in(self.source, self.watch.target) is None
        return not self.has_foreign_value(field)
