"""A text made of passages, such as fields or array items, which no phrase may cross."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from attentionrank.errors import InputError

_SEPARATOR = "\n\n"


@dataclass(frozen=True)
class Passage:
    text: str
    weight: float = 1.0
    """The factor on the odds of the phrases in this passage."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(f"A text must be a str, not {type(self.text).__name__}.")
        if not self.weight > 0:
            raise InputError("A passage's weight must be above 0.")


@dataclass(frozen=True, init=False)
class Document:
    """A text made of passages. Spans point into `text`, which joins them with blank lines."""

    passages: tuple[Passage, ...]

    language: str | None
    """The language, such as "de", if it is known. Otherwise it is detected."""

    def __init__(self, passages: Iterable[str | Passage], language: str | None = None) -> None:
        object.__setattr__(self, "language", language)
        given = [passages] if isinstance(passages, str) else passages
        parts = tuple(part if isinstance(part, Passage) else Passage(part) for part in given)
        object.__setattr__(self, "passages", parts)

    @property
    def text(self) -> str:
        return _SEPARATOR.join(passage.text for passage in self.passages)

    @property
    def length(self) -> int:
        return sum(len(passage.text) for passage in self.passages)

    def offsets(self) -> Iterator[int]:
        offset = 0
        for passage in self.passages:
            yield offset
            offset += len(passage.text) + len(_SEPARATOR)


def as_document(text: str | Document) -> Document:
    return text if isinstance(text, Document) else Document([Passage(text)])
