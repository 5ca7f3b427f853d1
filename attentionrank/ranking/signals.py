"""What a fitted profile weighs. Each signal has a row a candidate, and a weight for each column."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.phrases import Phrases
from attentionrank.frequencies import Frequencies
from attentionrank.model.encoder import Floats, Ints
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.results import NAME_KINDS
from attentionrank.text.pos import NUMBER_IN_NAME
from attentionrank.text.segmentation import Span

Signals = dict[str, Floats]

SIGNAL_WIDTHS = {
    "count": 8,
    "position": 6,
    "length": 8,
    "shape": 44,
    "kind": 7,
    "df": 4,
    "relevance": 1,
}
"""Tuned profiles are stored with these. A signal that needs more columns needs a new name."""

_WORD_CLASSES = ("NN", "NNP", "JJ", "VBN", "VBG", "OF", "POS", "DT")
_CLASS_ROWS = np.eye(len(_WORD_CLASSES) + 1, len(_WORD_CLASSES), dtype=np.float32)
_NAME_ROWS = {kind: row for row, kind in enumerate((None, *NAME_KINDS))}
_TITLE_WORDS = 20
_SHORT_TEXT, _LONG_TEXT = 150, 6000


def text_signals(
    phrases: Phrases, candidates: Sequence[Candidate], places: Occurrences, attention: Floats
) -> Signals:
    """All but the wording and df. `attention` is the accumulated attention, a column a head."""
    long = _longness(len(phrases.words))
    facts = [
        (c.words, len(c.whole), len(c.tag.encode()) < 3, c.defined, _NAME_ROWS[c.kind])
        for c in candidates
    ]
    words, whole, is_tiny, is_defined, kinds = as_columns(facts)

    def by_length(*columns: ArrayLike) -> Floats:
        """The second half lets a weight change with the length of the text."""
        rows = np.array(columns, np.float32)
        return np.concatenate([rows, rows * long]).T

    log_count, is_one_word = np.log(places.counts), words == 1
    first, last = places.starts[places.first], places.starts[places.last]
    in_title = first < title_end(phrases.sentences)
    is_part = whole == 0
    subject = [is_part & is_one_word, in_title & is_one_word, (kinds > 0) & ~is_one_word]
    return {
        "attention": np.log(attention + 0.05 * places.counts[:, None]),
        "count": by_length(log_count, log_count * is_one_word, np.log1p(whole), is_part),
        "position": by_length(np.log1p(first / 10), in_title, (last - first) / len(phrases.words)),
        "length": by_length(is_one_word, words == 3, words > 3, is_tiny),
        "shape": _shape(phrases, places, is_defined, long),
        "kind": np.array(
            [*subject, *(kinds == np.arange(1, len(_NAME_ROWS))[:, None])], np.float32
        ).T,
    }


def as_columns(rows: Sequence[tuple[int, ...]]) -> Ints:
    """`np.array(rows).T`, without its slow search for the rows' shape and type."""
    return np.fromiter(chain.from_iterable(rows), np.int64).reshape(len(rows), -1).T


def title_end(sentences: Sequence[Span]) -> int:
    """The first sentence stands for the title."""
    return min(sentences[0][1], _TITLE_WORDS)


def _longness(words: int) -> float:
    """0 for an abstract, 1 for a whole paper."""
    return min(max(math.log(words / _SHORT_TEXT) / math.log(_LONG_TEXT / _SHORT_TEXT), 0), 1)


def wording(vectors: Floats, places: Occurrences) -> Floats:
    """The in-context vectors of the first and the last word: "novel approach" is no subject."""
    ends = (places.starts, places.ends - 1)
    return np.concatenate([places.mean(vectors[end]) for end in ends], axis=1)


def weighed_wording(vectors: Floats, places: Occurrences, weights: Floats) -> Floats:
    """`wording(…) @ weights`, without a row of several hundred numbers for every place."""
    as_first, as_last = vectors @ weights.reshape(2, vectors.shape[1], -1)
    return places.mean(as_first[places.starts] + as_last[places.ends - 1])


def _shape(phrases: Phrases, places: Occurrences, is_defined: Ints, long: float) -> Floats:
    """Parts of speech before, at the start of, within, at the end of and after it; and capitals."""
    classes = _CLASS_ROWS[[*map(_word_class, phrases.pos), -1]]
    starts, ends = places.starts, places.ends
    within = np.minimum(places.word_sums(classes), 1)
    # Past an end of the sentence stands no word, which is the last row.
    is_edge = np.zeros(len(classes), bool)
    is_edge[[start for start, _ in phrases.sentences]] = True
    outside = np.where(is_edge[starts], -1, starts - 1), np.where(is_edge[ends], -1, ends)
    before, after, first, last = (classes[place] for place in (*outside, starts, ends - 1))
    around = places.mean(np.concatenate([before, first, within, last, after], axis=1))
    heads = [phrases.words[end - 1] for end in ends[places.last].tolist()]
    writing = [
        [w[0].isupper() for w in heads],
        [w[1:] != w[1:].lower() for w in heads],
        is_defined,
    ]
    is_name = around[:, 3 * len(_WORD_CLASSES) + _WORD_CLASSES.index("NNP")]
    return np.concatenate([around, np.array([*writing, is_name * long], np.float32).T], axis=1)


@cache
def _word_class(pos: str) -> int:
    if pos in ("NAME", NUMBER_IN_NAME):
        pos = "NNP"
    name = "JJ" if pos.startswith("JJ") else pos.removesuffix("S") if pos.startswith("NN") else pos
    return _WORD_CLASSES.index(name) if name in _WORD_CLASSES else -1


def df_signal(df: Ints, is_one_word: NDArray[np.bool_], frequencies: Frequencies | None) -> Floats:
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
