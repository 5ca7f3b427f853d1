"""The text of workbooks, Word files and PDFs, each through its library."""

import logging
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from attentionrank.errors import InputError
from attentionrank.files.limits import MAX_OFFICE_BYTES, MAX_WORD_XML_BYTES
from attentionrank.files.table_layout import Numbered


def sheets(stream: IO[bytes]) -> Iterator[tuple[str, Iterator[Numbered]]]:
    """The name and rows of each visible sheet. A formula gives its saved value."""
    with _reading("workbook", extra="office"):
        from openpyxl import load_workbook

        _check_unpacked_size(stream, MAX_OFFICE_BYTES)
        # It warns of styles and extensions that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        with closing(load_workbook(stream, read_only=True, data_only=True)) as workbook:
            for sheet in workbook.worksheets:
                if sheet.sheet_state == "visible":
                    yield sheet.title, _rows(sheet)


def word_text(stream: IO[bytes]) -> str:
    with _reading("Word file", extra="office"):
        from docx import Document

        _check_unpacked_size(stream, MAX_OFFICE_BYTES)
        _check_unpacked_size(stream, MAX_WORD_XML_BYTES, suffix=".xml")
        # Paragraphs stand in tables too, and runs within tracked insertions and links.
        # A text box has paragraphs within a paragraph, and a copy of them for older programs.
        body = Document(stream).element.body
        paragraphs: dict[Any, list[str]] = {paragraph: [] for paragraph in body.xpath(".//w:p")}
        for run in body.xpath(
            ".//w:p//w:r[not(ancestor::w:moveFrom or ancestor::*[local-name() = 'Fallback'])]"
        ):
            paragraphs[run.xpath("ancestor::w:p[1]")[0]].append(run.text)
        return "\n\n".join(filter(str.strip, map("".join, paragraphs.values())))


def pdf_text(stream: IO[bytes]) -> str:
    with _reading("PDF", extra="pdf"):
        from pypdf import PdfReader

        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        text = "\n".join(page.extract_text() for page in PdfReader(stream).pages)
    if not text.strip():
        raise InputError("The PDF holds no text, as a scan does not. Run OCR on it first.")
    return text


def _rows(sheet: Any) -> Iterator[Numbered]:
    with _reading("workbook", extra="office"):
        sheet.reset_dimensions()  # Some programs state too few rows.
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = ["" if value is None else str(value) for value in values]
            if any(map(str.strip, cells)):
                yield number, cells


def _check_unpacked_size(stream: IO[bytes], limit: int, suffix: str = "") -> None:
    with zipfile.ZipFile(stream) as archive:
        size = sum(part.file_size for part in archive.infolist() if part.filename.endswith(suffix))
    if size > limit:
        raise InputError(f"It unpacks to over {limit:,} bytes. Save it as CSV or text.")


@contextmanager
def _reading(kind: str, extra: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"Reading a {kind} needs the `{extra}` extra. Install it.") from error
    except Exception as error:  # A damaged file can raise anything in these libraries.
        raise InputError(f"The {kind} is damaged or has a password. Save it again.") from error
