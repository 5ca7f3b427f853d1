"""The dispatcher's process. Every worker has one, and Redis picks the one that works."""

import logging
import os
import signal
import sys
import time

from attentionrank_indexer.errors import IndexerError
from attentionrank_worker.dispatch.scheduler import Scheduler
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.logs import describe, set_up_logging
from attentionrank_worker.monitoring.metrics import serve_metrics
from attentionrank_worker.queue.application import make_app
from attentionrank_worker.queue.coordination import Coordination
from attentionrank_worker.queue.messages import TASK_NAME, Lane, queue_name
from attentionrank_worker.settings import load_settings

_TICK_SECONDS = 0.2
_LEAST_TICK_SECONDS = 0.03

logger = logging.getLogger("attentionrank_worker.dispatch")


def dispatch_while_alive(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    settings = load_settings()
    set_up_logging(settings.log_format)
    serve_metrics(settings)
    app = make_app()

    def send(lane: Lane, message: str) -> None:
        app.send_task(TASK_NAME, [message], queue=queue_name(settings.state_index, lane))

    coordination = Coordination(settings)
    scheduler, last_problem = Scheduler(settings.state(), coordination, send), None
    while os.getppid() == parent:
        try:
            if scheduler.tick():
                time.sleep(_LEAST_TICK_SECONDS)
                coordination.wait_for_release(_TICK_SECONDS)
            else:
                time.sleep(1)
            last_problem = None
        except Exception as error:  # Whatever went wrong, the next tick starts from the ledgers.
            problem = (
                str(error) if isinstance(error, IndexerError | WorkerError) else describe(error)
            )
            if problem != last_problem:
                logger.warning("The dispatcher waits: %s", problem)
            last_problem = problem
            time.sleep(1)


if __name__ == "__main__":
    dispatch_while_alive(parent=int(sys.argv[1]))
