"""The dispatcher's process. Each worker keeps one running; Redis picks the one that works.

It is a process, not a thread, since the worker forks and a thread's locks would be copied.
"""

import logging
import os
import signal
import subprocess
import sys
import time
from typing import Any

from celery import bootsteps

from attentionrank_indexer.errors import IndexerError
from attentionrank_worker.board import Board
from attentionrank_worker.dispatcher import Dispatcher
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.logs import describe, set_up_logging
from attentionrank_worker.messages import TASK_NAME, Lane, queue_name
from attentionrank_worker.settings import load_settings

_TICK_SECONDS = 0.2
_LEAST_TICK_SECONDS = 0.03

logger = logging.getLogger("attentionrank_worker.dispatcher")


class SuperviseDispatcher(bootsteps.StartStopStep):  # type: ignore[misc]
    requires = ("celery.worker.components:Timer",)
    _process: "subprocess.Popen[bytes] | None" = None
    _timer: Any = None

    def start(self, worker: Any) -> None:
        # `celery --broker` must reach the dispatcher and the pool processes too.
        os.environ["ATTENTIONRANK_BROKER_URL"] = worker.app.conf.broker_url
        self._keep_running()
        self._timer = worker.timer.call_repeatedly(1.0, self._keep_running)

    def close(self, worker: Any) -> None:
        if self._timer:
            self._timer.cancel()
        if self._process:
            self._process.kill()
            self._process.wait()

    stop = terminate = close

    def _keep_running(self) -> None:
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-m", "attentionrank_worker.dispatching", str(os.getpid())]
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL)


def dispatch_while_alive(parent: int) -> None:
    from attentionrank_worker.celery import app
    from attentionrank_worker.metrics import serve_metrics

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    settings = load_settings()
    set_up_logging(settings.log_format)
    serve_metrics(settings)

    def send(lane: Lane, message: str) -> None:
        app.send_task(TASK_NAME, [message], queue=queue_name(settings.state_index, lane))

    board = Board(settings)
    dispatcher, last_problem = Dispatcher(settings.state(), board, send), None
    while os.getppid() == parent:
        try:
            if dispatcher.tick():
                time.sleep(_LEAST_TICK_SECONDS)
                board.wait_for_release(_TICK_SECONDS)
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
