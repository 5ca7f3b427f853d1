"""What a fitted profile weighs. Each signal has a row a candidate, and a weight for each column."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray

from attentionrank.frequencies import Frequencies
from attentionrank.model.encoder import Floats, Ints
from attentionrank.ranking.candidate_table import CandidateTable, as_floats
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.results import NAME_KINDS
from attentionrank.text.pos import NUMBER_IN_NAME
from attentionrank.text.segmentation import Span

Signals = dict[str, Floats]

# A signal that needs more columns needs a new name.
SIGNAL_WIDTHS = {
    "count": 8,
    "position": 6,
    "length": 8,
    "shape": 44,
    "kind": 7,
    "df": 4,
    "relevance": 1,
}
"""The number of columns of each signal, with which tuned profiles are stored."""

_WORD_CLASSES = ("NN", "NNP", "JJ", "VBN", "VBG", "OF", "POS", "DT")
_CLASS_ROWS = np.eye(len(_WORD_CLASSES) + 1, len(_WORD_CLASSES), dtype=np.float32)
_NAME_ROWS = {kind: row for row, kind in enumerate((None, *NAME_KINDS))}
_TITLE_WORDS = 20
_SHORT_TEXT, _LONG_TEXT = 150, 6000


def text_signals(table: CandidateTable, attention: Floats) -> Signals:
    """All signals but the wording and df. `attention` is accumulated, a column a head."""
    places, words, first = table.places, table.words, table.first
    lengths = [len(phrases.words) for phrases in table.phrases]
    long = table.for_rows(as_floats(list(map(_longness, lengths))))

    def by_length(*columns: ArrayLike) -> Floats:
        """Double the columns. The second half lets a weight change with the length of the text."""
        rows = np.array(columns, np.float32)
        return np.concatenate([rows, rows * long]).T

    log_count, is_one_word, is_part = np.log(places.counts), words == 1, table.whole == 0
    in_title = first < table.for_rows([title_end(phrases.sentences) for phrases in table.phrases])
    spread = (places.starts[places.last] - places.starts[places.first]) / table.for_rows(lengths)
    is_tiny = as_floats([len(candidate.tag.encode()) for candidate in table.candidates]) < 3
    kinds = as_floats([_NAME_ROWS[candidate.kind] for candidate in table.candidates])
    subject = [is_part & is_one_word, in_title & is_one_word, (kinds > 0) & ~is_one_word]
    is_of_kind = kinds == np.arange(1, len(_NAME_ROWS))[:, None]
    return {
        "attention": np.log(attention + 0.05 * places.counts[:, None]),
        "count": by_length(log_count, log_count * is_one_word, np.log1p(table.whole), is_part),
        "position": by_length(np.log1p(first / 10), in_title, spread),
        "length": by_length(is_one_word, words == 3, words > 3, is_tiny),
        "shape": _shape(table, long),
        "kind": np.array([*subject, *is_of_kind], np.float32).T,
    }


def title_end(sentences: Sequence[Span]) -> int:
    """Where a text's title ends. The first sentence stands for it."""
    return min(sentences[0][1], _TITLE_WORDS)


def _longness(words: int) -> float:
    """How long a text is, from 0 for an abstract to 1 for a whole paper."""
    return min(max(math.log(words / _SHORT_TEXT) / math.log(_LONG_TEXT / _SHORT_TEXT), 0), 1)


def wording(vectors: Floats, places: Occurrences) -> Floats:
    """The in-context vectors of the first and the last word: "novel approach" is no subject."""
    ends = (places.starts, places.ends - 1)
    return np.concatenate([places.mean(vectors[end]) for end in ends], axis=1)


def weighed_wording(
    vectors: Sequence[Floats], places: Occurrences, weights: Sequence[Floats]
) -> Floats:
    """Compute `wording(…) @ weights` without a row of several hundred numbers for every place.

    Each text has its own vectors and weights.
    """
    products = [v @ w.reshape(2, v.shape[1], -1) for v, w in zip(vectors, weights, strict=True)]
    as_first, as_last = np.concatenate(products, axis=1)
    return places.mean(as_first.take(places.starts, axis=0) + as_last.take(places.ends - 1, axis=0))


def _shape(table: CandidateTable, long: Floats) -> Floats:
    """Parts of speech before, at the start of, within, at the end of and after it; and capitals."""
    places, starts, ends = table.places, table.places.starts, table.places.ends
    pos = chain.from_iterable(phrases.pos for phrases in table.phrases)
    classes = np.fromiter(chain(map(_word_class, pos), [-1]), np.int64)
    within = np.minimum(places.word_sums(_CLASS_ROWS.take(classes, axis=0)), 1)
    # Past an end of the sentence stands no word, which is the last of the classes.
    is_edge = np.zeros(len(classes), bool)
    for phrases, offset in zip(table.phrases, table.offsets, strict=True):
        is_edge[[offset + start for start, _ in phrases.sentences]] = True
    outside = np.where(is_edge[starts], -1, starts - 1), np.where(is_edge[ends], -1, ends)
    before, after, first, last = _CLASS_ROWS.take(classes.take([*outside, starts, ends - 1]), 0)
    around = places.mean(np.concatenate([before, first, within, last, after], axis=1))
    words = list(chain.from_iterable(phrases.words for phrases in table.phrases))
    heads = [words[end - 1] for end in ends[places.last].tolist()]
    writing = [
        as_floats([head[0].isupper() for head in heads]),
        as_floats([not head.islower() and head[1:] != head[1:].lower() for head in heads]),
        as_floats([candidate.defined for candidate in table.candidates]),
    ]
    is_name = around[:, 3 * len(_WORD_CLASSES) + _WORD_CLASSES.index("NNP")]
    return np.column_stack([around, *writing, is_name * long])


@cache
def _word_class(pos: str) -> int:
    if pos in ("NAME", NUMBER_IN_NAME):
        pos = "NNP"
    name = "JJ" if pos.startswith("JJ") else pos.removesuffix("S") if pos.startswith("NN") else pos
    return _WORD_CLASSES.index(name) if name in _WORD_CLASSES else -1


def df_signal(df: Ints, is_one_word: NDArray[np.bool_], frequencies: Frequencies | None) -> Floats:
    """The signal by which a term of the corpus gains, and a phrase that is everywhere loses."""
    share = (df - 1) / frequencies.documents if frequencies else np.zeros(len(is_one_word))
    known = np.log1p(200 * share)
    columns = [known, known * is_one_word, np.log1p(20 * share), is_one_word * (not frequencies)]
    return np.array(columns, np.float32).T
