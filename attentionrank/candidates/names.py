"""From the word head's names to phrases: a name is one candidate from end to end."""

from collections.abc import Iterator, Sequence

from attentionrank.text.languages.wording import Wording
from attentionrank.text.pos import NOUNS, NameSpan
from attentionrank.text.token_filter import looks_like_a_word

_MAX_WORDS = 12
_INNER_MARKS = ("&", "'s", ".", "-")


def usable_names(found: Sequence[NameSpan], wording: Wording) -> Iterator[NameSpan]:
    """Without stray words at their edges, and without those that hold a key or an address."""
    words, pos = wording.words, wording.pos
    for start, end, kind in found:
        while start < end and not _may_stand_at_edge(words[start], pos[start]):
            start += 1
        while start < end and not (
            _may_stand_at_edge(words[end - 1], pos[end - 1]) or words[end - 1].isdigit()
        ):
            end -= 1
        is_clean = all(
            looks_like_a_word(word) or word in _INNER_MARKS or (word.isdigit() and len(word) < 6)
            for word in words[start:end]
        )
        # "French" is a word with a capital, and no name.
        is_adjective = kind == "other" and NOUNS.isdisjoint(pos[start:end])
        if is_clean and not is_adjective and 0 < end - start <= _MAX_WORDS:
            yield NameSpan(start, end, kind)


def _may_stand_at_edge(word: str, pos: str) -> bool:
    if pos in ("DT", "IN", "TO", "CC", "OF", "POS", "PRP") or not looks_like_a_word(word):
        return False
    return pos != "X" or (word[0].isupper() and word.lower() not in ("mr", "mrs", "ms"))


def mark_names(names: Sequence[NameSpan], wording: Wording) -> None:
    """A name of several words stands apart from its neighbours. Others may go on as a phrase."""
    for start, end, kind in names:
        stands_apart = end - start > 1 and kind != "other"
        wording.pos[start:end] = ["NAME" if stands_apart else "NNP"] * (end - start)
        wording.in_names.update(range(start, end))


def short_forms(people: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Pairs such as "roddick" and "andy roddick", where only one person can be meant."""
    full_names = [name.split() for name in people if " " in name]
    for short in (name for name in people if " " not in name):
        by_surname = [words for words in full_names if words[-1] == short]
        matching = by_surname or [words for words in full_names if words[0] == short]
        if len(matching) == 1:
            yield short, " ".join(matching[0])
