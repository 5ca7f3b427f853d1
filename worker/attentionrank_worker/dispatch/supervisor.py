"""Each worker keeps a dispatcher process running beside it.

It is a process, not a thread, since the worker forks and a thread's locks would be copied.
"""

import os
import subprocess
import sys
from typing import Any

from celery import bootsteps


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
            command = [
                sys.executable,
                "-m",
                "attentionrank_worker.dispatch.process",
                str(os.getpid()),
            ]
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
