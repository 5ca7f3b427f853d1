"""A text's words, each with the attention that it gets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from attentionrank.pipeline import Ranked

WORDS_SHOWN = 5000
_LONGEST_GAP = 40
_HEAT_LEVELS = 9


@dataclass(frozen=True)
class Word:
    text: str
    before: str
    """The text between this word and the one before."""
    heat: int
    rank: int | None
    """The rank of the best keyphrase that the word is part of."""


def heated_words(ranked: Ranked, text: str) -> Iterator[Word]:
    attention = ranked.pipeline.scorer.word_attention(ranked.detail.reading)[:WORDS_SHOWN]
    # Punctuation soaks up attention that no phrase can use, so the words set the scale.
    is_word = np.array([word[0].isalnum() for word in ranked.detail.phrases.words[:WORDS_SHOWN]])
    low, high = np.percentile(attention[is_word] if is_word.any() else attention, [25, 98])
    heats = np.clip((attention - low) / max(high - low, 1e-6), 0, 1) * is_word * _HEAT_LEVELS
    ranks: dict[int, int] = {}
    for rank, (number, _) in enumerate(ranked.choice.chosen, 1):
        for place in ranked.kept[number].places:
            ranks.update({word: rank for word in range(*place) if word not in ranks})
    prose, position = ranked.analysis.prose, 0
    for number, heat in enumerate(heats.round().astype(int).tolist()):
        start, end = prose.span(number, number + 1)
        # The word as it was read, since the text may have markup or an entity within it.
        yield Word(prose.words[number], _gap(text[position:start]), heat, ranks.get(number))
        position = max(position, end)


def _gap(text: str) -> str:
    """The gap to show between words. Markup and other unread text shrink to a space or line end."""
    if len(text) <= _LONGEST_GAP and not text.strip():
        return re.sub(r"\s*\n\s*\n\s*", "\n\n", text)
    return "\n" if "\n" in text or len(text) > _LONGEST_GAP else " "
