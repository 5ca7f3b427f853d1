"""Tell Redis and the supervisor that the dispatcher is alive, also in the middle of a long tick."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from attentionrank_worker.errors import BrokerError

_BEAT_SECONDS = 1.0


class Heartbeat(threading.Thread):
    """A thread that beats until the dispatcher has not moved for `patience` seconds."""

    def __init__(
        self, last_move: Callable[[], float], patience: float, beat: Callable[[], None]
    ) -> None:
        super().__init__(daemon=True)
        self._last_move, self._patience, self._beat = last_move, patience, beat

    def run(self) -> None:
        while True:
            self.beat_if_moving()
            time.sleep(_BEAT_SECONDS)

    def beat_if_moving(self) -> None:
        if time.monotonic() - self._last_move() < self._patience:
            with suppress(BrokerError):
                self._beat()
