"""Find what holds up a watch, from the indices, the dispatcher and the workers."""

from attentionrank_indexer.errors import Obstacle
from attentionrank_indexer.operations.status import Holdup, WatchProgress
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.queue.coordination import WHOLE_WATCH, Coordination

NO_WORKER = "No worker is running. Start one: attentionrank worker"
CANCELLED = "The retag was cancelled. Go on with: attentionrank retag {}"
_NO_INDEX = "No index has this name now. Tagging goes on when one has."
_FIT_FAILED = (
    "The topics could not be prepared: the task failed or ran out of time. See the worker's log, "
    "raise ATTENTIONRANK_TASK_TIME_LIMIT for a large taxonomy, and run `watch` again."
)


class Workers:
    """The workers' state in Redis, read once for all watches."""

    def __init__(self, coordination: Coordination) -> None:
        self.fitting = [sent.task.watch for sent in coordination.running() if sent.fits_topics]
        """The name of the watch of each process that is fitting topics."""
        self.processes, self.reports = coordination.processes(), coordination.reports()
        self._holds = coordination.recent_holds()

    def obstacles(self, watch: str) -> dict[str, Obstacle]:
        """A watch's obstacles, by index or by another part of the watch."""
        held = {hold.index: hold.obstacle for hold in reversed(self._holds) if hold.watch == watch}
        report = (self.reports or {}).get(watch)
        return held | (report.obstacles if report else {})

    def lag(self, watch: str) -> float | None:
        report = (self.reports or {}).get(watch)
        return report.lag if report else None


class Blockers:
    def __init__(self, progress: WatchProgress, workers: Workers) -> None:
        watch, holdups = progress.watch, progress.holdups()
        reported = workers.obstacles(watch.name)
        self.notes = [
            f"{index} has no documents waiting. {holdup.cause}"
            for index, holdup in holdups.items()
            if holdup.documents == 0
        ]
        # The workers' word of an index is stale once its settings tell more.
        by_part = {part: obstacle for part, obstacle in reported.items() if part not in holdups}
        for member in progress.members:
            index = member.index.name
            if index in by_part and by_part[index].needs_person:
                holdups[index] = Holdup(by_part[index].cause, progress.waiting_in(index) or None)
            if index in holdups and holdups[index].documents != 0:
                by_part[index] = Obstacle(_with_count(holdups[index]))
        if not progress.members:
            by_part[WHOLE_WATCH] = Obstacle(_NO_INDEX)

        self.stuck = {i: f"{i}: {by_part[i].cause}" for i in holdups if i in by_part}
        """The indices whose documents cannot be tagged until someone acts, with the cause."""
        self.obstacles = [
            Obstacle(f"{part or watch.name}: {obstacle.cause}", obstacle.needs_person)
            for part, obstacle in by_part.items()
        ]
        self.obstacles += map(Obstacle, standstill_causes(watch, workers))
        is_preparing = workers.processes and not watch.has_snapshot
        if is_preparing and any(progress.waiting()[work] for work in ("backfill", "retag")):
            cause = f"The backfill waits for {awaited_work(progress)}."
            self.obstacles.append(Obstacle(cause, needs_person=False))
        if watch.has_failed_fit and not watch.owes_refit:
            self.obstacles.append(Obstacle(_FIT_FAILED))
        if progress.is_retag_cancelled:
            self.obstacles.append(Obstacle(CANCELLED.format(watch.name)))
        if len(workers.fitting) >= len(workers.processes) > 0 and progress.owes("live"):
            cause = (
                f"New writes wait while the workers fit the topics of {', '.join(workers.fitting)}. "
                "A further process would tag them meanwhile: attentionrank worker"
            )
            self.obstacles.append(Obstacle(cause, needs_person=False))

    @property
    def causes(self) -> list[str]:
        return [obstacle.cause for obstacle in self.obstacles]

    @property
    def need_person(self) -> bool:
        return any(obstacle.needs_person for obstacle in self.obstacles)


def standstill_causes(watch: Watch, workers: Workers) -> list[str]:
    """Why nothing at all is done for a watch."""
    paused = f"Paused. Go on with: attentionrank resume {watch.name}"
    return [paused] * watch.paused + [NO_WORKER] * (not workers.processes)


def awaited_work(progress: WatchProgress) -> str | None:
    """The counting or fitting that the documents wait for, to follow "waits for" in a sentence."""
    watch = progress.watch
    if watch.snapshot is None:
        return "the first df snapshot, which is being counted"
    if not watch.has_counts:
        return "df, which is being counted again for the new settings"
    if progress.awaits_snapshot:
        return "the topics, which are being prepared"
    return "a renewal, since a tenth of the index has changed" if progress.awaits_renewal else None


def _with_count(holdup: Holdup) -> str:
    if holdup.documents is None:
        return f"{holdup.cause} How many documents wait in it is not known."
    return f"{holdup.cause} Documents that wait in it: up to {holdup.documents:,}."
