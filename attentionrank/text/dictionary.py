"""Look words up in simplemma's dictionaries. It is slow to import, and few commands need it."""

from functools import lru_cache


def is_word(word: str) -> bool:
    """Whether English has the word. This runs for every text, so the dictionary stays in memory."""
    import simplemma

    return simplemma.is_known(word.lower(), "en")


@lru_cache(50_000)
def lemma(word: str, code: str) -> str | None:
    """A word's lemma in lower case, or None for a word that the dictionary lacks."""
    import simplemma

    if simplemma.is_known(word, code, low_memory=True):
        return simplemma.lemmatize(word, code, low_memory=True).lower()
    return None
