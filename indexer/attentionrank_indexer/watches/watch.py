"""The watch record: what to tag, how, and what the operator has asked for."""

from typing import Any, NoReturn

from pydantic import BaseModel

from attentionrank_indexer.cluster.client import Json, all_of, any_of, none_of
from attentionrank_indexer.documents.content import Content, short_hash
from attentionrank_indexer.documents.stamp import (
    NO_SNAPSHOT,
    Status,
    has_label,
    is_stamped,
    stamp_field,
)
from attentionrank_indexer.errors import Missing, Refused
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch_settings import WatchSettings

MIN_DOCUMENTS = 100
_RETAGS_KEPT = 20


class Retag(BaseModel):
    """Which stamped documents to tag again. One that names none cancels those before it."""

    old_version: bool = False
    old_snapshot: bool = False
    no_snapshot: bool = False
    statuses: list[Status] = []

    def __or__(self, other: "Retag") -> "Retag":
        return Retag(
            old_version=self.old_version or other.old_version,
            old_snapshot=self.old_snapshot or other.old_snapshot,
            no_snapshot=self.no_snapshot or other.no_snapshot,
            statuses=sorted({*self.statuses, *other.statuses}),
        )


class Drift(BaseModel):
    """How many documents were new, and how many edited in their text, since the watch began."""

    new: int = 0
    edited: int = 0


class Snapshot(BaseModel):
    """A df snapshot. Its table is a record of its own."""

    number: int
    """The Unix time at which its sample was drawn."""
    version: str
    population: int
    drift: Drift
    documents: int = 0


class Recipe(StateRecord):
    """The extractor's settings for one version. They can be large, so tasks do not fetch them."""

    kind = "recipe"
    settings: dict[str, Any]


class Watch(StateRecord, WatchSettings):
    """Its key is the index, alias, pattern or data stream as the user named it."""

    kind = "watch"
    version: str
    paused: bool = False
    backfill: bool = False
    rate: float | None = None
    retagged_version: str | None = None
    retags: dict[int, Retag] = {}
    snapshot: Snapshot | None = None

    @property
    def name(self) -> str:
        return self.key

    @property
    def writes_back(self) -> bool:
        return self.write_back == "on"

    @property
    def format(self) -> int:
        """A release that does not know `write_back` must not open this record, or it would write."""
        return 1 if self.writes_back else 2

    def require_write_back(self) -> None:
        if not self.writes_back:
            raise Refused(
                f"Write-back is off for {self.name}, so no document of it is changed. "
                f"To allow that, run: attentionrank watch {self.name} --write-back on"
            )

    @property
    def mark(self) -> str:
        """Names this watch in its stamps, and stays the same when it is made again."""
        return short_hash(self.key, length=8)

    @property
    def recipe_key(self) -> str:
        return f"{self.watch_id}:{self.version}"

    @property
    def source_fields(self) -> list[str]:
        return [
            *self.fields,
            *filter(None, [self.language_field]),
            self.target,
            stamp_field(self.target),
        ]

    def content(self, source: Json) -> Content:
        return Content.of(source, self.fields, self.language_field)

    @property
    def snapshot_in_use(self) -> int:
        usable = self.snapshot and self.snapshot.documents >= MIN_DOCUMENTS
        return self.snapshot.number if self.snapshot and usable else NO_SNAPSHOT

    @property
    def has_snapshot(self) -> bool:
        return self.snapshot is not None and self.snapshot.version == self.version

    @property
    def last_retag(self) -> int:
        return max(self.retags, default=0)

    def request(self, retag: Retag) -> None:
        self.retags = dict([*self.retags.items(), (self.last_retag + 1, retag)][-_RETAGS_KEPT:])
        if retag.old_version:
            self.retagged_version = self.version

    def stale(self, retag: Retag) -> Json:
        """The query for the documents that a retag covers."""
        target, tagged = (
            self.target,
            any_of(*(has_label(self.target, "status", s) for s in ("tagged", "empty"))),
        )
        reasons = [has_label(target, "status", status) for status in retag.statuses]
        if retag.old_version:
            reasons.append(none_of(has_label(target, "version", self.version)))
        if retag.old_snapshot:
            reasons.append(
                all_of(tagged, none_of(has_label(target, "snapshot", self.snapshot_in_use)))
            )
        if retag.no_snapshot:
            reasons.append(
                all_of(
                    has_label(target, "status", "tagged"),
                    has_label(target, "snapshot", NO_SNAPSHOT),
                )
            )
        return all_of(is_stamped(target), any_of({"match_none": {}}, *reasons))


def all_watches(state: State) -> list[Watch]:
    return list(state.get_many(Watch, state.keys(Watch)).values())


def find_watch(state: State, name: str) -> Watch:
    return state.get(Watch, name) or not_watched(name)


def not_watched(name: str) -> NoReturn:
    raise Missing(
        f"{name} is not watched. Check the name, or run: attentionrank watch {name} --fields …"
    )
