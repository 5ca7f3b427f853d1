"""Keep a dispatcher running beside each worker.

The dispatcher is a process, not a thread, since the worker forks and a thread's locks would be copied.
"""

import logging
import os
import subprocess
import sys
import time
from typing import Any

from celery import bootsteps

from attentionrank_worker.queue.broker import Broker
from attentionrank_worker.queue.coordination import LEASE_SECONDS
from attentionrank_worker.settings import load_settings

_START_SECONDS = 60
_SILENCE_SECONDS = 2 * LEASE_SECONDS

logger = logging.getLogger(__name__)


def _spawn() -> "subprocess.Popen[bytes]":
    # Without -P, a file in the working folder would be imported in place of a package.
    module = "attentionrank_worker.dispatch.process"
    command = [sys.executable, "-P", "-m", module, str(os.getpid())]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)


class SuperviseDispatcher(bootsteps.StartStopStep):  # type: ignore[misc]
    requires = ("celery.worker.components:Timer",)
    _process: "subprocess.Popen[bytes] | None" = None
    _timer: Any = None
    _deadline = 0.0

    def start(self, worker: Any) -> None:
        # `celery --broker` must reach the dispatcher and the pool processes too.
        if worker.app.conf.broker_url != Broker(load_settings()).url.for_celery:
            os.environ["ATTENTIONRANK_BROKER_URL"] = worker.app.conf.broker_url
        self._keep_running()
        self._timer = worker.timer.call_repeatedly(1.0, self._keep_running)

    def close(self, worker: Any) -> None:
        if self._timer:
            self._timer.cancel()
        self._end()

    stop = terminate = close

    def _keep_running(self) -> None:
        process = self._process
        if process and process.stdout and process.poll() is None:
            if process.stdout.read():
                self._deadline = time.monotonic() + _SILENCE_SECONDS
            if time.monotonic() < self._deadline:
                return
            logger.warning("The dispatcher hangs, and is replaced.")
        self._end()
        self._process = _spawn()
        assert self._process.stdout
        os.set_blocking(self._process.stdout.fileno(), False)
        self._deadline = time.monotonic() + _START_SECONDS

    def _end(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
            self._process = None
