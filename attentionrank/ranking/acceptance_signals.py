"""What the acceptance network reads, beside the word vectors. Each signal has a row a candidate."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.filters import counted_tag
from attentionrank.candidates.phrases import Phrases
from attentionrank.frequencies import LEAST_COUNT, Frequencies
from attentionrank.model.encoder import Floats, Ints
from attentionrank.ranking import relevance
from attentionrank.ranking.candidate_table import CandidateTable, as_floats
from attentionrank.ranking.signals import Signals, title_end

Columns = list[tuple[str, Floats]]
"""Blocks of columns, each with the name of the signal that an explanation credits it to."""

OF_WHOLE_TEXT = "text"
"""The name of the columns in which a text's candidates do not differ."""
KEY_ODDS = "key odds"
"""The name of the columns that hold each part of the fitted weights' log odds, and then their sum."""
_FROM_WEIGHED = ("count", "position", "length", "shape", "kind")
_STEM_LETTERS = 6


def of_text(table: CandidateTable, weighed: Signals, centre: Floats) -> Columns:
    """The columns that hold for any corpus. `weighed` has the signals of the fitted weights."""
    places, first = table.places, table.first
    by_word = _word_columns(table, centre)
    mean_of_words = places.word_sums(by_word) / places.lengths[:, None]
    pairs = np.stack([mean_of_words, by_word.take(places.ends - 1, axis=0)], axis=2)
    by_phrase = places.mean(pairs.reshape(len(pairs), -1))
    needs_df = as_floats([candidate.needs_df for candidate in table.candidates])
    first_whole = as_floats([c.whole[0][0] if c.whole else math.inf for c in table.candidates])
    facts = np.array(list(map(_text_facts, table.phrases)), np.float32)
    title, first_end, *of_all = table.for_rows(facts).T
    opening = [first < first_end, first_whole < title, (first < title) * table.words / title]
    return [
        *((name, weighed[name]) for name in _FROM_WEIGHED if name in weighed),
        ("count", by_phrase[:, :2]),
        ("wording", by_phrase[:, 2:6]),
        ("position", by_phrase[:, 6:10]),
        ("relevance", by_phrase[:, 10:]),
        ("shape", np.column_stack([needs_df, table.whole / places.counts])),
        ("position", np.column_stack(opening)),
        (OF_WHOLE_TEXT, np.column_stack(of_all)),
    ]


def _text_facts(phrases: Phrases) -> tuple[float, ...]:
    """Where the title and the first sentence end, and then the columns of the whole text."""
    words, (_, first_end) = phrases.words, phrases.sentences[0]
    of_all = math.log(len(words)), math.log(first_end), words[first_end - 1] == "."
    return title_end(phrases.sentences), first_end, *of_all


def _word_columns(table: CandidateTable, centre: Floats) -> Floats:
    """A row a word: its count, its rarity, whether it is in the title or lowered, and its relevance."""
    counts, in_title, lowered = list[int](), list[bool](), list[int]()
    for phrases, offset in zip(table.phrases, table.offsets, strict=True):
        stems = [word[:_STEM_LETTERS] for word in phrases.plain]
        counts += map(Counter(stems).__getitem__, stems)
        in_title += map(set(stems[: title_end(phrases.sentences)]).__contains__, stems)
        lowered += (offset + word for word in phrases.prose.lowered)
    is_lowered = np.zeros(len(counts), np.float32)
    is_lowered[lowered] = 1
    pieces = [reading.pieces for reading in table.readings]
    # A vocabulary of word pieces is in order of frequency, so a high number means a rare word.
    rarest = np.concatenate([np.maximum.reduceat(ids, bounds[:-1]) for ids, bounds in pieces])
    lengths = np.concatenate([bounds[1:] - bounds[:-1] for _, bounds in pieces])
    logs = np.log1p(np.array([as_floats(counts), lengths, rarest], np.float32))
    return np.column_stack(
        [*logs, as_floats(in_title), is_lowered, relevance.of_words(table, centre)]
    )


def prominent_tags(phrases: Phrases) -> list[str]:
    """The tags that stand in a text's title, or more than once."""
    title = title_end(phrases.sentences)
    return [
        tag
        for tag, phrase in phrases.by_tag.items()
        if len(phrase.places) > 1 or phrase.places[0][0] < title
    ]


def of_corpus(
    candidates: Sequence[Candidate],
    parts: Signals,
    df: Ints,
    frequencies: Frequencies | None,
    starts: Sequence[int] = (0,),
) -> Columns:
    """The columns that need the corpus. `parts` add up to the log odds of being a keyphrase.

    With the candidates of several texts, `starts` has the first row of each.
    """
    sizes = np.diff([*starts, len(candidates)])
    key_odds = np.array([*parts.values(), sum(parts.values())], np.float32).T
    total = key_odds[:, -1]
    shares = np.exp(total - np.maximum.reduceat(total, starts).repeat(sizes))
    rivals = np.add.reduceat(shares, starts)
    expected = np.add.reduceat(shares[:, None] * key_odds, starts) / rivals[:, None]
    of_all = np.array(
        [np.log(rivals), np.log(sizes), np.full_like(rivals, bool(frequencies))], np.float32
    )
    usage = np.zeros((5, len(candidates)), np.float32)
    if frequencies:
        known = np.where(df < LEAST_COUNT, 0, df)
        prominent = np.zeros(len(candidates))
        for number in np.flatnonzero(known).tolist():
            prominent[number] = frequencies.prominent(counted_tag(candidates[number], frequencies))
        scaled = np.array([200 * known, 20 * known, 200 * prominent])
        usage[:3] = np.log1p(scaled / frequencies.documents)
        usage[3:] = known >= frequencies.widely_used, prominent / (known + LEAST_COUNT)
    return [
        (KEY_ODDS, np.asarray(key_odds - expected.repeat(sizes, axis=0), np.float32)),
        ("df", usage.T),
        (OF_WHOLE_TEXT, of_all.T.repeat(sizes, axis=0)),
    ]


def joined(columns: Columns) -> Floats:
    return np.ascontiguousarray(np.concatenate([block for _, block in columns], axis=1))
