"""A document as a file gives it, and how a row or a JSON object becomes one."""

import math
from dataclasses import dataclass, field
from typing import Any

from attentionrank.errors import InputError
from attentionrank.files.decoding import UNDECODED, WRONG_ENCODING
from attentionrank.files.engine_exports import ENGINE_ID
from attentionrank.files.fields import has_field, lookup
from attentionrank.text.document import Document


@dataclass(frozen=True)
class Columns:
    """How to read a file: which fields hold what, and in which encoding."""

    text: str = "text"
    title: str = "title"
    id: str | None = None
    """The field with the id. By default it is the engine's id in its exports, or else `id`."""
    language: str | None = None
    encoding: str | None = None


@dataclass(frozen=True)
class Record:
    id: str
    text: str
    title: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    """The whole row, where it came from one."""
    language: str | None = None

    @property
    def document(self) -> Document:
        return Document([self.title, self.text] if self.title else [self.text], self.language)


@dataclass(frozen=True)
class BadRecord:
    id: str
    """The file, and the line where there is one."""
    reason: str

    def __str__(self) -> str:
        return f"{self.id}: {self.reason}"


def record_of(row: dict[str, Any] | InputError, place: str, columns: Columns) -> Record | BadRecord:
    """Make a record of a row. `place` is the id of a record that has none."""
    if isinstance(row, InputError):
        return BadRecord(place, str(row))
    if not has_field(row, columns.text):
        names = ", ".join([name for name in row if name != ENGINE_ID][:10]) or "none"
        cure = f"Name one with --text-field; it has: {names}."
        return BadRecord(place, f"No field {columns.text}. {cure}")
    text = _text_of(lookup(row, columns.text), separator="\n\n")
    if text is None:
        cure = "Name another with --text-field."
        return BadRecord(place, f"The field {columns.text} is not text. {cure}")
    given_title = lookup(row, columns.title)
    title = _text_of(given_title, separator="; ")
    if title is None and isinstance(given_title, dict | list):
        shape = "an object" if isinstance(given_title, dict) else "a list of more than text"
        cure = f"Name its text with --title-field, as in {columns.title}.en."
        return BadRecord(place, f"The field {columns.title} is {shape}. {cure}")
    id_ = lookup(row, columns.id) if columns.id else row.get(ENGINE_ID, lookup(row, "id"))
    given_id = "" if id_ is None else str(id_).strip()
    language = lookup(row, columns.language) if columns.language else None
    language = language if isinstance(language, str) and language else None
    return checked(Record(given_id or place, text, title or "", row, language), place)


def checked(record: Record, place: str) -> Record | BadRecord:
    if UNDECODED.search(record.text) or UNDECODED.search(record.title):
        return BadRecord(place, WRONG_ENCODING)
    return record


def _text_of(value: Any, separator: str) -> str | None:
    """A text, a list of texts, or an object around one, such as {"rendered": "…"}."""
    if value in (None, {}) or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return separator.join(value)
    if isinstance(value, dict):
        texts = [item for item in value.values() if isinstance(item, str)]
        return texts[0] if len(texts) == 1 else None
    return value if isinstance(value, str) else None
