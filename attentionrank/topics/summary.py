"""All that topics need to know of a text, small enough to keep for a whole sample."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.phrases import Phrases
from attentionrank.model.encoder import Floats
from attentionrank.model.meaning import Meanings
from attentionrank.model.reader import Reading
from attentionrank.ranking.signals import title_end
from attentionrank.results import NameKind
from attentionrank.topics.arrays import as_bytes, from_bytes, pack_array, unpack_array
from attentionrank.topics.stems import stems

_OPENING_WORDS = 20
_MEANING_WORDS = 44
"""The upper layers read this many words. Their cost grows with it."""
_BEST_PHRASES = 18
_FURTHER_WORDS = 12
"""Names and long terms lead a text, but a plain word such as "football" may be its topic."""
_MOST_STEMMED_WORDS = 2500
_PLACES_LOOKED_AT = 4


class Mention(NamedTuple):
    """One of a text's leading phrases."""

    tag: str
    written: str
    kind: NameKind | None
    odds: float
    """From 0 to 1, as a share of the best phrase's."""
    times: int
    is_whole: bool
    in_title: bool
    in_brackets: bool
    """It stands nowhere else, as the name of a news agency often does."""
    sentences: Sequence[str]
    """The checksums of its first few sentences, to recognise a template."""


@dataclass(frozen=True)
class Summary:
    language: str
    direction: NDArray[np.int8]
    stems: NDArray[np.uint32]
    title_stems: int
    """How many of the stems are the title's."""
    mentions: list[Mention]
    """Best first."""
    labels: Sequence[str] = ()
    """The owner's own, if the text has any."""

    @property
    def vector(self) -> Floats:
        return from_bytes(self.direction)

    def as_json(self) -> list[Any]:
        arrays = pack_array(self.direction), pack_array(self.stems)
        return [self.language, *arrays, self.title_stems, self.mentions, list(self.labels)]

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> Self:
        language, direction, own_stems, title_stems, mentions, labels = stored
        mentions = [Mention(*mention) for mention in mentions]
        return cls(
            language,
            unpack_array(direction),
            unpack_array(own_stems),
            title_stems,
            mentions,
            labels,
        )


def summarise(
    reading: Reading,
    phrases: Phrases,
    ranking: Sequence[tuple[Candidate, float]],
    sentence_keys: Sequence[str],
    meanings: Meanings,
) -> Summary:
    """`ranking` has the candidates with their odds, best first."""
    language, title = reading.prose.language, title_end(phrases.sentences)
    words = (pair for pair in ranking[_BEST_PHRASES:] if pair[0].words == 1 and not pair[0].kind)
    leading = [*ranking[:_BEST_PHRASES], *islice(words, _FURTHER_WORDS)]
    return Summary(
        language,
        as_bytes(meanings.of_words(reading.vectors[_telling_words(phrases, ranking)])),
        np.array(stems(phrases.words[:_MOST_STEMMED_WORDS], language), np.uint32),
        len(stems(phrases.words[:title], language)),
        [_mention(*pair, phrases, sentence_keys) for pair in leading],
    )


def _telling_words(phrases: Phrases, ranking: Sequence[tuple[Candidate, float]]) -> list[int]:
    """The places of the first nouns, adjectives and verbs, each word once, and of the best phrases."""
    opening: dict[str, int] = {}
    for place, pos in enumerate(phrases.pos):
        if pos[:2] in ("NN", "JJ", "NA", "VB"):
            opening.setdefault(phrases.plain[place], place)
            if len(opening) == _OPENING_WORDS:
                break
    places = set(opening.values())
    for candidate, _ in ranking:
        if len(places) >= _MEANING_WORDS:
            break
        places.update(range(*candidate.places[0]))
    return sorted(places) or [0]


def _mention(candidate: Candidate, odds: float, phrases: Phrases, keys: Sequence[str]) -> Mention:
    words, places = phrases.words, candidate.places[:_PLACES_LOOKED_AT]
    sentences = [bisect_right(phrases.sentences, (start, len(words))) - 1 for start, _ in places]
    # The first word of a sentence has a capital whatever it is.
    inner = (
        own
        for own, n in zip(places, sentences, strict=True)
        if n and own[0] > phrases.sentences[n][0]
    )
    shown = candidate.shown if candidate.defined else next(inner, places[0])
    return Mention(
        candidate.tag,
        candidate.tag if candidate.renamed_from else phrases.prose.written(*shown),
        candidate.kind,
        round(odds, 3),
        len(candidate.places),
        bool(candidate.whole),
        places[0][0] < title_end(phrases.sentences),
        all(
            words[start - 1 : start] == ["("] and words[end : end + 1] == [")"]
            for start, end in places
        ),
        [keys[n] for n in sentences] if keys else [],
    )
