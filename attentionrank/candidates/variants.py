"""One tag across a corpus for all the spellings and inflections of an English term."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from breame.spelling import get_american_spelling

from attentionrank.candidates.candidate import Candidate
from attentionrank.frequencies import LEAST_COUNT, Frequencies
from attentionrank.text.languages.english.lexicon import is_known
from attentionrank.text.languages.english.words import singular

_ACTION_ENDINGS = ("ion", "ment", "ure")
_LONGEST_ACRONYM = 5
"""The s of "https" is no plural."""
_MOST_WORDS = 6


def shared_tag(candidate: Candidate, last_word: str, frequencies: Frequencies) -> str:
    """The variant of a candidate's tag that most documents have. `last_word` is as written."""
    tag = candidate.tag
    if candidate.kind == "person":
        return tag
    if not candidate.kind and is_known(tag):
        # A plural in title case keeps its s. No singular gains one: "Windows" is another thing.
        tag = max(tag, singular(tag), key=lambda form: frequencies.counts.get(form, 0))
    shared = frequencies.derived(_commonest_variants).get(_bucket(tag), tag)
    loses_s = tag.endswith("s") and not shared.endswith("s")
    return tag if loses_s and _is_name(candidate, last_word) else shared


def _is_name(candidate: Candidate, last_word: str) -> bool:
    """Whether a last s belongs to a name. The head is often unsure of one such as "Philips"."""
    is_unknown_name = last_word.istitle() and not is_known(last_word.lower())
    return is_unknown_name or candidate.kind in ("place", "organization")


def _commonest_variants(frequencies: Frequencies) -> dict[tuple[str, ...], str]:
    tags = sorted((frequencies.counts[tag], tag) for tag in frequencies.tags(LEAST_COUNT))
    return {_bucket(tag): tag for _, tag in tags}


@lru_cache(50_000)
def _bucket(tag: str) -> tuple[str, ...]:
    """A tag's key, and the plurals before its head: a "windows installer" fits no windows."""
    return variant_key(tag), *(word for word in tag.split()[:-1] if singular(word) != word)


def variant_key(tag: str) -> str:
    """What the variants of a tag have in common."""
    if is_known(tag):
        return str(get_american_spelling(tag))
    return "".join(map(_base_form, _with_action_last(tag.replace("-", " ").split())))


def variant_keys(words: Sequence[str]) -> Iterator[str]:
    """The key of every phrase that these words, in lower case, could make."""
    bases = list(map(_base_form, words))
    for start, word in enumerate(words):
        yield from accumulate(bases[start : start + _MOST_WORDS])
        if word == "failed" or word.endswith(_ACTION_ENDINGS):
            yield from (variant_key(" ".join(words[start : start + n])) for n in (2, 3))


def _with_action_last(words: list[str]) -> list[str]:
    """Turn "failed test" and "failure of tests" into "test failure".

    Other participles name a kind of thing and no event: "distilled water", "limited liability".
    """
    match words:
        case [action, "of", thing] if action.endswith(_ACTION_ENDINGS):
            return [thing, action]
        case ["failed", thing]:
            return [thing, "failure"]
    return words


@lru_cache(50_000)
def _base_form(word: str) -> str:
    """A word in the singular and in American spelling. An unknown one just loses its s."""
    word = get_american_spelling(singular(word))
    return word if is_known(word) or len(word) <= _LONGEST_ACRONYM else word.removesuffix("s")
