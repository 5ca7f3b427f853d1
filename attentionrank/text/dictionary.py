"""Look words up in simplemma's dictionaries."""

from functools import lru_cache

import simplemma


def is_word(word: str) -> bool:
    """Whether English has it. This runs for every text, so its dictionary stays in memory."""
    return simplemma.is_known(word.lower(), "en")


@lru_cache(50_000)
def lemma(word: str, code: str) -> str | None:
    """In lower case. None for a word that the dictionary lacks."""
    if simplemma.is_known(word, code, low_memory=True):
        return simplemma.lemmatize(word, code, low_memory=True).lower()
    return None
