"""The watch record: what to tag, how, and what the operator has asked for."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NoReturn

from pydantic import BaseModel, Field

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.documents.content import Content, short_hash, values_at
from attentionrank_indexer.documents.facet_fields import (
    KEYPHRASES,
    NAME_FIELDS,
    PATHS,
    TOPICS,
    FacetField,
    facet_field,
)
from attentionrank_indexer.documents.stamp import NO_SNAPSHOT, label, labels_field, stamp_field
from attentionrank_indexer.errors import Missing, Refused
from attentionrank_indexer.watches.snapshot import (
    EVERY_LANGUAGE,
    FittedTopics,
    ListOrigin,
    Refit,
    Snapshot,
)
from attentionrank_indexer.watches.store import State, StateRecord
from attentionrank_indexer.watches.target import Requests, Target
from attentionrank_indexer.watches.watch_settings import WatchSettings

MIN_DOCUMENTS = 100


class Recipe(StateRecord):
    """The extractor's settings for one version. They can be large, so tasks do not fetch them."""

    kind = "recipe"
    settings: dict[str, Any]


class ListedFacet(BaseModel):
    """A watch record's entry for a facet in the owner's facet list. The recipe has its values."""

    label: str
    count: int
    """How many values it has."""
    fit_version: str | None
    """A hash that changes when the list needs a new fit. None if all values go by words."""
    scoring_version: str
    """A hash of the whole list, and of the settings that decide which values a document gets."""


class DerivedSettings(WatchSettings):
    """A watch's own settings, and what follows for it from the tag settings in its recipe."""

    version: str
    """A hash of all settings."""
    reader_version: str | None = None
    """A hash of the encoders, and of how texts are read."""
    sample_version: str = ""
    """A hash of what the df sample's counts depend on."""
    base_version: str | None = None
    """A hash of what keyphrases and names depend on, apart from the owner's lists and df."""
    topics_version: str | None = None
    """A hash that changes when the settings call for a new fit. None without topics."""
    scoring_version: str | None = None
    """A hash of the other settings that decide which topics a document gets."""
    topics_origin: ListOrigin | None = None
    topics_wait_for: int = 0
    """The fewest documents for which a list of topics is made."""
    list_depth: int = 0
    """How many levels the list of topics can have."""
    levels: int = 0
    """How many of those levels its paths have. Fewer where an index has no room for all."""
    facet_list: dict[str, ListedFacet] = {}
    """The facets of the owner's facet list, by the name of their field."""
    label_field: str | None = None
    """The owner's field that topics are learnt from."""
    facet_fields: list[str] = Field(default=[], alias="further")
    """The names of the fields that it writes beside the keyphrases."""
    left_out: dict[str, str] = {}
    """The fields that were asked for and cannot be written, each with the cause."""


