"""Logs as text or JSON. They hold no document text and no secret."""

import json
import logging
import traceback
from datetime import UTC, datetime

import billiard.util

from attentionrank_indexer.errors import IndexerError, Obstacle
from attentionrank_worker.errors import BrokerError, WorkerError


def describe(error: BaseException) -> str:
    """An unexpected error's type and place. Its message could quote a document."""
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " < ".join(f"{frame.name}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__} in {places}"


def as_obstacle(error: Exception) -> Obstacle:
    """Turn any error into an obstacle whose cause is fit for `status` and the log."""
    if isinstance(error, BrokerError):
        return Obstacle(str(error), needs_person=False)
    if isinstance(error, IndexerError | WorkerError):
        return Obstacle.of(error)
    return Obstacle(f"An unexpected error, which is not your settings' fault: {describe(error)}.")


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info and record.exc_info[1]
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "process": record.process,
            "message": record.getMessage() + (f" ({describe(error)})" if error else ""),
        }
        if self._as_json:
            return json.dumps(entry | {"logger": record.name})
        return " ".join(map(str, entry.values()))


def set_up_logging(log_format: str, level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(as_json=log_format == "json"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    # The pool reports lost processes through a logger with a handler of its own.
    pool_logger = billiard.util.get_logger()
    pool_logger.handlers, pool_logger.level = [handler], logging.ERROR
    for name in ("attentionrank", "attentionrank_indexer", "attentionrank_worker"):
        logging.getLogger(name).setLevel(level)
