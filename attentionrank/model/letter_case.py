"""Tell the word head how each word is written, and how much its capitals can be trusted."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from attentionrank.model.encoder import Ints
from attentionrank.text.segmentation import Span

_SMALL, _CAPITALISED, _CAPITALS, _MIXED, _WITH_DIGIT, _NO_LETTER = range(6)
_SHAPES = 6
_ORDINARY, _ALL_SMALL, _TITLE, _SHOUTED = range(4)
LETTER_CASES = _SHAPES * 4 * 2
"""A word's shape, in its sentence's style, as the sentence's first word or a later one."""


def letter_cases(words: Sequence[str], sentences: Sequence[Span]) -> Ints:
    shapes = bytes(
        [_SMALL if word.islower() and word.isalpha() else _shape(word) for word in words]
    )
    has_capitals = any(shape in shapes for shape in (_CAPITALISED, _CAPITALS, _MIXED))
    cases = np.frombuffer(shapes, np.uint8).astype(np.int64)
    for start, end in sentences:
        if style := _style(shapes[start:end]) if has_capitals else _ALL_SMALL:
            cases[start:end] += style * _SHAPES
        cases[start] += LETTER_CASES // 2
    return cases


def _style(shapes: bytes) -> int:
    small, capitalised = shapes.count(_SMALL), shapes.count(_CAPITALISED)
    if shapes.count(_CAPITALS) > 2 * (small + capitalised) + 1:
        return _SHOUTED
    # A title keeps its articles and prepositions small.
    return _TITLE if capitalised > 1.5 * small and capitalised > 1 else _ORDINARY


@lru_cache(50_000)
def _shape(word: str) -> int:
    if not any(map(str.isalpha, word)):
        return _NO_LETTER
    if word.islower():
        return _SMALL
    if any(map(str.isdigit, word)):
        return _WITH_DIGIT
    if word.isupper() and len(word) > 1:
        return _CAPITALS
    return _CAPITALISED if word.istitle() or word[1:].islower() else _MIXED
