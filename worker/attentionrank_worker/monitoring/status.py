"""One account of a watch, from the index, the ledgers and the workers."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Literal

from pydantic import BaseModel, computed_field

from attentionrank.errors import SettingsError
from attentionrank.reasons import has_cure
from attentionrank_indexer.cluster.privileges import HIDDEN_DOCUMENTS
from attentionrank_indexer.documents.facet_fields import LISTED, facet_field
from attentionrank_indexer.ingest.installation import untagged_advice
from attentionrank_indexer.operations.status import Coverage, Readings, WatchProgress
from attentionrank_indexer.progress.ledger import Work
from attentionrank_indexer.watches.access import hides_documents
from attentionrank_indexer.watches.preflight import unmapped_level_notes
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch, all_watches, find_watch
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.monitoring.blockers import Blockers, Workers, awaited_work
from attentionrank_worker.monitoring.language_health import language_advice, language_cure
from attentionrank_worker.monitoring.topic_health import (
    facet_advice,
    share_without_topic,
    topic_advice,
    topics_have_slipped,
)
from attentionrank_worker.presentation.units import counted
from attentionrank_worker.queue.coordination import Coordination
from attentionrank_worker.tagging.recipes import stored_settings

_WATCHES_AT_ONCE = 8


class DfStatus(BaseModel):
    snapshot: int
    documents: int
    age_seconds: float
    in_use: bool
    is_outdated: bool
    """Whether the df was counted for other settings. It serves until the next one is counted."""
    is_being_renewed: bool


class TopicsStatus(BaseModel):
    field: str
    origin: str
    """Where the topics come from: found, given or learnt."""
    count: int | None
    """The number of topics, or None while they are being prepared."""


class FacetStatus(BaseModel):
    field: str
    count: int
    """How many values it has."""
    match: Literal["meaning", "words"]
    """How the values are matched. With "words", none of them goes by meaning."""
    is_ready: bool
    documents: int
    """How many documents have a value of the facet."""


class WatchStatus(Coverage):
    index: str
    fields: dict[str, float]
    target: str
    version: str
    paused: bool
    write_back: bool
    backfill: bool
    rate_limit: float | None
    coverage: float
    set_aside: dict[str, int]
    waiting: dict[Work, int]
    lag_seconds: float | None
    """The lag, or None while writes wait and no dispatcher is there to time them."""
    rate: float
    seconds_left: float | None
    df: DfStatus | None
    topics: TopicsStatus | None
    share_without_topic: float | None
    topics_have_slipped: bool
    """Whether `share_without_topic` is well above what it was in a sample."""
    facets: dict[str, FacetStatus]
    """The status of each facet in the facet list, by NAME."""
    name_fields: dict[str, str]
    waits_for: list[str]
    """The work that is owed before every document has the tags and topics that a fresh copy would get."""
    blocking: list[str]
    needs_person: bool
    """Whether something in `blocking` will not pass by itself."""
    advice: list[str]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def health(self) -> str:
        curable = any(map(has_cure, self.reasons.get("skipped", {})))
        has_failures = self.statuses["failed"] or self.set_aside
        if self.needs_person or has_failures or curable or self.topics_have_slipped:
            return "needs attention"
        return "behind" if self.waits_for else "healthy"

    @property
    def notes(self) -> list[str]:
        """The advice that `reasons` does not give already."""
        given = language_advice(self.reasons.get("skipped", {}))
        return [advice for advice in self.advice if advice not in given]


class SystemStatus(BaseModel):
    workers: int
    processes: int
    dispatcher: bool
    watches: list[WatchStatus]


def system_status(
    state: State, coordination: Coordination, name: str | None = None
) -> SystemStatus:
    state.exists()  # Names a state index that is not mapped as ours.
    watches = [find_watch(state, name)] if name else all_watches(state)
    workers, readings = Workers(coordination), Readings(state, watches)
    with ThreadPoolExecutor(_WATCHES_AT_ONCE) as pool:
        statuses = list(pool.map(partial(_watch_status, state, readings, workers), watches))
    return SystemStatus(
        workers=len({process.rpartition("/")[0] for process in workers.processes}),
        processes=len(workers.processes),
        dispatcher=workers.reports is not None,
        watches=statuses,
    )


def _watch_status(state: State, readings: Readings, workers: Workers, watch: Watch) -> WatchStatus:
    progress = WatchProgress(state, watch, readings)
    covered, blockers = progress.coverage(), Blockers(progress, workers)
    members, waiting, rate = progress.members, progress.waiting(), progress.rate
    left, is_moving = sum(waiting.values()), rate and workers.processes and not watch.paused
    seconds_left = left / rate if is_moving else None
    skipped = covered.reasons.get("skipped", {})
    return WatchStatus(
        **covered.model_dump(),
        index=watch.name,
        fields=watch.fields,
        target=watch.target,
        version=watch.version,
        paused=watch.paused,
        write_back=watch.writes_back,
        backfill=watch.backfill,
        rate_limit=watch.rate,
        coverage=covered.stamped / covered.documents if covered.documents else 1,
        set_aside=progress.count_set_aside(),
        waiting=waiting,
        lag_seconds=workers.lag(watch.name) if waiting["live"] else 0,
        rate=rate,
        seconds_left=seconds_left if left else 0,
        df=_df_status(progress),
        topics=_topics_status(watch),
        share_without_topic=share_without_topic(covered),
        topics_have_slipped=topics_have_slipped(watch, covered),
        facets=_facets_status(watch, covered),
        name_fields=watch.name_fields,
        waits_for=_waits_for(progress, covered.outdated),
        blocking=blockers.causes,
        needs_person=blockers.need_person,
        advice=language_advice(skipped)
        + language_cure(state, watch, skipped)
        + watch.left_out_notes
        + unmapped_level_notes(state.engine, watch, members)
        + _name_advice(state, watch)
        + topic_advice(state, watch, covered, is_retagging=bool(waiting["retag"]))
        + [line for name in watch.facet_list for line in facet_advice(watch, name)]
        + untagged_advice(state, watch, members, covered.documents - covered.stamped)
        + blockers.notes
        + [HIDDEN_DOCUMENTS] * hides_documents(state.engine, watch.name),
    )


def _waits_for(progress: WatchProgress, outdated: int) -> list[str]:
    watch, waiting = progress.watch, progress.waiting()
    owed = [awaited_work(progress)]
    owed += [
        f"the {work} of {counted(waiting[work], 'document')}"
        for work in ("backfill", "retag")
        if waiting[work]
    ]
    if cancelled := progress.cancelled_backfill():
        owed.append(
            f"the cancelled backfill of {counted(cancelled, 'document')}. "
            f"Go on with: attentionrank backfill {watch.name}"
        )
    if outdated and watch.older_wait and watch.writes_back:
        owed.append(
            f"a retag of {counted(outdated, 'document')} with the tags of earlier settings. "
            f"Start it with: attentionrank retag {watch.name}"
        )
    return list(filter(None, owed))


def _name_advice(state: State, watch: Watch) -> list[str]:
    """Advise if the profile leaves the name fields empty. No language can: each has a name head."""
    with suppress(WorkerError, SettingsError):  # A worker reports settings that it cannot use.
        if watch.name_fields and stored_settings(state, watch).load_profile().as_published:
            return [
                "English documents get no names, because the paper's method finds none. "
                "Use --profile fast, or --names off."
            ]
    return []


def _df_status(progress: WatchProgress) -> DfStatus | None:
    watch, snapshot = progress.watch, progress.watch.snapshot
    if snapshot is None:
        return None
    return DfStatus(
        snapshot=snapshot.number,
        documents=snapshot.documents,
        age_seconds=max(0, time.time() - snapshot.number),
        in_use=watch.snapshot_in_use == snapshot.number,
        is_outdated=not watch.has_counts,
        is_being_renewed=progress.awaits_renewal,
    )


def _facets_status(watch: Watch, covered: Coverage) -> dict[str, FacetStatus]:
    return {
        name.removeprefix(LISTED): FacetStatus(
            field=facet_field(name).path(watch.target),
            count=facet.count,
            match="meaning" if facet.fit_version else "words",
            is_ready=not facet.fit_version or name in watch.fits,
            documents=covered.with_facet[name],
        )
        for name, facet in watch.facet_list.items()
    }


def _topics_status(watch: Watch) -> TopicsStatus | None:
    if not (watch.topics_field and watch.topics_origin):
        return None
    count = watch.topics.count if watch.topics else None
    return TopicsStatus(field=watch.topics_field, origin=watch.topics_origin, count=count)
