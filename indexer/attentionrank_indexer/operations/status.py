"""The state of a watch, read from the index and the ledgers themselves."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import get_args

from pydantic import BaseModel, Field

from attentionrank_indexer.cluster.client import Json, all_of, exists, is_whole, none_of
from attentionrank_indexer.cluster.survey import Member, population, searchable
from attentionrank_indexer.corpus.renewal import is_due, scope_of
from attentionrank_indexer.corpus.sample import Sampling
from attentionrank_indexer.documents.facet_fields import facet_field
from attentionrank_indexer.documents.reads import ShardReader
from attentionrank_indexer.documents.rejections import Failure
from attentionrank_indexer.documents.stamp import Status, has_label, is_stamped, label, labels_field
from attentionrank_indexer.progress.ledger import WORK, Ledger, Work
from attentionrank_indexer.progress.seq_ranges import MOST_IN_A_QUERY, coarsened, width, without
from attentionrank_indexer.watches.snapshot import Drift
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch


class Coverage(BaseModel):
    documents: int
    stamped: int
    outdated: int
    """Documents stamped under other settings or another model, and not yet found to be right."""
    shared: int
    """The number of documents that another tenant has tagged."""
    with_topics: int
    without_topics: int
    """The number of documents that the model read under a list of topics, and gave none."""
    with_facet: dict[str, int] = Field({}, exclude=True)
    """The documents that have a value of each facet in the facet list, by the name of its field."""
    statuses: dict[str, int]
    reasons: dict[str, dict[str, int]]
    languages: dict[str, int]


@dataclass(frozen=True)
class Holdup:
    """A member that cannot be tagged as it is."""

    cause: str
    documents: int | None
    """The most documents that may wait in the member, or None if the cluster does not tell."""


class Readings:
    """The shards, ledgers and samplings of some watches, read in a few requests for them all."""

    def __init__(self, state: State, watches: Sequence[Watch]) -> None:
        self.survey = state.survey(*(watch.name for watch in watches))
        keys = [
            shard.ledger_key(watch.watch_id)
            for watch in watches
            for member in self.survey.members(watch.name)
            for shard in member.shards
        ]
        self.ledgers = state.get_many(Ledger, keys)
        self.samplings = state.get_many(Sampling, [watch.watch_id for watch in watches])


class WatchProgress:
    """A watch's progress: each shard's ledger as of now, even if no dispatcher has looked yet."""

    def __init__(self, state: State, watch: Watch, readings: Readings | None = None) -> None:
        self._state, self._engine, self.watch = state, state.engine, watch
        readings = readings or Readings(state, [watch])
        self.members = readings.survey.members(watch.name)
        self._sampling = readings.samplings.get(watch.watch_id)
        self._parts = searchable(watch.name, watch.query, self.members)
        self._unreadable = {m.index.name for m in self.members if m.index.read_obstacle}
        # A cancel forgets nothing, so what it has stopped still counts as owed.
        self._uncancelled = watch.model_copy(update={"cancelled_at": None})
        self.ledgers: list[Ledger] = []
        self.checkpoints: dict[str, int] = {}
        for member in self.members:
            for shard in member.shards:
                stored = readings.ledgers.get(shard.ledger_key(watch.watch_id))
                ledger = stored or Ledger.open(watch, member.index, shard)
                ledger.catch_up(self._uncancelled, member.index, shard)
                self.ledgers.append(ledger)
                self.checkpoints[ledger.key] = shard.checkpoint
        self._counts: dict[tuple[str, Work], int] = {}

    def owes(
        self, work: Work, up_to: dict[str, int] | None = None, but: Collection[str] = ()
    ) -> bool:
        """Whether any of this work is owed, leaving out the indices that `but` names."""
        limits = up_to or self.checkpoints
        return any(
            ledger.owed(work, self._uncancelled, limits.get(ledger.key, -1))
            for ledger in self.ledgers
            if ledger.index not in but
        )

    @property
    def awaits_snapshot(self) -> bool:
        """Whether the counts or the topics for the present settings and requests are not yet there."""
        return not self.watch.has_snapshot or self.watch.owes_refit or self.watch.wants_sample

    @property
    def awaits_renewal(self) -> bool:
        """Whether the index has changed so much that its topics, or its first df, may follow."""
        watch, has_unreadable = self.watch, any(m.read_obstacle for m in self.members)
        if has_unreadable or (watch.snapshot_in_use and not watch.fit_versions):
            return False
        if self._sampling:
            return self._sampling.purpose != "forgetting"
        drifts = (ledger.drift_of(watch, self.checkpoints[ledger.key]) for ledger in self.ledgers)
        return is_due(watch, self.documents, sum(drifts, Drift()), scope_of(self.members))

    @cached_property
    def documents(self) -> int:
        return sum(population(self._engine, self._parts))

    @property
    def is_retag_cancelled(self) -> bool:
        """Whether some of the retag that is owed stays undone until the owner asks for it again."""
        watch = self.watch
        is_held_back = watch.is_retag_stopped or any(
            watch.wanted.without_requests(ledger.reached) != watch.wanted for ledger in self.ledgers
        )
        return watch.cancelled_at is not None and is_held_back and self.waiting()["retag"] > 0

    def cancelled_backfill(self) -> int:
        """How many documents a backfill had yet to look at when it was cancelled."""
        if not self.watch.is_backfill_cancelled:
            return 0
        resumed = self.watch.model_copy(update={"backfill": True})
        return sum(self._waiting(ledger, "backfill", resumed) for ledger in self.ledgers)

    def _outdated(self, of_other_versions: int) -> int:
        """The most documents with another version's stamp that may have other tags than today's.

        After a small edit, a retag leaves the old stamp on a document whose tags stay the same.
        """
        watch = self.watch
        if watch.older_wait or not watch.writes_back:
            return of_other_versions
        behind = (
            ledger
            for ledger in self.ledgers
            if ledger.checked[0] != watch.version
            or ledger.reached.requests.settings != watch.requests.settings
        )
        return min(of_other_versions, sum(self._waiting(ledger, "retag") for ledger in behind))

    @property
    def relabelled(self) -> int:
        """How many writes have changed the owner's labels, which the list then follows."""
        return sum(ledger.drift.relabelled for ledger in self.ledgers)

    def waiting(self) -> dict[Work, int]:
        """Documents that are owed a look. Live writes may not be searchable yet, so those are writes."""
        return {work: sum(self._waiting(ledger, work) for ledger in self.ledgers) for work in WORK}

    def waiting_in(self, index: str) -> int:
        of_index = [ledger for ledger in self.ledgers if ledger.index == index]
        return sum(self._waiting(ledger, work) for ledger in of_index for work in WORK)

    def _waiting(self, ledger: Ledger, work: Work, watch: Watch | None = None) -> int:
        owed = ledger.owed(work, watch or self._uncancelled, self.checkpoints[ledger.key])
        if work == "retag" and ledger.index in self._unreadable:
            # Nothing can be counted, so a number that is owed twice must count once.
            return width(owed) - width(without(owed, ledger.done))
        if work == "live" or not owed or ledger.index in self._unreadable:
            return width(owed)
        if (ledger.key, work) not in self._counts:
            query = ledger.query(work, self.watch, coarsened(owed, MOST_IN_A_QUERY))
            self._counts[ledger.key, work] = self._engine.count(ledger.index, query, ledger.shard)
        return self._counts[ledger.key, work]

    def holdups(self) -> dict[str, Holdup]:
        """The holdups, by index. An index that holds no documents is in nobody's way."""
        holdups = {member.index.name: self._holdup(member) for member in self.members}
        return {index: holdup for index, holdup in holdups.items() if holdup}

    def _holdup(self, member: Member) -> Holdup | None:
        index = member.index
        cause = member.read_obstacle or index.write_obstacle or index.refresh_obstacle
        if cause is None or not (self.watch.writes_back or member.read_obstacle):
            return None
        if not index.is_open and self._was_finished(member):
            return Holdup(cause, 0)
        if len(member.shards) < len(index.terms):
            return Holdup(cause, None)
        waiting = self.waiting_in(index.name)
        if waiting and not (member.read_obstacle or index.refresh_obstacle):
            of_index = (ledger for ledger in self.ledgers if ledger.index == index.name)
            if not any(ledger.needs_writes for ledger in of_index):
                return None  # The workers are still reading it, and may find all of it current.
        return Holdup(cause, waiting)

    def _was_finished(self, closed: Member) -> bool:
        """Whether a closed index owed no work, as far as its ledgers saw before it was closed."""
        ledgers = self._state.get_all(Ledger, prefix=f"{self.watch.watch_id}:{closed.index.uuid}:")
        return bool(ledgers) and not any(
            ledger.owed(work, self._uncancelled, ledger.last_seen)
            for ledger in ledgers
            for work in WORK
        )

    @property
    def rate(self) -> float:
        """Documents written a second, over the last half minute."""
        counts = [item for ledger in self.ledgers for item in ledger.written_lately().items()]
        since = min((second for second, _ in counts), default=0) - 1
        return sum(count for _, count in counts) / max(time.time() - since, 1)

    def count_set_aside(self) -> Counter[str]:
        """Count, by reason, the documents that could not even be stamped, and have not changed."""
        counts: Counter[str] = Counter()
        for ledger, reason, query in self._set_aside_queries():
            counts[reason] += self._engine.count(ledger.index, query, ledger.shard)
        return +counts

    def failures(self, limit: int) -> Iterator[Failure]:
        """The documents that are stamped as failed, and then those that were set aside."""
        field, prefix = labels_field(self.watch.target), label("reason_failed", "")
        for part in self._parts:
            query = all_of(part.query, has_label(self.watch.target, "status", "failed"))
            # The reasons come from the labels, so that the engine loads no whole source.
            body = {"query": query, "size": limit, "_source": False, "docvalue_fields": [field]}
            for hit in self._engine.search(part.indices, body, partial=True)["hits"]["hits"]:
                reason = next((t for t in hit["fields"][field] if t.startswith(prefix)), "")
                yield Failure(hit["_index"], hit["_id"], reason.removeprefix(prefix))
        for ledger, reason, query in self._set_aside_queries():
            reader = ShardReader(self._engine, ledger.index, ledger.shard)
            # A page looks one hit further, and the engine gives 10,000 at most.
            for hit in reader.page(query, min(limit, 9999)).hits:
                yield Failure(hit["_index"], hit["_id"], reason)

    def _set_aside_queries(self) -> Iterator[tuple[Ledger, str, Json]]:
        for ledger in self.ledgers:
            if ledger.index not in self._unreadable:
                for reason, ranges in ledger.unstamped.items():
                    for start in range(0, len(ranges), MOST_IN_A_QUERY):
                        some = ranges[start : start + MOST_IN_A_QUERY]
                        yield ledger, reason, ledger.query("live", self.watch, some)

    def coverage(self) -> Coverage:
        """Count the stamps in the members that can be read."""
        watch, unwanted = self.watch, label("(snapshot|watch|fit|inputs)", ".*")
        terms = {"field": labels_field(watch.target), "size": 1000, "exclude": unwanted}
        filters = {name: {"filter": query} for name, query in _counted_apart(watch).items()}
        body = {"size": 0, "track_total_hits": True, "aggs": {"labels": {"terms": terms}} | filters}
        # An index in which our fields are mapped wrongly is refused, and must not hide the others.
        replies = [
            self._engine.search(part.indices, body | {"query": part.query}, partial=True)
            for part in self._parts
        ]
        documents = sum(reply["hits"]["total"]["value"] for reply in replies)
        if all(map(is_whole, replies)):
            self.documents = documents  # It spares a request.
        counted, labels = Counter[str](), Counter[str]()
        for found in filter(None, (reply.get("aggregations") for reply in replies)):
            counted.update({name: found[name]["doc_count"] for name in filters})
            labels.update({b["key"]: b["doc_count"] for b in found["labels"]["buckets"]})

        def counts(name: str) -> dict[str, int]:
            prefix = label(name, "")
            return {t.removeprefix(prefix): n for t, n in labels.items() if t.startswith(prefix)}

        statuses = dict.fromkeys(get_args(Status), 0) | counts("status")
        return Coverage(
            documents=documents,
            stamped=sum(statuses.values()),
            outdated=self._outdated(counted["other_version"]),
            shared=counted["shared"],
            without_topics=counted["without_topics"],
            with_topics=counted["with_topics"],
            with_facet={name: counted[name] for name in watch.facet_list},
            statuses=statuses,
            reasons={status: n for status in statuses if (n := counts(f"reason_{status}"))},
            languages=counts("language"),
        )


