"""The watch record: what to tag, how, and what the operator has asked for."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, NoReturn

from pydantic import BaseModel

from attentionrank_indexer.cluster.client import Json, all_of, any_of, none_of
from attentionrank_indexer.documents.content import Content, short_hash, values_at
from attentionrank_indexer.documents.further import NAME_FIELDS, Further, field_path, top_key
from attentionrank_indexer.documents.stamp import (
    NO_SNAPSHOT,
    Status,
    has_label,
    is_stamped,
    label,
    labels_field,
    stamp_field,
)
from attentionrank_indexer.errors import Missing, Refused
from attentionrank_indexer.watches.snapshot import EVERY_LANGUAGE, FittedTopics, Refit, Snapshot
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.watch_settings import WatchSettings

MIN_DOCUMENTS = 100
_RETAGS_KEPT = 20


class Retag(BaseModel):
    """Which stamped documents to tag again. One that names none cancels those before it."""

    old_version: bool = False
    old_snapshot: bool = False
    no_snapshot: bool = False
    """Those that were tagged before there was df, or before there were topics."""
    old_topics: bool = False
    """Those whose topics an earlier fit gave."""
    topics: list[str] = []
    """Those that have one of these labels, which have left the list."""
    without_topic: bool = False
    """Those to which an earlier fit gave no topic."""
    statuses: list[Status] = []

    def __or__(self, other: "Retag") -> "Retag":
        return Retag(
            old_version=self.old_version or other.old_version,
            old_snapshot=self.old_snapshot or other.old_snapshot,
            no_snapshot=self.no_snapshot or other.no_snapshot,
            old_topics=self.old_topics or other.old_topics,
            topics=sorted({*self.topics, *other.topics}),
            without_topic=self.without_topic or other.without_topic,
            statuses=sorted({*self.statuses, *other.statuses}),
        )


class Recipe(StateRecord):
    """The extractor's settings for one version. They can be large, so tasks do not fetch them."""

    kind = "recipe"
    settings: dict[str, Any]
    topics_version: str | None = None


