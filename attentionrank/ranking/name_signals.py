"""How likely one text makes each of its names to be a real person, place or organisation.

The word head also marks identifiers, products and dishes. A softmax regression weighs its
probabilities beside the way that the text writes the name. `training.fit_names` fits the weights.
"""

import hashlib
import json
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import accumulate
from math import log
from typing import NamedTuple

import numpy as np

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.names import GIVEN_NAMES, names_in_prose
from attentionrank.candidates.phrases import Phrases
from attentionrank.model.encoder import Floats
from attentionrank.model.reader import Reading
from attentionrank.model.word_head import name_kinds
from attentionrank.results import NAME_KINDS, NameKind
from attentionrank.text.countries import country
from attentionrank.text.languages import ENGLISH
from attentionrank.text.languages.english.lexicon import is_known
from attentionrank.text.segmentation import Span, longest

FIELD_KINDS = NAME_KINDS[:3]
"""The kinds that have a field. The regression's fourth class is everything else."""
ANY_ENCODER = "any"
"""The weights that use no word vectors."""
_WEIGHTS = files("attentionrank") / "data" / "names.json"
_NEAR = 5
_IDENTIFIER = re.compile(r"[a-z]{3}[A-Z]|[A-Z]{2}[a-z]{2}|^[a-z]+[A-Z]|\w\w\.\w\w|_")

KindProbabilities = Mapping[NameKind, float]


class TextSignals(NamedTuple):
    """What a text's words say of one name. The last nine are shares of its mentions."""

    bias: float
    mentions: float
    """The logarithm of the number of mentions."""
    is_one_word: float
    is_two_words: float
    is_acronym: float
    is_very_short: float
    is_identifier: float
    has_digit: float
    is_country: float
    has_given_name: float
    is_given_name: float
    is_ordinary_word: float
    ordinary_words: float
    """The share of its words that the English dictionary has."""
    is_defined: float
    proper_nouns: float
    """The share of its words that the head gives that part of speech."""
    marked: float
    """The share of its mentions that the head takes for a name."""
    also_in_lower_case: float
    """The share of mentions in lower case, if the name has a capital."""
    opens_sentence: float
    in_line_without_stop: float
    in_title_case: float
    """Mentions among words that mostly have a capital."""
    after_article: float
    after_preposition: float
    beside_capital: float
    """Mentions next to a capital, as in a heading or where the head has cut a name short."""
    linked_to_capital: float
    """Mentions that "and" or "of" joins to a capital: "Health and Human Services"."""


@dataclass(frozen=True)
class Measures:
    """A row for each name of a text that the head marks in its prose."""

    names: list[Candidate]
    text: Floats
    """The `TextSignals`."""
    head: Floats
    """The logarithms of the head's probabilities: of each kind, and of no name."""
    wording: Floats
    """The mean vector of the name's words."""


@dataclass(frozen=True)
class NameWeights:
    """The regression's weights. A matrix weighs that part of `Measures`, with a column a kind."""

    text: Floats
    head: Floats
    wording: Floats
    """The weights of the word vectors. Empty in those for any encoder."""
    sample: Mapping[str, float]
    """The weights of the `SampleSignals`, by their names."""

    def probabilities(self, measures: Measures) -> Floats:
        log_odds = measures.text @ self.text + measures.head @ self.head
        if self.wording.size:
            log_odds += measures.wording @ self.wording
        odds = np.exp(np.minimum(log_odds, 30))
        return np.asarray(odds / (1 + odds.sum(axis=1, keepdims=True)))


def kind_probabilities(
    measures: Measures | None, weights: NameWeights
) -> dict[str, KindProbabilities]:
    """Each name's probability of being of each kind, by its tag."""
    if measures is None:
        return {}
    rows = weights.probabilities(measures).tolist()
    return {
        name.tag: dict(zip(FIELD_KINDS, row, strict=True))
        for name, row in zip(measures.names, rows, strict=True)
    }


