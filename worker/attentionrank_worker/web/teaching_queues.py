"""The teaching queues that the Teach page and the report on quality share."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from attentionrank_indexer.documents.content import Address
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.teaching.watch_queue import Question, WatchQueue

_QUEUES_KEPT = 2
_EDITORS_KEPT = 100
_AT_WORK_SECONDS = 600
_IN_HAND = 3
"""The most documents an editor holds: one on show, the next, and an answer on its way."""


@dataclass
class _Editor:
    watch_id: str
    offered: list[Address] = field(default_factory=list)
    seen_at: float = 0


class TeachingQueues:
    def __init__(self, open_queue: Callable[[Watch], WatchQueue]) -> None:
        self._open, self._lock = open_queue, threading.Lock()
        self._kept: dict[str, tuple[object, WatchQueue]] = {}
        self._editors: dict[str, _Editor] = {}

    @contextmanager
    def of(self, watch: Watch) -> Iterator[WatchQueue]:
        """Lend a watch's queue to one request. A new queue takes seconds to read the sample."""
        fit = watch.version, [fit.model for fit in watch.fits.values()]
        with self._lock:
            made_for, taught = self._kept.pop(watch.watch_id, (None, None))
            if taught is None or made_for != fit:
                taught = self._open(watch)
            self._kept = dict(
                [*self._kept.items(), (watch.watch_id, (fit, taught))][-_QUEUES_KEPT:]
            )
            taught.catch_up()
            yield taught

    def question_about(self, taught: WatchQueue, name: str, address: Address) -> Question | None:
        """The question about a document that this editor asked for. Call it within `of`."""
        self._editor(taught.watch.watch_id, name).offered.append(address)
        return next(iter(taught.questions([address], 1)), None)

    def next_question(self, taught: WatchQueue, name: str, checks_model: bool) -> Question | None:
        """A question that this editor has not had, and no other has in hand. Call it within `of`."""
        watch_id, now = taught.watch.watch_id, time.monotonic()
        editor = self._editor(watch_id, name)
        in_hand = [
            address
            for other in self._editors.values()
            if other.watch_id == watch_id and now - other.seen_at < _AT_WORK_SECONDS
            for address in other.offered[-_IN_HAND:]
        ]
        to_check = (a for a in taught.model_labelled() if a not in {*in_hand, *editor.offered})
        questions = taught.questions(
            to_check if checks_model else taught.choose(in_hand, editor.offered), 1
        )
        editor.offered += (question.address for question in questions)
        return next(iter(questions), None)

    def _editor(self, watch_id: str, name: str) -> _Editor:
        key = f"{watch_id}:{name}"
        editor = self._editors.pop(key, None) or _Editor(watch_id)
        editor.seen_at = time.monotonic()
        self._editors = dict([*self._editors.items(), (key, editor)][-_EDITORS_KEPT:])
        return editor
