"""Open a file as text, whatever its compression, encoding and line ends."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from attentionrank.errors import InputError

_SAMPLE_BYTES = 1 << 20
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_STRAY_BYTES = "attentionrank-windows-1252"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_windows_1252)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with path.open("rb") as file:
            stream = file if file.seekable() else io.BytesIO(file.read())
            is_gzip = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if is_gzip else stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError("The gzip file is damaged or cut short. Copy it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}. Check the path.") from error


def as_text(stream: IO[bytes], keep_line_ends: bool = False) -> IO[str]:
    encoding = _encoding(stream.read(_SAMPLE_BYTES))
    stream.seek(0)
    # A long file may show its first byte of a Windows code page only after the sample.
    errors = _STRAY_BYTES if encoding == "utf-8-sig" else "replace"
    return io.TextIOWrapper(stream, encoding, errors, newline="" if keep_line_ends else None)


def _encoding(sample: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if sample.startswith(mark):
            return encoding
    # Stray bytes among valid UTF-8 come from pasted text; the rest of the file is still UTF-8.
    valid = sample.decode("utf-8", "ignore")
    stray = len(sample) - len(valid.encode())
    cut_short = 3 * (len(sample) == _SAMPLE_BYTES)
    # UTF-16 without a mark is full of NULs; in UTF-8 they are a rare leftover.
    has_nuls = sample.count(0) > (0 if stray > cut_short else len(sample) // 20)
    if not has_nuls and stray <= len(valid.encode()) - len(valid) + cut_short:
        return "utf-8-sig"
    from charset_normalizer import from_bytes

    matches = from_bytes(sample)
    best = matches.best()
    if best is None or "\0\0" in str(best):
        raise InputError("It is not a text file. Save it as text, HTML, JSON Lines, CSV or PDF.")
    # Western text fits many code pages equally well, and Windows-1252 is by far the likeliest.
    western = any(
        "cp1252" in m.could_be_from_charset and m.chaos <= best.chaos + 0.1 for m in matches
    )
    return (
        "cp1252"
        if western and best.coherence - matches["cp1252"].coherence < 0.1
        else best.encoding
    )
