"""What both back ends take and give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Depth:
    """How far into the model a pass goes. A layer's attention costs a fifth of the layer."""

    layers: float
    """The number of layers. A half lacks the feed-forward part, two thirds of a layer's cost."""
    attention_layers: int


class Window(NamedTuple):
    """The word pieces that the encoder reads at once."""

    ids: Ints
    first: Ints
    """The place in `ids` of each word's first piece."""
    last: Ints
    letter_cases: Ints
    """The letter case of each word, which only the word head reads."""

    @classmethod
    def of_pieces(cls, ids: Ints) -> Self:
        """A window that takes each piece for a word."""
        return cls(ids, np.arange(len(ids)), np.arange(len(ids)), np.zeros_like(ids))


class Encoding(NamedTuple):
    attention: Floats
    """Words by heads, layer after layer: what a word's pieces receive from their window."""
    vectors: Floats
    """Words by width: the mean over a word's pieces of the last layer run."""
    scores: Floats
    """Words by the outputs of the word head; no columns without one."""


class Encoder(Protocol):
    def encode(self, windows: Sequence[Window]) -> list[Encoding]: ...
