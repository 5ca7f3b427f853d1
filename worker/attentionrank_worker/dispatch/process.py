"""The dispatcher's process. Every worker has one, and Redis picks the one that works."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress

from attentionrank_worker.dispatch.feed import Setback
from attentionrank_worker.dispatch.scheduler import Scheduler
from attentionrank_worker.errors import BrokerError
from attentionrank_worker.logs import set_up_logging
from attentionrank_worker.monitoring.metrics import serve_metrics
from attentionrank_worker.queue.application import make_app
from attentionrank_worker.queue.coordination import Coordination
from attentionrank_worker.queue.messages import TASK_NAME, Lane, Message, queue_name
from attentionrank_worker.settings import Settings, load_settings

_TICK_SECONDS = 0.2
_LEAST_TICK_SECONDS = 0.03
_BEAT_SECONDS = 1.0
_PATIENCE_SECONDS = 20
_FITTING_TIME_LIMITS = 10


class Dispatcher:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._app = settings, make_app()
        self._state, self._coordination = settings.state(), Coordination(settings)
        self._scheduler = Scheduler(self._state, self._coordination, self._send)
        self._setback, self._last_tick = Setback("The dispatcher"), time.monotonic()

    def tick(self) -> None:
        self._last_tick = time.monotonic()
        try:
            if self._scheduler.tick():
                time.sleep(_LEAST_TICK_SECONDS)
                self._coordination.wait_for_release(_TICK_SECONDS)
            else:
                time.sleep(1)
            self._setback.obstacle = None
        except Exception as error:  # Whatever went wrong, the next tick starts from the ledgers.
            self._setback.note(error)
            time.sleep(1)

    def keep_beating(self) -> None:
        while True:
            self.beat_if_moving()
            time.sleep(_BEAT_SECONDS)

    def beat_if_moving(self) -> None:
        """Tell the supervisor and Redis that the dispatcher is alive, unless it hangs."""
        # A tick may be long, but no single step of it takes longer than a request may.
        patience = 2 * self._settings.timeout + _PATIENCE_SECONDS
        if time.monotonic() - max(self._last_tick, self._state.engine.last_request) < patience:
            os.write(sys.stdout.fileno(), b".")
            with suppress(BrokerError):
                self._coordination.keep_leading(self._scheduler.id)

    def _send(self, lane: Lane, message: str) -> None:
        # Embedding a large taxonomy takes far longer than any batch.
        is_long = Message.parse(message).fits_topics
        limit = _FITTING_TIME_LIMITS * self._settings.task_time_limit if is_long else None
        queue = queue_name(self._settings.state_index, lane)
        self._app.send_task(TASK_NAME, [message], queue=queue, time_limit=limit)


def dispatch_while_alive(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    settings = load_settings()
    set_up_logging(settings.log_format)
    serve_metrics(settings)
    dispatcher = Dispatcher(settings)
    threading.Thread(target=dispatcher.keep_beating, daemon=True).start()
    while os.getppid() == parent:
        dispatcher.tick()


if __name__ == "__main__":
    dispatch_while_alive(parent=int(sys.argv[1]))
