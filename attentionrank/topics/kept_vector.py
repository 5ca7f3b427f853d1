"""A text's vector as one short string, to keep beside the text in place of the encoder's work."""

from base64 import b64decode, b64encode
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from attentionrank.errors import InputError

_CHECKSUM_BYTES = 4


def vector_as_text(direction: NDArray[np.int8], version: str) -> str:
    numbers = direction.tobytes()
    return b64encode(numbers + _checksum(numbers, version)).decode()


def vector_from_text(text: str, version: str) -> NDArray[np.int8]:
    try:
        stored = b64decode(text, validate=True)
    except (ValueError, TypeError):
        stored = b""
    numbers, checksum = stored[:-_CHECKSUM_BYTES], stored[-_CHECKSUM_BYTES:]
    if not numbers or checksum != _checksum(numbers, version):
        raise InputError(
            "A kept vector is damaged, or another model or release made it. Read its text again."
        )
    return np.frombuffer(numbers, np.int8)


def _checksum(numbers: bytes, version: str) -> bytes:
    return crc32(numbers + version.encode()).to_bytes(_CHECKSUM_BYTES)
