"""The messages that the dispatcher sends to the workers."""

from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from attentionrank_indexer.corpus.fitting import Fitting
from attentionrank_indexer.corpus.sample import Counting
from attentionrank_indexer.progress.batch import Batch
from attentionrank_worker.errors import WorkerError

Lane = Literal["live", "backfill"]
LANES: tuple[Lane, ...] = ("live", "backfill")
Task = Batch | Counting | Fitting
TASK_NAME = "attentionrank.run"


class Message(BaseModel):
    format: Literal[1, 2] = 2
    lane: Lane
    task: Task

    @property
    def fits_topics(self) -> bool:
        return isinstance(self.task, Fitting)

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError:
            raise WorkerError(
                "A task has the format of a newer attentionrank. Upgrade this one."
            ) from None


def queue_name(state_index: str, lane: Lane) -> str:
    return f"{state_index}.{lane}"
