"""Open a file as text, whatever its compression, encoding and line ends."""

import gzip
import io
import logging
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

import chardet

from attentionrank.errors import InputError

UNDECODED = re.compile("[\udc80-\udcff]")
"""What stands in the text for a byte that its encoding does not have."""
WRONG_ENCODING = (
    "It is not a text file, or not all in one encoding. "
    "Save it as UTF-8, or name a document's encoding with --encoding."
)
_SAMPLE_BYTES = 1 << 20
_COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*m")
"""A log that has many would be taken for a binary file."""

logger = logging.getLogger(__name__)


@contextmanager
def open_bytes(source: Path | IO[bytes]) -> Iterator[IO[bytes]]:
    """An unpacked stream that can be read more than once."""
    try:
        with ExitStack() as opened:
            stream = opened.enter_context(source.open("rb")) if isinstance(source, Path) else source
            if not stream.seekable():
                pipe, stream = stream, opened.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, stream)
            stream.seek(0)
            is_gzip = first_bytes(stream, 2) == b"\x1f\x8b"
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb")) if is_gzip else stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("The gzip file is damaged or cut short. Copy it again.") from error
    except UnicodeError as error:
        raise InputError(WRONG_ENCODING) from error
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Check the path.") from error


def first_bytes(stream: IO[bytes], count: int) -> bytes:
    start = stream.read(count)
    stream.seek(0)
    return start


def as_text(stream: IO[bytes], name: str, encoding: str | None) -> io.TextIOWrapper:
    if not encoding:
        sample = _COLOUR_CODE.sub(b"", first_bytes(stream, _SAMPLE_BYTES))
        encoding = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, exclude_encodings=["utf-7"])[
            "encoding"
        ]
        if encoding is None:
            raise InputError(WRONG_ENCODING)
        if not encoding.lower().startswith(("utf", "ascii")):
            logger.warning("%s: read as %s. If that is wrong, see --encoding.", name, encoding)
    # A file that starts as ASCII may go on as UTF-8.
    encoding = re.sub(r"(?i)^(utf[-_]?8|ascii)$", "utf-8-sig", encoding)
    return io.TextIOWrapper(stream, encoding, "surrogateescape")
