"""All that topics need to know of a text, small enough to keep for a whole sample."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.phrases import Phrases
from attentionrank.model.embedder import Embedder
from attentionrank.model.reader import Reading
from attentionrank.ranking.signals import title_end
from attentionrank.results import NameKind
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span
from attentionrank.topics.arrays import as_bytes
from attentionrank.topics.stems import SENTENCE_END, sentence_stems, word_stems

_BEST_PHRASES = 18
_FURTHER_WORDS = 12
"""Names and long terms lead a text, but a plain word such as "football" may be its topic."""
_MOST_STEMMED_WORDS = 2500
_PLACES_LOOKED_AT = 4


class LeadingPhrase(NamedTuple):
    """One of a text's leading phrases."""

    tag: str
    written: str
    place: Span
    """The words that give `written`."""
    kind: NameKind | None
    times: int
    is_whole: bool
    in_title: bool
    in_brackets: bool
    """It stands nowhere else, as the name of a news agency often does."""
    sentences: Sequence[int]
    """The numbers of its first few sentences, to recognise a template."""


@dataclass(frozen=True)
class Words:
    """What a text says of topics without any model."""

    stems: NDArray[np.uint32]
    title_stems: int
    """How many of the stems are the title's."""
    in_capitals: frozenset[int] | None
    """The stems that it writes in capitals. None for a text that is all in lower case."""


@dataclass(frozen=True)
class Summary:
    language: str
    direction: NDArray[np.int8]
    """Its vector, with a byte for each number."""
    words: Words
    mentions: list[LeadingPhrase]
    """Best first."""
    sentence_keys: Sequence[str]


def summarise(
    reading: Reading,
    phrases: Phrases,
    ranking: Sequence[Candidate],
    sentence_keys: Sequence[str],
    embedder: Embedder,
) -> Summary:
    """`ranking` has the candidates, best first."""
    plain = (phrase for phrase in ranking[_BEST_PHRASES:] if phrase.words == 1 and not phrase.kind)
    leading = [*ranking[:_BEST_PHRASES], *islice(plain, _FURTHER_WORDS)]
    openings = [start for start, _ in phrases.sentences]
    return Summary(
        reading.prose.language,
        as_bytes(embedder.of_text(reading, partial(_salient_words, phrases, ranking))),
        words_of(reading.prose),
        [_mention(candidate, phrases, openings) for candidate in leading],
        sentence_keys,
    )


def words_of(prose: Prose) -> Words:
    code, words, stems = prose.language, prose.words[:_MOST_STEMMED_WORDS], list[int]()
    for start, end in prose.sentences:
        if start >= len(words):
            break
        stems += [*sentence_stems(words[start:end], code), SENTENCE_END]
    capitalised = [word for word in words if not word.islower() and word != word.lower()]
    acronyms = (word for word in capitalised if word[:2].isupper())
    return Words(
        np.array(stems, np.uint32),
        len(sentence_stems(words[: title_end(prose.sentences)], code)),
        frozenset(stem for word in acronyms for stem in word_stems(word, code))
        if capitalised
        else None,
    )


def _salient_words(phrases: Phrases, ranking: Sequence[Candidate], count: int) -> list[int]:
    """The places of the first nouns, adjectives and verbs, each word once, and of the best phrases."""
    opening: dict[str, int] = {}
    for place, pos in enumerate(phrases.pos):
        if pos[:2] in ("NN", "JJ", "NA", "VB"):
            opening.setdefault(phrases.plain[place], place)
            if len(opening) == count // 2:
                break
    places = set(opening.values())
    for candidate in ranking:
        if len(places) >= count:
            break
        places.update(range(*candidate.places[0]))
    return sorted(places) or [0]


def _mention(candidate: Candidate, phrases: Phrases, openings: Sequence[int]) -> LeadingPhrase:
    """`openings` has the first word of each sentence."""
    words, places = phrases.words, candidate.places[:_PLACES_LOOKED_AT]
    sentences, shown, in_brackets = [], None, True
    for start, end in places:
        sentence = bisect_right(openings, start) - 1
        sentences.append(sentence)
        # The first word of a sentence has a capital whatever it is.
        if not shown and sentence and start > openings[sentence]:
            shown = start, end
        in_brackets = in_brackets and words[start - 1 : start] + words[end : end + 1] == ["(", ")"]
    shown = candidate.shown if candidate.defined else shown or places[0]
    return LeadingPhrase(
        candidate.tag,
        phrases.prose.written(*shown),
        shown,
        candidate.kind,
        len(candidate.places),
        bool(candidate.whole),
        places[0][0] < title_end(phrases.sentences),
        in_brackets,
        sentences,
    )
