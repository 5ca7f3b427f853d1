"""A dispatcher and a worker that a test moves one step at a time, with a stand-in for the model."""

from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_indexer.operations.lifecycle import save_watch, start_backfill
from attentionrank_indexer.operations.status import WatchProgress
from attentionrank_indexer.progress.batch import run_batch
from attentionrank_indexer.progress.follower import Follower
from attentionrank_indexer.progress.ledger import WORK
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.target import Observed, plan
from attentionrank_indexer.watches.watch import Watch, find_watch


def watch(state, name, backfill=False, **settings):
    """Start a watch without loading a model. Returns the warnings."""
    stored = state.get(Watch, name)
    first = Watch(key=name, watch_id=name[-12:].replace("*", "_"), version="v", fields={"text": 1})
    warnings = save_watch(state, (stored or first).model_copy(update=settings), {}, stored)
    if backfill:
        start_backfill(state, name, None)
    return warnings


def is_current(watch, source):
    """Whether a worker would leave a document with this source alone."""
    hit = Hit({"_index": "", "_id": "", "_source": source}, watch)
    return (
        plan(hit.stamp, Observed(hit.digest, hit.missing), watch.wanted.for_new_writes()) == "skip"
    )


class Steps:
    def chunks(self, hits):
        return ([hit] for hit in hits)

    def __init__(self, state, index):
        self.state, self.index, self.tags, self.seen = state, index, ["tag"], 0

    def follower(self):
        watch = find_watch(self.state, self.index)
        follower = Follower(self.state, watch)
        while not follower.is_settled:
            follower.update(watch, self.state.members(self.index), [], [], set)
        return follower

    def cut(self, most=999):
        return self.follower().cut(WORK[::-1], [], [], most)

    def run(self, batch, meanwhile=lambda: None):
        run_batch(self.state, batch, lambda _: self, meanwhile)

    def run_all(self, most=999):
        """Until even a follower that starts afresh finds nothing to do."""
        follower = self.follower()
        while batch := follower.cut(WORK[::-1], [], [], most) or self.cut(most):
            self.run(batch)
            follower.update(follower.watch, follower.members, [batch], [], set)

    def extract(self, documents):
        self.seen += len(documents)
        return [DocumentResult("tagged", self.tags) for _ in documents]

    def ledger(self):
        return WatchProgress(self.state, find_watch(self.state, self.index)).ledgers[0]
