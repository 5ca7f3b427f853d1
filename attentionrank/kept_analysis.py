"""What the model said of a text, without its words, to store until the corpus is counted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from attentionrank.analysis import Analysis
from attentionrank.candidates.candidate import Candidate
from attentionrank.ranking.name_signals import KindProbabilities
from attentionrank.ranking.scoring import Measured
from attentionrank.text.pos import NameSpan
from attentionrank.topics.arrays import pack_array, unpack_array


@dataclass(frozen=True)
class KeptAnalysis:
    """The parts of an `Analysis` that need the model. `Pipeline.restore` works out the rest."""

    language: str
    pos: list[str]
    name_spans: list[NameSpan]
    name_kinds: list[KindProbabilities]
    places: list[int]
    """Where each candidate first starts and ends, which tells whose the signals are."""
    measured: Measured
    direction: NDArray[np.int8] | None
    """The text's vector, if it was read for topics."""

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        return cls(
            analysis.prose.language,
            analysis.pos,
            analysis.name_spans,
            list(analysis.names.values()),
            first_places(analysis.candidates),
            analysis.measured,
            analysis.summary.direction if analysis.summary else None,
        )

    def as_json(self) -> list[Any]:
        measured = self.measured
        parts = np.array(list(measured.parts.values()))
        arrays = [parts, measured.df_weights, measured.hidden, self.direction]
        packed = [None if array is None else pack_array(array) for array in arrays]
        of_words = [self.language, self.pos, self.name_spans, self.name_kinds, self.places]
        return [*of_words, list(measured.parts), packed]

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> Self:
        language, pos, spans, name_kinds, places, signals, packed = stored
        parts, df_weights, hidden, direction = (text and unpack_array(text) for text in packed)
        measured = Measured(dict(zip(signals, parts, strict=True)), df_weights, hidden)
        name_spans = [NameSpan(*span) for span in spans]
        return cls(language, pos, name_spans, name_kinds, places, measured, direction)


def first_places(candidates: Sequence[Candidate]) -> list[int]:
    return [edge for candidate in candidates for edge in candidate.places[0]]
