"""The Celery application: `celery -A attentionrank_worker worker`."""

import logging
import os
from contextlib import suppress
from functools import cache
from typing import Any

from celery import signals
from celery.apps import worker as celery_worker

from attentionrank_worker.cores import available_cores
from attentionrank_worker.dispatch.supervisor import SuperviseDispatcher
from attentionrank_worker.logs import set_up_logging
from attentionrank_worker.queue.application import make_app
from attentionrank_worker.queue.messages import TASK_NAME
from attentionrank_worker.settings import Settings, load_settings
from attentionrank_worker.tasks.runner import Runner

app = make_app()
app.steps["worker"].add(SuperviseDispatcher)


@cache
def _runner() -> Runner:
    """The runner of this pool process, made after the fork."""
    settings = load_settings()
    share_of_cores = max(1, available_cores() // app.conf.worker_concurrency)
    return Runner(settings, settings.threads or share_of_cores)


def _run(message: str) -> None:
    _runner().run(message)


def _before_fork(sender: Any, **_: Any) -> None:
    app.conf.worker_concurrency = sender.concurrency
    # Our own matrix products are tiny; a pool of BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _log(loglevel: int | None = None, **_: Any) -> None:
    set_up_logging(load_settings().log_format, min(loglevel or logging.INFO, logging.INFO))


def _ready(**_: Any) -> None:
    logging.getLogger(__name__).info("Ready with %d processes.", app.conf.worker_concurrency)


def run_until_told_to_stop(settings: Settings, concurrency: int | None) -> bool:
    """Run the Celery worker, and return whether a signal stopped it.

    Celery can also give up by itself, as it does when a process is killed at its start.
    """
    signalled = []
    signals.worker_shutting_down.connect(lambda **_: signalled.append(True), weak=False)
    set_up_logging(settings.log_format)
    if settings.log_format == "json":  # Celery prints its shutdown notices past the logger.
        celery_worker.safe_say = lambda *_, **__: None
    # Mingling waits a second for other workers, which do not answer without remote control.
    flags = ["--without-mingle", *([f"--concurrency={concurrency}"] if concurrency else [])]
    with suppress(SystemExit):
        app.worker_main(["--quiet", "worker", *flags])
    return bool(signalled)


app.task(name=TASK_NAME)(_run)
signals.worker_init.connect(_before_fork)
signals.worker_process_init.connect(lambda **_: _runner(), weak=False)
signals.setup_logging.connect(_log)
signals.worker_ready.connect(_ready)
