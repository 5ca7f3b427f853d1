"""What the acceptance network reads, beside the word vectors. Each signal has a row a candidate."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.filters import counted_tag
from attentionrank.candidates.phrases import Phrases
from attentionrank.frequencies import LEAST_COUNT, Frequencies
from attentionrank.model.encoder import Floats, Ints
from attentionrank.model.subwords import SubwordTokenizer
from attentionrank.ranking.occurrences import Occurrences
from attentionrank.ranking.signals import Signals, as_columns, title_end

Columns = list[tuple[str, Floats]]
"""Blocks of columns, each with the name of the signal that an explanation credits it to."""

OF_WHOLE_TEXT = "text"
"""The name of the columns in which a text's candidates do not differ."""
KEY_ODDS = "key odds"
"""The name of the columns that hold each part of the fitted weights' log odds, and then their sum."""
_FROM_WEIGHED = ("count", "position", "length", "shape", "kind")
_STEM_LETTERS = 6


def of_text(
    phrases: Phrases,
    candidates: Sequence[Candidate],
    places: Occurrences,
    weighed: Signals,
    relevance: Floats,
    tokenizer: SubwordTokenizer,
) -> Columns:
    """`weighed` has the signals of the fitted weights, and `relevance` has a row a word."""
    words, (_, first_end), title = phrases.words, phrases.sentences[0], title_end(phrases.sentences)
    stems = [word[:_STEM_LETTERS] for word in phrases.plain]
    counts, in_title = Counter(stems), set(stems[:title])
    pieces = list(map(tokenizer.cut, words))
    # A vocabulary of word pieces is in order of frequency, so a high number means a rare word.
    numbers = chain(map(counts.__getitem__, stems), map(len, pieces), map(max, pieces))
    logs = np.log1p(np.fromiter(numbers, np.int64).reshape(3, -1))
    flags = np.zeros((2, len(words)))
    flags[0], flags[1, list(phrases.prose.lowered)] = [stem in in_title for stem in stems], 1
    by_word = np.concatenate([logs.T, flags.T, relevance], axis=1, dtype=np.float32)
    mean_of_words = places.word_sums(by_word) / (places.ends - places.starts)[:, None]
    pairs = np.stack([mean_of_words, by_word[places.ends - 1]], axis=2, dtype=np.float32)
    by_phrase = places.mean(pairs.reshape(len(pairs), -1))

    facts = [(c.needs_df, len(c.whole), c.words, (c.whole or c.places)[0][0]) for c in candidates]
    needs_df, whole, length, first_whole = as_columns(facts).astype(np.float32)
    first = places.starts[places.first]
    opening = [
        first < first_end,
        (first_whole < title) * (whole > 0),
        (first < title) * length / title,
    ]
    of_all = [math.log(len(words)), math.log(first_end), words[first_end - 1] == "."]
    return [
        *((name, weighed[name]) for name in _FROM_WEIGHED if name in weighed),
        ("count", by_phrase[:, :2]),
        ("wording", by_phrase[:, 2:6]),
        ("position", by_phrase[:, 6:10]),
        ("relevance", by_phrase[:, 10:]),
        ("shape", np.array([needs_df, whole / places.counts]).T),
        ("position", np.array(opening, np.float32).T),
        (OF_WHOLE_TEXT, np.full((len(candidates), len(of_all)), of_all, np.float32)),
    ]


def prominent_tags(phrases: Phrases) -> list[str]:
    """The tags that stand in a text's title, or more than once."""
    title = title_end(phrases.sentences)
    return [
        tag
        for tag, phrase in phrases.by_tag.items()
        if len(phrase.places) > 1 or phrase.places[0][0] < title
    ]


def of_corpus(
    candidates: Sequence[Candidate], parts: Signals, df: Ints, frequencies: Frequencies | None
) -> Columns:
    """`parts` add up to the log odds that people would choose a candidate as a keyphrase."""
    key_odds = np.array([*parts.values(), sum(parts.values())], np.float32).T
    shares = np.exp(key_odds[:, -1] - key_odds[:, -1].max())
    rivals = float(shares.sum())
    of_all = [math.log(rivals), math.log(len(candidates)), frequencies is not None]
    usage = np.zeros((5, len(candidates)), np.float32)
    if frequencies:
        known = np.where(df < LEAST_COUNT, 0, df)
        prominent = np.zeros(len(candidates))
        for number in np.flatnonzero(known).tolist():
            prominent[number] = frequencies.prominent(counted_tag(candidates[number], frequencies))
        usage[:3] = np.log1p(
            np.array([200 * known, 20 * known, 200 * prominent]) / frequencies.documents
        )
        usage[3:] = known >= frequencies.widely_used, prominent / (known + LEAST_COUNT)
    return [
        (KEY_ODDS, key_odds - shares @ key_odds / rivals),
        ("df", usage.T),
        (OF_WHOLE_TEXT, np.full((len(candidates), len(of_all)), of_all, np.float32)),
    ]


def joined(columns: Columns) -> Floats:
    return np.concatenate([block for _, block in columns], axis=1)
