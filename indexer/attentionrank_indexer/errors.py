"""Errors whose message names the cause and the cure, and never quotes a document or a secret."""

from dataclasses import dataclass
from typing import Self

WITHOUT_WRITE_BACK = (
    "Watch it with --write-back off, and tag as you write with `attentionrank pipeline`."
)


class IndexerError(Exception):
    """The base of every error that the indexer raises on purpose."""


class Unavailable(IndexerError):
    """The cluster cannot serve this now. It may pass by itself."""


class Blocked(Unavailable):
    """An index is closed or has a block, which someone must lift."""


class Refused(IndexerError):
    """The request is wrong, forbidden or unsafe. Someone must change something."""


class Forbidden(Refused):
    """The credentials are wrong or lack a privilege."""


class Missing(Refused):
    """There is no such index or watch."""


class Conflict(Unavailable):
    """Someone else wrote first."""


class Renewed(Unavailable):
    """A renewal has deleted what an earlier copy of the watch names. Read the watch again."""

    def __init__(self) -> None:
        super().__init__("The phrase counts or the topics have just been renewed. Try again.")


@dataclass(frozen=True)
class Obstacle:
    """Why some work waits."""

    cause: str
    needs_person: bool = True

    @classmethod
    def of(cls, error: Exception) -> Self:
        passes = isinstance(error, Unavailable) and not isinstance(error, Blocked)
        return cls(str(error), needs_person=not passes)
