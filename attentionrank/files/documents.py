"""Documents from files and folders. One bad record is reported and loses no other."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from attentionrank.errors import InputError
from attentionrank.files import office
from attentionrank.files.decoding import as_text, open_bytes
from attentionrank.files.engine_exports import unwrap_exports
from attentionrank.files.formats import FORMATS, format_of, format_of_text, suffix_of
from attentionrank.files.front_matter import title_and_body
from attentionrank.files.json_records import json_rows
from attentionrank.files.limits import MAX_BAD_RECORDS_IN_A_ROW
from attentionrank.files.mail import split_mails, subject_and_body
from attentionrank.files.records import BadRecord, Columns, Record, checked, record_of
from attentionrank.files.rows import NoHeader, named_rows, table_rows
from attentionrank.text.prose import MAX_CHARACTERS

Records = Iterator[Record | BadRecord]
_START_CHARACTERS = 20_000

logger = logging.getLogger(__name__)


def read_documents(paths: Iterable[Path], columns: Columns) -> Records:
    for path in paths:
        for file in _files_in(path) if path.is_dir() else [path]:
            yield from _read_file(file, str(file), suffix_of(file), columns)


def read_piped(pipe: IO[bytes], columns: Columns) -> Records:
    return _read_file(pipe, "stdin", "", columns)


def _files_in(folder: Path) -> list[Path]:
    def is_hidden(path: Path) -> bool:
        parts = path.relative_to(folder).parts
        return any(part.startswith((".", "~$", "__MACOSX")) for part in parts)

    files = [path for path in sorted(folder.rglob("*")) if path.is_file() and not is_hidden(path)]
    others = Counter(suffix for suffix in map(suffix_of, files) if suffix not in FORMATS)
    if others:
        kinds = ", ".join(f"{count} {suffix}" for suffix, count in others.most_common(10))
        logger.warning("%s: passed over files of kinds that are not read: %s.", folder, kinds)
    return [path for path in files if suffix_of(path) in FORMATS]


def _read_file(source: Path | IO[bytes], name: str, suffix: str, columns: Columns) -> Records:
    bad_in_a_row = 0
    try:
        with open_bytes(source) as stream:
            for record in _read(stream, name, suffix, columns):
                yield record
                bad_in_a_row = bad_in_a_row + 1 if isinstance(record, BadRecord) else 0
                if bad_in_a_row == MAX_BAD_RECORDS_IN_A_ROW:
                    raise InputError(
                        f"{bad_in_a_row:,} records in a row are bad, and nothing after them was read. Mend them."
                    )
    except InputError as error:
        yield BadRecord(name, str(error))


def _read(stream: IO[bytes], name: str, suffix: str, columns: Columns) -> Records:
    kind = format_of(stream, suffix)
    if kind == "pdf":
        yield _whole(name, office.pdf_text(stream))
    elif kind == "word":
        yield _whole(name, office.word_text(stream))
    elif kind == "workbook":
        yield from _read_workbook(stream, name, columns)
    elif kind in ("mail", "mbox"):
        yield from _read_mails(stream, name, columns, is_mbox=kind == "mbox")
    else:
        yield from _read_text(stream, name, suffix, columns)


def _read_text(stream: IO[bytes], name: str, suffix: str, columns: Columns) -> Records:
    file, kind = as_text(stream, name, columns.encoding), FORMATS.get(suffix, "text")
    if suffix in ("", ".txt") or suffix not in FORMATS:
        kind = format_of_text(file.read(_START_CHARACTERS), columns.text)
        file.seek(0)
    if kind == "text":
        file.reconfigure(newline="")  # Spans point into the text as it was saved.
        text = _whole(name, file.read(MAX_CHARACTERS + 1)).text
        title, body = title_and_body(text)
        yield checked(Record(name, body, title), name)
    elif kind == "json":
        for line, row in unwrap_exports(json_rows(file, columns.text)):
            yield record_of(row, f"{name}:{line}", columns)
    else:
        for line, row in table_rows(file, columns.text):
            yield record_of(row, f"{name}:{line}", columns)


def _read_workbook(stream: IO[bytes], name: str, columns: Columns) -> Records:
    """Read a workbook, passing over any sheet without the text's column, such as a cover sheet."""
    passed_over: dict[str, NoHeader] = {}
    found = False
    for sheet, cells in office.sheets(stream):
        try:
            for line, row in named_rows(cells, columns.text):
                found = True
                yield record_of(row, f"{name}:{sheet}:{line}", columns)
        except NoHeader as error:
            passed_over[sheet] = error
        except InputError as error:
            yield BadRecord(f"{name}:{sheet}", str(error))
    for sheet, problem in passed_over.items():
        if not found:
            raise problem
        logger.warning("%s: passed over %r, which has no column %s.", name, sheet, columns.text)


def _read_mails(stream: IO[bytes], name: str, columns: Columns, is_mbox: bool) -> Records:
    for line, mail in split_mails(stream, is_mbox):
        place = f"{name}:{line}" if is_mbox else name
        try:
            subject, body = subject_and_body(mail, place, columns.encoding)
            yield checked(_whole(place, body, subject), place)
        except InputError as error:
            yield BadRecord(place, str(error))


def _whole(name: str, text: str, title: str = "") -> Record:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text has over {MAX_CHARACTERS:,} characters. Split it into parts.")
    return Record(name, text, title)
