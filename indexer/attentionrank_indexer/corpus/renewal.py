"""When a snapshot is drawn again, and when only its topics are fitted again."""

import time
from collections.abc import Sequence

from attentionrank_indexer.cluster.survey import Member
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.corpus.sample import sketches
from attentionrank_indexer.documents.content import short_hash
from attentionrank_indexer.watches.snapshot import Drift, FittedTopics
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import MIN_DOCUMENTS, Watch

_RENEWAL_SHARE = 0.1
_PROBES = 100
_FORGET_SECONDS = 20 * 3600
"""The age at which a sample of an index that has taken writes is replaced, well within a day."""
_SETTLE_SECONDS = 12 * 3600
"""How long a shrunk index must be quiet before topics go. A nightly reload is back well before."""
_RESTS_PER_FIT = 5
"""The rest after a fit that the owner's labels call for, as a multiple of the fit's time.

Such fits then take at most a sixth of one process.
"""


def scope_of(members: Sequence[Member]) -> str:
    return short_hash(sorted({short_hash(member.index.filter) for member in members}))


def checkpoints_of(members: Sequence[Member]) -> str:
    shards = (shard for member in members for shard in member.shards)
    return short_hash(sorted((s.uuid, s.number, s.history, s.checkpoint) for s in shards))


def must_forget(watch: Watch, members: Sequence[Member]) -> bool:
    """Whether the sample may hold what a document left that was deleted or edited long ago."""
    last = watch.snapshot
    if last is None or time.time() - last.number <= _FORGET_SECONDS:
        return False
    return last.checkpoints != checkpoints_of(members)


def has_settled(watch: Watch) -> bool:
    """Whether an index that shrank has stayed so, and is large enough to say which topics live."""
    since = min(filter(None, (fit.small_since for fit in watch.fits.values())), default=None)
    is_large_enough = watch.snapshot is not None and watch.snapshot.population >= MIN_DOCUMENTS
    return bool(is_large_enough and since and time.time() - since > _SETTLE_SECONDS)


def is_small(last: FittedTopics, sampled_of: int, documents_now: int) -> bool:
    """Whether the index has shrunk since the last fit, or is still filling up after that.

    `sampled_of` is its size when the sample was drawn. A sample of such an index may lack whole
    subjects that are about to come back.
    """
    if last.small_since is None:
        least, most = min(sampled_of, documents_now), max(sampled_of, last.population)
        return least < (1 - _RENEWAL_SHARE) * most
    return min(sampled_of, documents_now) < max(last.population, documents_now)


def is_due(watch: Watch, documents: int, drift: Drift, scope: str | None = None) -> bool:
    """Whether the watch needs a new snapshot, for its settings or for its documents."""
    return not watch.has_snapshot or watch.wants_sample or is_stale(watch, documents, drift, scope)


def is_stale(watch: Watch, documents: int, drift: Drift, scope: str | None) -> bool:
    """Whether a tenth of the documents are new, gone or changed in their text since the sample."""
    last = watch.snapshot
    if last is None or (scope and last.scope and scope != last.scope):
        return True
    if max(documents, last.population) < MIN_DOCUMENTS and not watch.label_field:
        return False
    has_outgrown = last.population < MIN_DOCUMENTS <= documents
    return has_outgrown or changes(watch, documents, drift) >= _enough(watch)


def changes(watch: Watch, documents: int, drift: Drift) -> int:
    """How many documents are new, gone or edited since the last renewal."""
    last = watch.snapshot
    if last is None:
        return documents
    new = max(drift.new - last.drift.new, documents - last.population, 0)
    gone = last.population + new - documents
    return new + gone + abs(drift.edited - last.drift.edited)


def _enough(watch: Watch) -> float:
    return max(1, _RENEWAL_SHARE * watch.snapshot.population) if watch.snapshot else 1


class Probe:
    """A check for edited texts: a write with a fitting stamp may change the text, or only a price.

    The sample's checksums tell which, so they are compared after many such writes.
    """

    def __init__(self) -> None:
        self._probed_at = 0

    def finds_change(self, state: State, watch: Watch, drift: Drift) -> bool:
        last = watch.snapshot
        if not (last and last.sample):
            return False
        since = max(self._probed_at, last.drift.pretagged)
        if abs(drift.pretagged - since) < _enough(watch):
            return False
        self._probed_at = drift.pretagged
        spread = last.sample[:: max(1, len(last.sample) // 10)]
        known = sorted(sketches(state, spread), key=lambda entry: entry.checksum)
        checksums = {entry.address: entry.checksum for entry in known[:_PROBES]}
        hits = Lookup(state, watch).documents(list(checksums))
        same = sum(hit.content.checksum == checksums[hit.address] for hit in hits)
        return same <= (1 - _RENEWAL_SHARE) * len(checksums)


def labels_have_changed(watch: Watch, drift: Drift, labelled: int) -> bool:
    fitted = watch.topics
    if not (fitted and fitted.model and watch.label_field):
        return False
    return drift.relabelled != fitted.relabelled or labelled < fitted.labelled


def has_rested(watch: Watch) -> bool:
    fitted = watch.topics
    return not fitted or time.time() >= fitted.number + _RESTS_PER_FIT * fitted.seconds
