"""What the routes share: the cluster, the broker and the extractors."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from attentionrank import Extractor
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.operations.review import Review, review_watch
from attentionrank_worker.operations.topics import watch_lists
from attentionrank_worker.queue.coordination import Coordination
from attentionrank_worker.settings import Settings
from attentionrank_worker.tagging.loading import WatchExtractors
from attentionrank_worker.tagging.tag_settings import TagSettings
from attentionrank_worker.tagging.watch_extractor import WatchExtractor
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
        self.reviews, self.teaching_queues = (
            Reviews(self._review),
            TeachingQueues(self._teaching_queue),
        )

    @contextmanager
    def watch_extractor(self, watch: Watch | None) -> Iterator[WatchExtractor]:
        """Lend a watch's extractor, or the default one. It never queues, so search stays quick."""
        if not self._slots.acquire(blocking=False):
            raise HTTPException(
                429,
                f"The server is busy with {MAX_EXTRACTIONS} other texts. Try again in a moment.",
            )
        try:
            with self._loading:
                watch_extractor = self._extractors.get(watch) if watch else self._default
            yield watch_extractor
        finally:
            self._slots.release()

    def _review(self, watch: Watch) -> Review:
        with self._loading:
            extractor = self._extractors.get(watch).extractor
        return review_watch(self.state, watch, extractor=extractor)

    def _teaching_queue(self, watch: Watch) -> WatchQueue:
        watch_lists(self.state, watch)  # It says why there is none, before the model is loaded.
        with self._loading:
            tagger = self._extractors.get(watch)
        return WatchQueue(self.state, watch, tagger)

    @cached_property
    def _default(self) -> WatchExtractor:
        return WatchExtractor(Extractor(device=self._device, threads=self._threads), TagSettings())


def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Shared = Annotated[Services, Depends(_services)]
