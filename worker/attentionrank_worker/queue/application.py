"""The Celery application's configuration, which workers and the dispatcher share."""

import warnings
from typing import Any

from celery import Celery
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning
from kombu import Queue

from attentionrank_worker.cores import available_cores
from attentionrank_worker.queue.broker import Broker
from attentionrank_worker.queue.messages import LANES, queue_name
from attentionrank_worker.settings import load_settings

warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)
# Its advice against root is about pickle, which this application does not accept.
warnings.filterwarnings("ignore", category=SecurityWarning)


def make_app() -> Celery:
    app = Celery("attentionrank", set_as_current=False)
    app.add_defaults(_configuration)
    return app


def _configuration() -> dict[str, Any]:
    settings = load_settings()
    queues = [queue_name(settings.state_index, lane) for lane in LANES]
    broker = Broker(settings)
    return {
        "broker_url": broker.url.for_celery,
        "broker_use_ssl": broker.tls_options or None,
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        "broker_transport_options": {
            "queue_order_strategy": "priority",
            "priority_steps": [0],
            # Another Celery application may share this Redis.
            "global_keyprefix": f"{settings.state_index}:celery:",
            **broker.transport_options,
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