def _counted_apart(watch: Watch) -> dict[str, Json]:
    target, field = watch.target, watch.topics_field
    ours = all_of(is_stamped(target), none_of(watch.of_other_tenants))
    has_topics: Json = exists(field) if field else {"match_none": {}}
    return {
        "other_version": all_of(ours, none_of(has_label(target, "version", watch.version))),
        "shared": watch.of_other_tenants,
        "with_topics": has_topics,
        **{name: exists(facet_field(name).path(target)) for name in watch.facet_list},
        "without_topics": all_of(
            ours,
            has_label(target, "status", "tagged"),
            has_label(target, "field", "topics"),
            none_of(has_topics, has_label(target, "awaits", "topics")),
        ),
    }


def share_retagged(state: State, watch: Watch) -> float:
    """How far the retag to the watch's target has come, from 0 to 1.

    It reads only the state index, so unlike `WatchProgress` it needs no more than a reader's role.
    """
    left = whole = 0
    for ledger in state.get_all(Ledger, watch.watch_id):
        size = max(ledger.aim_up_to + 1, 1)
        whole += size
        left += width(ledger.redo) if ledger.aim == watch.wanted else size
    return 1 - left / whole if whole and watch.writes_back else 1


def failures(state: State, watch: Watch, limit: int) -> list[Failure]:
    return list(islice(WatchProgress(state, watch).failures(limit), limit))
