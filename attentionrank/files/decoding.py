"""Open a file as text, whatever its compression, encoding and line ends."""

import codecs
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
    """The text as UTF-8, unless the caller or chardet names another encoding."""
    named = (
        encoding
        or chardet.detect(
            first_bytes(stream, _SAMPLE_BYTES), max_bytes=_SAMPLE_BYTES, exclude_encodings=["utf-7"]
        )["encoding"]
    )
    if named is None or codecs.lookup(named).name in ("ascii", "utf-8"):
        named = "utf-8-sig"
    if not (encoding or named.lower().startswith("utf")):
        logger.warning("%s: read as %s. If that is wrong, see --encoding.", name, named)
    return io.TextIOWrapper(stream, named, "surrogateescape")
