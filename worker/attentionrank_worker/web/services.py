"""What the routes share: the cluster, the broker and the extractors."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from attentionrank import Extractor
from attentionrank_indexer.watches.watch import Watch, find_watch
from attentionrank_worker.operations.review import Review, review_watch
from attentionrank_worker.operations.topics import watch_lists
from attentionrank_worker.queue.coordination import Coordination
from attentionrank_worker.settings import Settings
from attentionrank_worker.tagging.loading import WatchExtractors
from attentionrank_worker.tagging.tag_settings import TagSettings
from attentionrank_worker.tagging.watch_extractor import WatchExtractor
from attentionrank_worker.teaching.answers import read_only_reason
from attentionrank_worker.teaching.watch_queue import WatchQueue
from attentionrank_worker.web.reviews import Reviews
from attentionrank_worker.web.teaching_queues import TeachingQueues

MAX_EXTRACTIONS = 2


class Services:
    def __init__(self, settings: Settings) -> None:
        self.state, self.coordination = settings.state(), Coordination(settings)
        self._device, self._threads = settings.device, settings.threads or 1
        self._extractors = WatchExtractors(self.state, self._device, self._threads)
        self._slots, self._loading = threading.Semaphore(MAX_EXTRACTIONS), threading.Lock()
        self.answering = threading.Lock()
        """It guards the forgetting of an answer, which the state index cannot compare and set."""
        self.reviews = Reviews(self._review)
        self.teaching_queues = TeachingQueues(self._teaching_queue)

    @contextmanager
    def watch_extractor(self, watch: Watch | None) -> Iterator[WatchExtractor]:
        """Lend a watch's extractor, or the default one. It never queues, so search stays quick."""
        if not self._slots.acquire(blocking=False):
            raise HTTPException(
                429,
                f"The server is busy with {MAX_EXTRACTIONS} other texts. Try again in a moment.",
            )
        try:
            yield self._tagger(watch)
        finally:
            self._slots.release()

    def writable_watch(self, name: str) -> Watch:
        """The watch of this name. Raises 403 unless the credentials may write to the state index."""
        watch = find_watch(self.state, name)
        if reason := read_only_reason(self.state, watch):
            raise HTTPException(403, reason)
        return watch

    def _tagger(self, watch: Watch | None) -> WatchExtractor:
        with self._loading:
            return self._extractors.get(watch) if watch else self._default

    def _review(self, watch: Watch) -> Review:
        return review_watch(self.state, watch, extractor=self._tagger(watch).extractor)

    def _teaching_queue(self, watch: Watch) -> WatchQueue:
        watch_lists(self.state, watch)  # It says why there is none, before the model is loaded.
        return WatchQueue(self.state, watch, self._tagger(watch))

    @cached_property
    def _default(self) -> WatchExtractor:
        return WatchExtractor(Extractor(device=self._device, threads=self._threads), TagSettings())


def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Shared = Annotated[Services, Depends(_services)]
