"""Tell a file's format by its name and its start. One that we do not read is refused by name."""

import re
from pathlib import Path
from typing import IO, Literal

from attentionrank.errors import InputError
from attentionrank.files.decoding import first_bytes
from attentionrank.files.rows import has_column
from attentionrank.files.table_layout import find_delimiter, first_row

Format = Literal["text", "json", "table", "mail", "mbox", "pdf", "workbook", "word"]
_SUFFIXES: dict[Format, list[str]] = {
    "text": ["", ".txt", ".text", ".md", ".markdown", ".rst", ".html", ".htm", ".xhtml"],
    "json": [".json", ".jsonl", ".ndjson"],
    "table": [".csv", ".tsv", ".tab"],
    "mail": [".eml"],
    "mbox": [".mbox"],
    "pdf": [".pdf"],
    "workbook": [".xlsx", ".xlsm"],
    "word": [".docx"],
}
FORMATS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes}
_UNREAD_SUFFIXES = {
    ".doc": "an old Word file",
    ".xls": "an old Excel file",
    ".msg": "an Outlook message",
    ".pptx": "a PowerPoint file",
    ".odt": "an OpenDocument text",
    ".ods": "an OpenDocument spreadsheet",
    ".epub": "an EPUB book",
    ".tar": "a tar archive",
    ".tgz": "a tar archive",
    ".xml": "XML",
    ".rss": "XML",
    ".yaml": "YAML",
    ".yml": "YAML",
    ".ipynb": "a Jupyter notebook",
}
_ZIP = b"PK\x03\x04"
_UNREAD_STARTS = {
    _ZIP: "an Office or zip file",
    b"\xd0\xcf\x11\xe0": "an old or locked Office file",
    b"{\\rtf": "RTF",
    b"PAR1\x15": "Parquet",
    b"SQLite format 3\0": "an SQLite database",
    b"BZh91AY": "a bzip2 file",
    b"\xfd7zXZ": "an xz file",
    b"\x28\xb5\x2f\xfd": "a Zstandard file",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
}
_START_BYTES = 20_000
_XML = re.compile(r"\s*<\?xml\b(?!.*<html)", re.DOTALL | re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_MBOX = re.compile(rb"From \S+ .*\d\d:\d\d.*\n[\w-]+: ")
_MIME_MAIL = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?MIME-Version:", re.IGNORECASE)
_COLUMN_NAME = re.compile(r'(?! )[\w ."-]{0,60}')


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def format_of(stream: IO[bytes], suffix: str) -> Format:
    start, named = first_bytes(stream, _START_BYTES), FORMATS.get(suffix, "text")
    if start.startswith(b"%PDF-"):
        return "pdf"
    if start.startswith(_ZIP) and named in ("workbook", "word"):
        return named
    by_start = (name for mark, name in _UNREAD_STARTS.items() if start.startswith(mark))
    if name := _UNREAD_SUFFIXES.get(suffix) or next(by_start, None):
        raise _not_read(name)
    if named in ("text", "mail") and _MBOX.match(start):
        return "mbox"
    if named == "text" and _MIME_MAIL.match(start):
        return "mail"
    return named


def format_of_text(start: str, text_field: str) -> Format:
    """Guess the format from the start, for standard input and vague names such as export.txt."""
    if _XML.match(start):
        raise _not_read("XML")
    if _JSON.match(start):
        return "json"
    top = re.split(r"[\r\n]", start)[:1]
    cells = first_row(top, find_delimiter(top)) or []
    # The spaces in "Images, text, sound" show that it is a sentence.
    is_header = len(cells) > 1 and all(map(_COLUMN_NAME.fullmatch, re.split(r"[,;\t|]", top[0])))
    return "table" if is_header and has_column(cells, text_field) else "text"


def _not_read(name: str) -> InputError:
    return InputError(
        f"It is {name}, which is not read. Save it as text, CSV, JSON, .docx or .xlsx, or unpack it."
    )
