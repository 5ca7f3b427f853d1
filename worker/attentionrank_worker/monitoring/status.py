"""One account of a watch, from the index, the ledgers and the workers."""

import time
from collections import Counter
from collections.abc import Iterable

from pydantic import BaseModel

from attentionrank.text.languages.enabled import how_to_cover
from attentionrank_indexer.operations.status import Coverage, WatchProgress, coverage
from attentionrank_indexer.progress.ledger import Work
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch, all_watches, find_watch
from attentionrank_worker.queue.coordination import Coordination

NO_WORKER = "No worker is running. Start one: attentionrank worker"


class DfStatus(BaseModel):
    snapshot: int
    documents: int
    age_seconds: float
    in_use: bool


class WatchStatus(Coverage):
    index: str
    fields: dict[str, float]
    target: str
    version: str
    paused: bool
    backfill: bool
    rate_limit: float | None
    coverage: float
    set_aside: dict[str, int]
    waiting: dict[Work, int]
    lag_seconds: float | None
    """None while writes wait and no dispatcher is there to time them."""
    rate: float
    seconds_left: float | None
    df: DfStatus | None
    blocking: list[str]
    advice: list[str]


class SystemStatus(BaseModel):
    workers: int
    processes: int
    dispatcher: bool
    watches: list[WatchStatus]


def system_status(
    state: State, coordination: Coordination, name: str | None = None
) -> SystemStatus:
    watches = [find_watch(state, name)] if name else all_watches(state)
    processes = coordination.processes()
    return SystemStatus(
        workers=len({process.rpartition("/")[0] for process in processes}),
        processes=len(processes),
        dispatcher=coordination.report() is not None,
        watches=[_watch_status(state, coordination, watch) for watch in watches],
    )


def language_advice(reasons: Iterable[str]) -> list[str]:
    codes = sorted(
        {reason.removeprefix("language_") for reason in reasons if reason.startswith("language_")}
    )
    return list(map(how_to_cover, codes))


def blocking(watch_progress: WatchProgress, coordination: Coordination) -> list[str]:
    watch, report = watch_progress.watch, coordination.report()
    seen = report.watches[watch.name].obstacles if report and watch.name in report.watches else {}
    held = {
        hold.index or watch.name: hold.reason
        for hold in coordination.holds(lately=True)
        if hold.watch == watch.name
    }
    causes = [
        f"{index}: {cause}" for index, cause in (held | seen | watch_progress.obstacles).items()
    ]
    if watch.paused:
        causes.append(f"Paused. Go on with: attentionrank resume {watch.name}")
    if not coordination.processes():
        causes.append(NO_WORKER)
    elif not watch.has_snapshot and (
        watch_progress.owes("backfill") or watch_progress.owes("retag")
    ):
        causes.append("The backfill waits for the first df snapshot, which is being counted.")
    return causes


def _watch_status(state: State, coordination: Coordination, watch: Watch) -> WatchStatus:
    watch_progress, covered, report = (
        WatchProgress(state, watch),
        coverage(state, watch),
        coordination.report(),
    )
    waiting, rate, snapshot = watch_progress.waiting(), watch_progress.rate, watch.snapshot
    watch_report = report.watches.get(watch.name) if report else None
    return WatchStatus(
        **covered.model_dump(),
        index=watch.name,
        fields=watch.fields,
        target=watch.target,
        version=watch.version,
        paused=watch.paused,
        backfill=watch.backfill,
        rate_limit=watch.rate,
        coverage=covered.stamped / covered.documents if covered.documents else 1,
        set_aside=Counter(failure.reason for failure in watch_progress.set_aside()),
        waiting=waiting,
        lag_seconds=0 if not waiting["live"] else watch_report.lag if watch_report else None,
        rate=rate,
        seconds_left=0
        if not any(waiting.values())
        else sum(waiting.values()) / rate
        if rate
        else None,
        df=snapshot
        and DfStatus(
            snapshot=snapshot.number,
            documents=snapshot.documents,
            age_seconds=max(0, time.time() - snapshot.number),
            in_use=watch.snapshot_in_use == snapshot.number,
        ),
        blocking=blocking(watch_progress, coordination),
        advice=language_advice(covered.reasons.get("skipped", {})),
    )