class Watch(StateRecord, WatchSettings):
    """Its key is the index, alias, pattern or data stream as the user named it."""

    kind = "watch"
    version: str
    sample_version: str | None = None
    """Covers what the df sample's counts depend on. The first release went by `version`."""
    base_version: str | None = None
    """Covers all settings but the lists and the choice of topics, whose edits count as small."""
    earlier: dict[str, str] = {}
    """The versions that only small edits part from this one, and which stamps may go on naming.

    Each has the latest version under which its documents are known to get the tags that they have.
    """
    topics_version: str | None = None
    """Covers what the fitted topics depend on, apart from the sample. None without topics."""
    topics_origin: Literal["found", "given", "learnt"] | None = None
    """Where the list comes from. It is only shown."""
    topics_wait_for: int = 0
    """With fewer documents than this, nothing is fitted."""
    refit: Refit = Refit()
    label_field: str | None = None
    """The owner's field that topics are learnt from."""
    further: list[Further] = []
    """The further fields that it writes."""
    left_out: dict[Further, str] = {}
    """Those that were asked for and cannot be written, each with the cause."""
    retired: list[Further] = []
    """Those that it once wrote. They are emptied as documents are tagged again."""
    tenants: list[str] = []
    """The marks of the other watches that share, or once shared, its field in an index."""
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
        """A release must not open a record of which it would ignore, and drop, a part."""
        has_sample = self.snapshot is not None and self.snapshot.sample is not None
        if "paths" in (*self.further, *self.retired) or self.refit.number or has_sample:
            return 3
        is_plain = not (self.further or self.retired or self.editors_fields or self.tenants)
        return 1 if self.writes_back and is_plain else 2

    def require_write_back(self) -> None:
        if not self.writes_back:
            raise Refused(
                f"Write-back is off for {self.name}, so no document of it is changed. "
                f"To allow that, run: attentionrank watch {self.name} --write-back on"
            )

    @property
    def mark(self) -> str:
        """Names this watch in its stamps, and stays the same when it is made again."""
        return mark_of(self.key)

    @property
    def recipe_key(self) -> str:
        return recipe_key(self, self.version)

    @property
    def of_other_tenants(self) -> Json:
        """The query for the documents that another tenant has tagged."""
        marks = [label("watch", mark) for mark in self.tenants]
        return {"terms": {labels_field(self.target): marks}}

    def add_tenant(self, mark: str) -> None:
        self.tenants = sorted({*self.tenants, mark})

    @property
    def topics_field(self) -> str | None:
        return field_path(self.target, "topics") if "topics" in self.further else None

    @property
    def name_fields(self) -> dict[str, str]:
        """By kind of name."""
        return {kind: field_path(self.target, kind) for kind in self.further if kind in NAME_FIELDS}

    @property
    def further_keys(self) -> list[str]:
        """The keys of `_source` in which it writes, or once wrote, further fields."""
        return sorted({top_key(self.target, field) for field in (*self.further, *self.retired)})

    def leave_out(self, causes: Mapping[Further, str]) -> None:
        self.left_out = {**causes, **self.left_out}
        lost = {*causes, "paths"} if "topics" in causes else causes
        self.further = [field for field in self.further if field not in lost]
        if "topics" in causes:
            self.topics_version = self.topics_origin = None

    @property
    def left_out_notes(self) -> list[str]:
        by_cause: dict[str, list[str]] = {}
        for field, cause in self.left_out.items():
            by_cause.setdefault(cause, []).append(field_path(self.target, field))
        return [
            f"Tagging goes on without {', '.join(names)}: {cause}. "
            "Mend that and run `watch` again, or choose another --target."
            for cause, names in by_cause.items()
        ]

    @property
    def editors_fields(self) -> list[str]:
        return list(filter(None, [self.label_field, self.pin_field, self.exclude_field]))

    @property
    def read_fields(self) -> list[str]:
        """All of the owner's fields that a document's tags depend on."""
        return [*self.fields, *filter(None, [self.language_field]), *self.editors_fields]

    @property
    def source_fields(self) -> list[str]:
        return [*self.read_fields, self.target, stamp_field(self.target), *self.further_keys]

    def content(self, source: Json) -> Content:
        return replace(
            Content.of(source, self.fields, self.language_field),
            labels=values_at(source, self.label_field),
            pinned=values_at(source, self.pin_field),
            excluded=values_at(source, self.exclude_field),
        )

    @property
    def df_version(self) -> str:
        return self.sample_version or self.version

    @property
    def snapshot_in_use(self) -> int:
        usable = self.snapshot and self.snapshot.documents >= MIN_DOCUMENTS
        return self.snapshot.number if self.snapshot and usable else NO_SNAPSHOT

    @property
    def has_counts(self) -> bool:
        return self.snapshot is not None and self.snapshot.version == self.df_version

    @property
    def topics(self) -> FittedTopics | None:
        """Those of the snapshot, if they were fitted for the present settings."""
        fitted = self.snapshot.topics if self.snapshot and self.has_counts else None
        return fitted if fitted and fitted.version == self.topics_version else None

    @property
    def refit_answered(self) -> int:
        return self.snapshot.topics.refit if self.snapshot and self.snapshot.topics else 0

    @property
    def owes_refit(self) -> bool:
        return self.topics_version is not None and self.refit_answered < self.refit.number

    def request_refit(self, new_sample: bool = False, new_list: bool = False) -> None:
        """The documents are then tagged again. It keeps what an unanswered request asked for."""
        waiting = self.refit if self.owes_refit else Refit()
        self.refit = Refit(
            number=self.refit.number + 1,
            new_sample=new_sample or waiting.new_sample,
            new_list=new_list or waiting.new_list,
        )

    @property
    def topic_languages(self) -> list[str]:
        return self.topics.languages if self.topics else []

    def has_topics_for(self, language: str | None) -> bool:
        return not {language, EVERY_LANGUAGE}.isdisjoint(self.topic_languages)

    @property
    def has_snapshot(self) -> bool:
        """With counts and topics for the present settings."""
        return self.has_counts and (self.topics_version is None or self.topics is not None)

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
            reasons += [none_of(has_label(target, "field", field)) for field in self.further]
            reasons.append(self.of_other_tenants)
        if retag.old_snapshot:
            reasons.append(
                all_of(tagged, none_of(has_label(target, "snapshot", self.snapshot_in_use)))
            )
        if self.topics and self.topics_field:
            earlier_fit = all_of(tagged, none_of(has_label(target, "fit", self.topics.number)))
            if retag.old_topics:
                reasons.append(earlier_fit)
            if retag.without_topic:
                reasons.append(
                    all_of(earlier_fit, none_of({"exists": {"field": self.topics_field}}))
                )
            if retag.topics:
                reasons.append(all_of(earlier_fit, {"terms": {self.topics_field: retag.topics}}))
        if retag.no_snapshot and self.snapshot_in_use != NO_SNAPSHOT:
            without_df = has_label(target, "snapshot", NO_SNAPSHOT)
            reasons.append(all_of(has_label(target, "status", "tagged"), without_df))
        if retag.no_snapshot:
            reasons += [
                all_of(
                    has_label(target, "awaits", "topics"),
                    None if code == EVERY_LANGUAGE else has_label(target, "language", code),
                )
                for code in self.topic_languages
            ]
        return all_of(is_stamped(target), any_of({"match_none": {}}, *reasons))


def mark_of(name: str) -> str:
    return short_hash(name, length=8)


def recipe_key(watch: Watch, version: str) -> str:
    return f"{watch.watch_id}:{version}"


def all_watches(state: State) -> list[Watch]:
    return list(state.get_many(Watch, state.keys(Watch)).values())


def find_watch(state: State, name: str) -> Watch:
    watch = state.get(Watch, name)
    if watch is None:
        state.exists()  # It says so if the cause is a state index that is not ours.
    return watch or not_watched(name)


def not_watched(name: str) -> NoReturn:
    raise Missing(
        f"{name} is not watched. Check the name, or run: attentionrank watch {name} --fields …"
    )