def marked_names(phrases: Phrases) -> list[tuple[Candidate, list[Span]]]:
    """The names that the head marks in a text's prose, each with those mentions."""
    marked = names_in_prose(phrases.names, phrases.prose) if phrases.names else set()
    return [
        (name, mentions)
        for name in (phrases.by_tag.values() if marked else ())
        if name.kind and (mentions := [place for place in name.places if place in marked])
    ]


def measure_names(reading: Reading, phrases: Phrases) -> Measures | None:
    found = marked_names(phrases)
    if not found:
        return None
    words = [[n for place in mentions for n in range(*place)] for _, mentions in found]
    rows, lengths = [n for some in words for n in some], list(map(len, words))
    starts, divisors = [0, *accumulate(lengths[:-1])], np.array(lengths, np.float32)[:, None]
    return Measures(
        [name for name, _ in found],
        np.array([_text_signals(*pair, phrases, reading.pos) for pair in found], np.float32),
        np.log(np.add.reduceat(name_kinds(reading.scores[rows]), starts) / divisors + 0.002),
        np.asarray(np.add.reduceat(reading.vectors[rows], starts) / divisors, np.float32),
    )


def _text_signals(
    name: Candidate, mentions: Sequence[Span], phrases: Phrases, pos: list[str]
) -> TextSignals:
    start, end = longest(mentions)
    words, language = phrases.words[start:end], phrases.prose.language
    written, is_one_word = " ".join(words), len(words) == 1
    ordinary = sum(is_known(word.lower()) for word in words) if language == ENGLISH else 0
    is_given = words[0].title() in GIVEN_NAMES
    in_lower_case = sum(phrases.words[first].islower() for first, _ in name.places)
    around = zip(*(_surroundings(place, phrases) for place in mentions), strict=True)
    return TextSignals(
        1,
        log(len(mentions)),
        is_one_word,
        len(words) == 2,
        is_one_word and written.isupper(),
        written.isascii() and len(written) < 3,
        bool(_IDENTIFIER.search(written)),
        any(map(str.isdigit, written)),
        bool(country(written, language, name.kind == "place")),
        is_given and not is_one_word,
        is_given and is_one_word,
        is_one_word and ordinary,
        ordinary / len(words),
        name.defined,
        sum(label in ("NNP", "NNPS") for label in pos[start:end]) / len(words),
        len(mentions) / len(name.places),
        0 if written.islower() else in_lower_case / len(name.places),
        *(sum(column) / len(mentions) for column in around),
    )


def _surroundings(mention: Span, phrases: Phrases) -> tuple[bool, ...]:
    """The last seven `TextSignals` of one mention."""
    (start, end), words, openings = mention, phrases.words, phrases.wording.openings
    (_, before), (_, after) = phrases.wording.neighbours(start, end)
    opening, stop = phrases.sentences[bisect_left(phrases.sentences, (start + 1, 0)) - 1]
    near = words[max(opening + 1, start - _NEAR) : start] + words[end : min(stop, end + _NEAR)]
    others = [word for word in near if word[0].isalpha()]
    sides = ((before, start - 1, start - 1, -1), (after, end, end + 1, 1))
    return (
        not before,
        words[stop - 1][-1].isalnum(),
        2 * sum(not word.islower() for word in others) >= len(others),
        before == "DT",
        before in ("IN", "TO"),
        any(pos and n not in openings and words[n][0].isupper() for pos, n, _, _ in sides),
        any(
            pos in ("CC", "OF") and edge not in openings and words[n + step][0].isupper()
            for pos, n, edge, step in sides
        ),
    )


@cache
def load_name_weights(word_head: str) -> NameWeights:
    """The weights for the encoder of that word head."""
    by_head = json.loads(_WEIGHTS.read_bytes())
    stored = by_head.get(word_head, by_head[ANY_ENCODER])
    by_signal = [stored["text"][signal] for signal in TextSignals._fields]
    parts = (by_signal, stored["head"], stored["wording"])
    text, head, wording = (np.array(part, np.float32) for part in parts)
    return NameWeights(text, head, wording, stored["sample"])


def name_weights_digest() -> str:
    return hashlib.sha256(_WEIGHTS.read_bytes()).hexdigest()[:8]
