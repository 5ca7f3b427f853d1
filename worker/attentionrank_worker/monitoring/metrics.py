"""The figures of `status`, as Prometheus metrics."""

import logging
from collections.abc import Iterator
from functools import partial

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from attentionrank_indexer.errors import IndexerError
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.monitoring.status import WatchStatus, system_status
from attentionrank_worker.queue.coordination import Coordination
from attentionrank_worker.settings import Settings

_GAUGES = {
    "documents": ("Documents that the watch covers", []),
    "stamped_documents": ("Stamped documents", ["status"]),
    "outdated_documents": ("Documents stamped under other settings", []),
    "set_aside_documents": ("Documents that could not be stamped", []),
    "waiting_documents": ("Documents that are owed a look", ["work"]),
    "lag_seconds": ("How long the oldest untagged write has waited", []),
    "documents_per_second": ("Tag writes over the last half minute", []),
    "df_age_seconds": ("Age of the df snapshot", []),
    "blocked": ("1 while work waits for a person; status says why", []),
}


class StatusCollector(Collector):
    def __init__(self, settings: Settings) -> None:
        self._state, self._coordination = settings.state(), Coordination(settings)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        up = partial(
            GaugeMetricFamily, "attentionrank_up", "1 if the cluster and the broker answer"
        )
        try:
            status = system_status(self._state, self._coordination)
        except (IndexerError, WorkerError):
            yield up(0)
            return
        yield up(1)
        yield GaugeMetricFamily("attentionrank_processes", "Live pool processes", status.processes)
        gauges = {
            name: GaugeMetricFamily(f"attentionrank_{name}", text, labels=["index", *labels])
            for name, (text, labels) in _GAUGES.items()
        }
        for watch in status.watches:
            for name, labels, value in _samples(watch):
                if value is not None:
                    gauges[name].add_metric([watch.index, *labels], value)
        yield from gauges.values()


def _samples(watch: WatchStatus) -> Iterator[tuple[str, list[str], float | None]]:
    yield "documents", [], watch.documents
    yield from (("stamped_documents", [status], count) for status, count in watch.statuses.items())
    yield "outdated_documents", [], watch.outdated
    yield "set_aside_documents", [], sum(watch.set_aside.values())
    yield from (("waiting_documents", [str(work)], count) for work, count in watch.waiting.items())
    yield "lag_seconds", [], watch.lag_seconds
    yield "documents_per_second", [], watch.rate
    yield "df_age_seconds", [], watch.df.age_seconds if watch.df else None
    yield "blocked", [], watch.needs_person


def serve_metrics(settings: Settings) -> None:
    if settings.metrics_port:
        registry = CollectorRegistry()
        registry.register(StatusCollector(settings))
        try:
            start_http_server(settings.metrics_port, settings.metrics_host, registry)
        except OSError as error:
            message = "Cannot serve metrics on port %d (%s). Choose another."
            logging.getLogger(__name__).error(message, settings.metrics_port, error.strerror)