class Watch(StateRecord, DerivedSettings):
    """The order to tag an index. Its key is the index, alias, pattern or data stream, as named."""

    kind = "watch"
    retired: list[str] = []
    """The facet fields that it once wrote. They are emptied as documents are tagged again."""
    tenants: list[str] = []
    """The marks of the other watches that share, or once shared, its field in an index."""
    paused: bool = False
    backfill: bool = False
    rate: float | None = None
    older_wait: bool = True
    """Whether the settings have changed since the owner last asked for a retag or a backfill."""
    edited_from: list[str] = []
    """The versions that the editor has replaced while older documents waited."""
    requests: Requests = Requests()
    cancelled_at: float | None = None
    """When the owner cancelled the backfill or retag, unless they have asked for one since."""
    is_backfill_cancelled: bool = False
    renewed_at: int = 0
    """The number of the last snapshot that the topics were fitted or confirmed on."""
    refit: Refit = Refit()
    snapshot: Snapshot | None = None
    fitted: FittedTopics | None = None
    """The last fit, under whatever settings. Its list outlasts them."""
    fitted_facets: dict[str, FittedTopics] = {}
    """The last fit of each facet that goes by meaning, by the name of its field."""

    @property
    def name(self) -> str:
        return self.key

    @property
    def writes_back(self) -> bool:
        return self.write_back == "on"

    def require_write_back(self) -> None:
        if not self.writes_back:
            raise Refused(
                f"Write-back is off for {self.name}, so no document of it is changed. "
                f"To allow that, run: attentionrank watch {self.name} --write-back on"
            )

    @property
    def mark(self) -> str:
        """The watch's name in its stamps, which stays the same if the watch is made again."""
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
    def optional_fields(self) -> list[FacetField]:
        """The fields that the watch writes beside the keyphrases."""
        return list(map(facet_field, self.facet_fields))

    @property
    def topics_field(self) -> str | None:
        return TOPICS.path(self.target) if TOPICS.name in self.facet_fields else None

    @property
    def name_fields(self) -> dict[str, str]:
        """The path of each field of names, by kind of name."""
        return {f.name: f.path(self.target) for f in self.optional_fields if f in NAME_FIELDS}

    @property
    def facet_keys(self) -> list[str]:
        """The keys of `_source` in which it writes, or once wrote, optional fields."""
        names = (*self.facet_fields, *self.retired)
        return sorted({facet_field(name).key(self.target) for name in names})

    def leave_out(self, causes: Mapping[str, str]) -> None:
        self.left_out = {**causes, **self.left_out}
        lost = {*causes, PATHS.name} if TOPICS.name in causes else causes
        self.facet_fields = [name for name in self.facet_fields if name not in lost]
        self.facet_list = {name: f for name, f in self.facet_list.items() if name not in lost}
        if TOPICS.name in causes:
            self.topics_version = self.topics_origin = None

    @property
    def left_out_notes(self) -> list[str]:
        by_cause: dict[str, list[str]] = {}
        for name, cause in self.left_out.items():
            by_cause.setdefault(cause, []).append(facet_field(name).path(self.target))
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
        """The owner's fields that a document's tags depend on."""
        return [*self.fields, *filter(None, [self.language_field]), *self.editors_fields]

    @property
    def source_fields(self) -> list[str]:
        return [*self.read_fields, self.target, stamp_field(self.target), *self.facet_keys]

    def content(self, source: Json) -> Content:
        return replace(
            Content.of(source, self.fields, self.language_field),
            labels=values_at(source, self.label_field),
            pinned=values_at(source, self.pin_field),
            excluded=values_at(source, self.exclude_field),
        )

    @property
    def snapshot_in_use(self) -> int:
        usable = self.snapshot and self.snapshot.documents >= MIN_DOCUMENTS
        return self.snapshot.number if self.snapshot and usable else NO_SNAPSHOT

    def has_replaced(self, snapshot: Snapshot) -> bool:
        """Whether the watch's snapshot is newer than this one."""
        return self.snapshot is not None and self.snapshot.number > snapshot.number

    @property
    def has_counts(self) -> bool:
        return self.snapshot is not None and self.snapshot.version == self.sample_version

    @property
    def sampled_snapshot(self) -> Snapshot | None:
        """The snapshot, if it has a stored sample that was read with the present settings."""
        return self.snapshot if self.has_counts and self.snapshot and self.snapshot.sample else None

    @property
    def fit_versions(self) -> dict[str, str]:
        """The lists that need a fit, by the name of their field. Each is fitted on its own."""
        of_facets = {name: facet.fit_version for name, facet in self.facet_list.items()}
        versions = {TOPICS.name: self.topics_version, **of_facets}
        return {name: version for name, version in versions.items() if version}

    def accepts(self, fitted: FittedTopics | None, field: str) -> bool:
        """Whether a fit of that field's list was made for the present settings."""
        wanted = self.fit_versions.get(field), self.reader_version
        return fitted is not None and (fitted.version, fitted.reader) == wanted

    def origin_of(self, field: str) -> ListOrigin | None:
        return self.topics_origin if field == TOPICS.name else "given"

    def last_fit(self, field: str) -> FittedTopics | None:
        return self.fitted if field == TOPICS.name else self.fitted_facets.get(field)

    @property
    def fits(self) -> dict[str, FittedTopics]:
        """The last fits that were made for the present settings, by the name of their field."""
        last = {field: self.last_fit(field) for field in self.fit_versions}
        return {field: fit for field, fit in last.items() if fit and self.accepts(fit, field)}

    @property
    def topics(self) -> FittedTopics | None:
        """The last fit of the topics, if it was made for the present settings."""
        return self.fits.get(TOPICS.name)

    @property
    def own_list(self) -> FittedTopics | None:
        """The last fit, if it has a list that the present settings go on from."""
        fitted = self.fitted
        return fitted if fitted and fitted.count and fitted.origin == self.topics_origin else None

    @property
    def owes_refit(self) -> bool:
        last = map(self.last_fit, self.fit_versions)
        return any((fit.refit if fit else 0) < self.refit.number for fit in last)

    @property
    def wants_sample(self) -> bool:
        return any(fit.wants_sample for fit in self.fits.values())

    @property
    def has_failed_fit(self) -> bool:
        return any(fit.has_failed for fit in self.fits.values())

    def request_refit(self, new_sample: bool = False, new_list: bool = False) -> None:
        """Ask for a fit. What an unanswered request asked for is kept."""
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
        """Whether it has counts and all fits for the present settings."""
        return self.has_counts and self.has_fits

    @property
    def has_fits(self) -> bool:
        return self.fits.keys() == self.fit_versions.keys()

    @property
    def wanted(self) -> Target:
        """The target that its documents should reach."""
        inputs = {"text": self.base_version, "topics": None}
        if self.topics and self.scoring_version:
            scoring = [self.topics_version, self.scoring_version, self.levels, self.topics.model]
            inputs["topics"] = short_hash(scoring, length=8)
        fingerprints = {f.name: inputs[f.origin] for f in (KEYPHRASES, *self.optional_fields)}
        fingerprints |= {name: self._fingerprint_of_listed(name) for name in self.facet_list}
        return Target(
            version=self.version,
            fingerprints={name: value for name, value in fingerprints.items() if value},
            has_df=self.snapshot_in_use != NO_SNAPSHOT,
            needs_vector=bool(self.fit_versions),
            older_wait=self.older_wait,
            edited_from=self.edited_from if self.has_fits else [],
            tenants=self.tenants,
            requests=self.requests,
        )

    def _fingerprint_of_listed(self, field: str) -> str | None:
        facet, fit = self.facet_list[field], self.fits.get(field)
        if facet.fit_version and not fit:
            return None
        return short_hash([field, facet.scoring_version, fit and fit.model], length=8)

    @property
    def is_retag_stopped(self) -> bool:
        """Whether a cancel stops all retagging, as it does until a renewal brings new work."""
        return self.cancelled_at is not None and self.renewed_at <= self.cancelled_at

    def request_retag(
        self,
        settings: bool = False,
        failed: bool = False,
        skipped: bool = False,
        old_df: bool = False,
    ) -> None:
        """Raise these counters of the target, and go on with whatever was cancelled."""
        before, following = self.requests, self.requests.last + 1
        self.requests = Requests(
            settings=following if settings else before.settings,
            failed=following if failed else before.failed,
            skipped=following if skipped else before.skipped,
            old_df=max(before.old_df, self.snapshot_in_use) if old_df else before.old_df,
        )
        self.older_wait, self.cancelled_at = self.older_wait and not settings, None
        self.edited_from = self.edited_from if self.older_wait else []


def mark_of(name: str) -> str:
    return short_hash(name, length=8)


def recipe_key(watch: Watch, version: str) -> str:
    return f"{watch.watch_id}:{version}"


def all_watches(state: State) -> list[Watch]:
    return state.get_all(Watch)


def find_watch(state: State, name: str) -> Watch:
    watch = state.get(Watch, name)
    if watch is None:
        state.exists()  # It says so if the cause is a state index that is not ours.
    return watch or not_watched(name)


def not_watched(name: str) -> NoReturn:
    raise Missing(
        f"{name} is not watched. Check the name, or run: attentionrank watch {name} --fields …"
    )
