"""Documents from files and folders. One bad record is reported and loses no other."""

import io
import json
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from attentionrank.errors import InputError
from attentionrank.files.decoding import as_text, open_bytes
from attentionrank.files.rows import Row, json_rows, plain_name, table_rows
from attentionrank.text.document import Document
from attentionrank.text.prose import MAX_CHARACTERS

_JSON = (".json", ".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv", ".tab")
_TEXTS = (
    "",
    ".txt",
    ".text",
    ".md",
    ".markdown",
    ".rst",
    ".html",
    ".htm",
    ".xhtml",
    ".eml",
    ".pdf",
)
_OFFICE_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Columns:
    text: str = "text"
    title: str = "title"
    id: str = "id"
    language: str | None = None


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


def read_documents(paths: Iterable[Path], columns: Columns) -> Iterator[Record | BadRecord]:
    for path in paths:
        for file in _files_in(path) if path.is_dir() else [path]:
            try:
                with open_bytes(file) as stream:
                    yield from _read(stream, str(file), suffix_of(file), columns)
            except InputError as error:
                yield BadRecord(str(file), str(error))


def read_piped(content: bytes, columns: Columns) -> Iterator[Record | BadRecord]:
    """Standard input: JSON Lines if its first line is a record with a text, else one text."""
    try:
        first = json.loads(content.lstrip().partition(b"\n")[0])
    except (ValueError, RecursionError):
        first = None
    is_json = isinstance(first, dict) and lookup(first, columns.text) is not None
    try:
        yield from _read(io.BytesIO(content), "stdin", ".jsonl" if is_json else "", columns)
    except InputError as error:
        yield BadRecord("stdin", str(error))


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def lookup(row: dict[str, Any], name: str) -> Any:
    """A field by its name in any letter case, or by a dotted path."""
    if name in row:
        return row[name]
    for key, value in row.items():
        if plain_name(key) == plain_name(name):
            return value
    head, _, rest = name.partition(".")
    inner = lookup(row, head) if rest else None
    return lookup(inner, rest) if isinstance(inner, dict) else None


def _files_in(folder: Path) -> list[Path]:
    def is_hidden(path: Path) -> bool:
        return any(
            part.startswith((".", "~$", "__MACOSX")) for part in path.relative_to(folder).parts
        )

    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and not is_hidden(path)]
    known = [path for path in files if suffix_of(path) in (*_JSON, *_TABLES, *_TEXTS)]
    if len(known) < len(files):
        logger.warning("%s: passed over %d files of other kinds.", folder, len(files) - len(known))
    return known


def _read(
    stream: IO[bytes], name: str, suffix: str, columns: Columns
) -> Iterator[Record | BadRecord]:
    mark = stream.read(5)
    stream.seek(0)
    if mark.startswith(_OFFICE_MARKS):
        raise InputError("It is an Office or zip file. Save it as text, CSV or PDF, or unpack it.")
    if mark == b"%PDF-":
        yield Record(name, _pdf_text(stream))
    elif suffix in _JSON:
        yield from (_record(row, name, columns) for row in json_rows(as_text(stream)))
    elif suffix in _TABLES:
        yield from (
            _record(row, name, columns) for row in table_rows(as_text(stream), [columns.text])
        )
    else:
        text = as_text(stream, keep_line_ends=True).read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise InputError(
                f"The text has over {MAX_CHARACTERS:,} characters. Split it into parts."
            )
        yield Record(name, text)


def _record(numbered: Row, name: str, columns: Columns) -> Record | BadRecord:
    line, row = numbered
    place = f"{name}:{line}"
    if isinstance(row, InputError):
        return BadRecord(place, str(row))
    text, title, id_ = (lookup(row, column) for column in (columns.text, columns.title, columns.id))
    if text is None and plain_name(columns.text) not in map(plain_name, row):
        names = ", ".join(list(row)[:10]) or "none"
        return BadRecord(
            place, f"No field {columns.text}. Name one with --text-field; it has: {names}."
        )
    if isinstance(text, list) and all(isinstance(item, str) for item in text):
        text = "\n\n".join(text)
    if not isinstance(text, str | None):
        return BadRecord(
            place, f"The field {columns.text} is not text. Name another with --text-field."
        )
    own_id = "" if id_ is None else str(id_).strip()
    language = lookup(row, columns.language) if columns.language else None
    title, language = (value if isinstance(value, str) else "" for value in (title, language))
    return Record(own_id or place, text or "", title, row, language or None)


def _pdf_text(stream: IO[bytes]) -> str:
    try:
        from pypdf import PdfReader
    except ImportError as error:
        raise InputError("Reading a PDF needs pypdf. Install the `pdf` extra.") from error
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    try:
        text = "\n".join(page.extract_text() for page in PdfReader(stream).pages)
    except Exception as error:  # A damaged file can raise anything in pypdf.
        raise InputError("The PDF is damaged or locked with a password. Save it again.") from error
    if not text.strip():
        raise InputError("The PDF holds no text, as a scan does not. Run OCR on it first.")
    return text
