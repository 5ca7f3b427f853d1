"""The Celery application: `celery -A attentionrank_worker worker`."""

import logging
import os
import warnings
from contextlib import suppress
from functools import cache
from typing import Any

from celery import Celery, signals
from celery.apps import worker as celery_worker
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from kombu import Queue

from attentionrank_worker.broker import SOCKET_SECONDS, tls_options
from attentionrank_worker.cores import available_cores
from attentionrank_worker.dispatching import SuperviseDispatcher
from attentionrank_worker.logs import set_up_logging
from attentionrank_worker.messages import LANES, TASK_NAME, queue_name
from attentionrank_worker.runner import Runner
from attentionrank_worker.settings import Settings, load_settings


def _configuration() -> dict[str, Any]:
    settings = load_settings()
    queues = [queue_name(settings.state_index, lane) for lane in LANES]
    return {
        "broker_url": settings.broker_url.get_secret_value(),
        "broker_use_ssl": tls_options(settings) or None,
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        "broker_transport_options": {
            "queue_order_strategy": "priority",
            "priority_steps": [0],
            "socket_timeout": 6 * SOCKET_SECONDS,
            "socket_connect_timeout": SOCKET_SECONDS,
            "socket_keepalive": True,
            # Another Celery application may share this Redis.
            "global_keyprefix": f"{settings.state_index}:celery:",
        },
        "task_queues": [Queue(name, routing_key=name) for name in queues],
        "task_default_queue": queues[0],
        "task_ignore_result": True,
        # The ledger redelivers, not the broker. This only keeps a busy worker from taking more.
        "task_acks_late": True,
        "worker_prefetch_multiplier": 1,
        "task_time_limit": settings.task_time_limit,
        "worker_cancel_long_running_tasks_on_connection_loss": False,
        "worker_concurrency": available_cores(),
        "worker_enable_remote_control": False,
        "worker_proc_alive_timeout": 60,
    }


warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)
# Its advice against root is about pickle, which this application does not accept.
warnings.filterwarnings("ignore", category=SecurityWarning)
app = Celery("attentionrank", set_as_current=False)
app.add_defaults(_configuration)
app.steps["worker"].add(SuperviseDispatcher)


@cache
def _runner() -> Runner:
    """One for each pool process, made after the fork."""
    settings = load_settings()
    return Runner(
        settings, settings.threads or max(1, available_cores() // app.conf.worker_concurrency)
    )


def _run(message: str) -> None:
    _runner().run(message)


def _before_fork(sender: Any, **_: Any) -> None:
    app.conf.worker_concurrency = sender.concurrency
    # Our own matrix products are tiny; a pool of BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _after_fork(**_: Any) -> None:
    _runner()


def _log(loglevel: int | None = None, **_: Any) -> None:
    set_up_logging(load_settings().log_format, min(loglevel or logging.INFO, logging.INFO))


def _ready(**_: Any) -> None:
    logging.getLogger(__name__).info("Ready with %d processes.", app.conf.worker_concurrency)


def run_until_told_to_stop(settings: Settings, concurrency: int | None) -> bool:
    """False if Celery gave up by itself, as it does when a process is killed at its start."""
    signalled = []
    signals.worker_shutting_down.connect(lambda **_: signalled.append(True), weak=False)
    set_up_logging(settings.log_format)
    if settings.log_format == "json":  # Celery prints its shutdown notices past the logger.
        celery_worker.safe_say = lambda *_, **__: None
    with suppress(SystemExit):
        app.worker_main(
            ["--quiet", "worker", *([f"--concurrency={concurrency}"] if concurrency else [])]
        )
    return bool(signalled)


app.task(name=TASK_NAME)(_run)
signals.worker_init.connect(_before_fork)
signals.worker_process_init.connect(_after_fork)
signals.setup_logging.connect(_log)
signals.worker_ready.connect(_ready)
