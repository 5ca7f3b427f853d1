"""The dispatcher's process. Every worker has one, and Redis picks the one that works."""

import logging
import os
import signal
import sys
import time

from attentionrank_worker.dispatch.heartbeat import Heartbeat
from attentionrank_worker.dispatch.scheduler import Scheduler
from attentionrank_worker.logs import as_obstacle, set_up_logging
from attentionrank_worker.monitoring.metrics import serve_metrics
from attentionrank_worker.queue.application import make_app
from attentionrank_worker.queue.coordination import Coordination
from attentionrank_worker.queue.messages import TASK_NAME, Lane, Message, queue_name
from attentionrank_worker.settings import load_settings

_TICK_SECONDS = 0.2
_LEAST_TICK_SECONDS = 0.03
_PATIENCE_SECONDS = 20
_FITTING_TIME_LIMITS = 10

logger = logging.getLogger("attentionrank_worker.dispatch")


def dispatch_while_alive(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    settings = load_settings()
    set_up_logging(settings.log_format)
    serve_metrics(settings)
    app = make_app()

    def send(lane: Lane, message: str) -> None:
        # Embedding a large taxonomy takes far longer than any batch.
        is_long = Message.parse(message).fits_topics
        limit = _FITTING_TIME_LIMITS * settings.task_time_limit if is_long else None
        queue = queue_name(settings.state_index, lane)
        app.send_task(TASK_NAME, [message], queue=queue, time_limit=limit)

    def beat() -> None:
        os.write(sys.stdout.fileno(), b".")  # The supervisor reads it.
        coordination.keep_leading(scheduler.id)

    state, coordination = settings.state(), Coordination(settings)
    scheduler, last_problem = Scheduler(state, coordination, send), None
    last_tick = time.monotonic()
    # A tick may be long, but no single step of it takes longer than a request may.
    patience = 2 * settings.timeout + _PATIENCE_SECONDS
    Heartbeat(lambda: max(last_tick, state.engine.last_request), patience, beat).start()
    while os.getppid() == parent:
        last_tick = time.monotonic()
        try:
            if scheduler.tick():
                time.sleep(_LEAST_TICK_SECONDS)
                coordination.wait_for_release(_TICK_SECONDS)
            else:
                time.sleep(1)
            last_problem = None
        except Exception as error:  # Whatever went wrong, the next tick starts from the ledgers.
            problem = as_obstacle(error).cause
            if problem != last_problem:
                logger.warning("The dispatcher waits: %s", problem)
            last_problem = problem
            time.sleep(1)


if __name__ == "__main__":
    dispatch_while_alive(parent=int(sys.argv[1]))
