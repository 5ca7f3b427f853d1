"""A MinHash of a text: it tells an edit from another text, and is too short to give the text away."""

import random
from zlib import crc32

_GRAM = 6
_MOST_CHARACTERS = 5000
_PRIME = 2**61 - 1
_PERMUTATIONS = [
    (int(rng.random() * _PRIME) + 1, int(rng.random() * _PRIME))
    for rng in map(random.Random, range(64))
]
_LEAST_SHARED = 0.4
"""The share of digits that two hashes must have in common to count as similar.

Unrelated texts share about a tenth, and a text with a tenth of its words changed about three
quarters.
"""


def similarity_hash(text: str) -> str:
    """A text's MinHash: for each permutation, one hex digit of its character runs' least hash."""
    plain = " ".join(text.casefold().split())[:_MOST_CHARACTERS]
    starts = range(max(1, len(plain) - _GRAM + 1))
    grams = {crc32(plain[start : start + _GRAM].encode(errors="replace")) for start in starts}
    least = (min((a * gram + b) % _PRIME for gram in grams) for a, b in _PERMUTATIONS)
    return "".join(f"{number % 16:x}" for number in least)


def are_similar(first: str, second: str) -> bool:
    """Whether two hashes are those of one text, before and after a small edit."""
    return sum(a == b for a, b in zip(first, second, strict=True)) >= _LEAST_SHARED * len(first)
