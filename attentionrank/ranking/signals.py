"""What a fitted profile weighs. Each signal has a row a candidate, and a weight for each column."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from attentionrank.candidates.phrases import Candidate, Phrases
from attentionrank.corpus_stats import Frequencies
from attentionrank.model.encoder import Floats, Ints
from attentionrank.model.reader import Reading
from attentionrank.ranking.occurrences import Occurrences

Signals = dict[str, Floats]

_WORD_CLASSES = ("NN", "NNP", "JJ", "VBN", "VBG", "OF", "POS", "DT")
_CLASS_ROWS = np.eye(len(_WORD_CLASSES) + 1, len(_WORD_CLASSES), dtype=np.float32)
_TITLE_WORDS = 20
_SHORT_TEXT, _LONG_TEXT = 150, 6000


def measure(
    reading: Reading,
    phrases: Phrases,
    candidates: Sequence[Candidate],
    places: Occurrences,
    attention: Floats,
    frequencies: Frequencies | None,
) -> Signals:
    """`attention` is the accumulated attention, a column a head."""
    long = _longness(len(phrases.words))
    words = np.array([candidate.words for candidate in candidates])

    def by_length(*columns: ArrayLike) -> Floats:
        """The second half lets a weight change with the length of the text."""
        rows = np.array(columns, np.float32)
        return np.concatenate([rows, rows * long]).T

    log_count, whole = (
        np.log(places.counts),
        np.array([len(candidate.whole) for candidate in candidates]),
    )
    first, last = places.starts[places.first], places.starts[places.last]
    df = np.array([frequencies.counts.get(c.tag, 1) for c in candidates] if frequencies else [])
    in_title = first < min(phrases.sentences[0][1], _TITLE_WORDS)
    return {
        "attention": np.log(attention + 0.05 * places.counts[:, None]),
        "wording": _wording(reading, places),
        "count": by_length(log_count, log_count * (words == 1), np.log1p(whole), whole == 0),
        "position": by_length(np.log1p(first / 10), in_title, (last - first) / len(phrases.words)),
        "length": by_length(
            words == 1, words == 3, words > 3, [len(c.tag.encode()) < 3 for c in candidates]
        ),
        "shape": _shape(phrases, candidates, places, long),
        "df": _df(df, words == 1, frequencies),
        "facet": (
            (words > 1) & (df >= frequencies.widely_used) if frequencies else words < 0
        ).astype(np.float32),
    }


def _longness(words: int) -> float:
    """0 for an abstract, 1 for a whole paper."""
    return min(max(math.log(words / _SHORT_TEXT) / math.log(_LONG_TEXT / _SHORT_TEXT), 0), 1)


def _wording(reading: Reading, places: Occurrences) -> Floats:
    """The in-context vectors of the first and the last word: "novel approach" is no subject."""
    ends = (places.starts, places.ends - 1)
    return np.concatenate([places.mean(reading.vectors[end]) for end in ends], axis=1)


def _shape(
    phrases: Phrases, candidates: Sequence[Candidate], places: Occurrences, long: float
) -> Floats:
    """Parts of speech before, at the start of, within, at the end of and after it; and capitals."""
    classes = _CLASS_ROWS[[*map(_word_class, phrases.pos), -1]]
    starts, ends = places.starts, places.ends
    within = np.minimum(places.word_sums(classes), 1)
    around = places.mean(
        np.concatenate(
            [classes[starts - 1], classes[starts], within, classes[ends - 1], classes[ends]], axis=1
        )
    )
    heads = [phrases.words[end - 1] for end in ends[places.last].tolist()]
    writing = [
        [w[0].isupper() for w in heads],
        [w[1:] != w[1:].lower() for w in heads],
        [c.defined for c in candidates],
    ]
    is_name = around[:, 3 * len(_WORD_CLASSES) + _WORD_CLASSES.index("NNP")]
    return np.concatenate([around, np.array([*writing, is_name * long], np.float32).T], axis=1)


@cache
def _word_class(pos: str) -> int:
    name = "JJ" if pos.startswith("JJ") else pos.removesuffix("S") if pos.startswith("NN") else pos
    return _WORD_CLASSES.index(name) if name in _WORD_CLASSES else -1


def _df(df: Ints, is_one_word: NDArray[np.bool_], frequencies: Frequencies | None) -> Floats:
    """A phrase gains by being a term of the corpus, and loses by being everywhere."""
    share = (df - 1) / frequencies.documents if frequencies else np.zeros(len(is_one_word))
    known = np.log1p(200 * share)
    columns = [
        known,
        known * is_one_word,
        np.log1p(20 * share),
        is_one_word * (frequencies is None),
    ]
    return np.array(columns, np.float32).T
