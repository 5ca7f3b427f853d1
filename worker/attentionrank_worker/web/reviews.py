"""Run a review, which can take minutes, in a thread, and keep its result for the downloads."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from fastapi import HTTPException

from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.operations.review import Review

_KEPT = 20


class Reviews:
    """The reviews, by a watch's version: an older review's files would undo a later edit."""

    def __init__(self, review: Callable[[Watch], Review]) -> None:
        self._review = review
        self._kept: dict[str, Future[Review]] = {}
        self._lock = threading.Lock()

    def latest(self, watch: Watch) -> Future[Review] | None:
        return self._kept.get(watch.recipe_key)

    def start(self, watch: Watch) -> None:
        """Start a review. Only one runs at a time, so that search stays quick."""
        with self._lock:
            running = {key for key, future in self._kept.items() if not future.done()}
            if watch.recipe_key in running:
                return
            if running:
                raise HTTPException(429, "Another review is running. Try again in a minute.")
            self._kept.pop(watch.recipe_key, None)
            if len(self._kept) >= _KEPT:
                del self._kept[next(iter(self._kept))]
            result = self._kept[watch.recipe_key] = Future()
        threading.Thread(target=self._run, args=(watch, result), daemon=True).start()

    def _run(self, watch: Watch, result: Future[Review]) -> None:
        try:
            result.set_result(self._review(watch))
        except Exception as error:  # The page shows it.
            result.set_exception(error)
