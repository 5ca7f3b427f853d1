"""A linear classifier of lines, on hashed runs of bytes. `training/` fits its weights."""

from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np

KINDS = ("prose", "code", "courtesy", "closing", "notice", "header", "attribution", "forward")
LIKELY = 0.6
BUCKETS, _HEAD, _TAIL, _BATCH = 2**15, 120, 80, 2000  # A long line is judged by its ends.
WEIGHTS = Path(__file__).parents[2] / "data" / "line-kinds.npz"
_FOLD = bytes(range(256)).lower().replace(b"123456789", b"0" * 9)  # No case, and one digit.
# A multiplier that ends in zeros hashes only the first bytes of eight: here three, and six.
_HASHES = np.array([0x9E3779 << 40, 0xC2B2AE3D27D5 << 16], np.uint64)


def kinds_of(lines: list[str]) -> dict[str, str]:
    """The kind of each line. A line is prose unless another kind is likely."""
    (weights, bias), distinct, kinds = _weights(), list(set(lines)), dict[str, str]()
    for batch in (distinct[n : n + _BATCH] for n in range(0, len(distinct), _BATCH)):
        buckets, edges = features(batch)
        sums = np.add.reduceat(weights.take(buckets, axis=0), edges[:-1])
        logits = sums / np.sqrt(edges[1:] - edges[:-1])[:, None] + bias
        is_likely = np.exp(logits - logits.max(1, keepdims=True)).sum(1) < 1 / LIKELY
        kinds.update(zip(batch, map(KINDS.__getitem__, logits.argmax(1) * is_likely), strict=True))
    return kinds


def features(lines: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The buckets of all the lines' runs, and the edges between one line's and the next's."""
    read = (b[:_HEAD] + b[_HEAD:][-_TAIL:] for b in map(str.encode, lines))
    heads = [b"\n%.7b\n%.7b\n%b\0\0\0\0\0" % (b, b, b) for b in read]  # The opening counts thrice.
    joined = b"".join([*heads, bytes(7)]).translate(_FOLD)
    runs = np.ndarray((len(joined) - 7, 1), "<u8", joined, strides=(1, 1))
    runs = runs * (runs & 0xFF > 0)  # A run that begins in the padding would see the next line.
    edges = np.array([0, *accumulate(map(len, heads))]) * len(_HASHES)
    return (runs * _HASHES >> 49).view(np.int64).ravel(), edges


@cache
def _weights() -> tuple[np.ndarray, np.ndarray]:
    with np.load(WEIGHTS) as stored:
        return stored["weights"].astype(np.float32), stored["bias"]
