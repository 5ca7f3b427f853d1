"""From the word head's names to phrases: a name is one candidate from end to end."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from attentionrank.text.languages.wording import Wording
from attentionrank.text.pos import BESIDE_NAME, NOUNS, NameSpan
from attentionrank.text.token_filter import looks_like_a_word

_MAX_WORDS = 12
_MODEL_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\d{3,5}")
_INNER_MARKS = ("&", "'s", ".", "-")
_NEVER_AT_EDGE = ("DT", "IN", "TO", "CC", "OF", "POS", "PRP", BESIDE_NAME)


def usable_names(found: Sequence[NameSpan], wording: Wording) -> Iterator[NameSpan]:
    """Without stray words at their edges, and without those that hold a key or an address."""
    words, pos = wording.words, wording.pos
    openings = {start for start, _ in wording.sentences} if found else set()
    for start, end, kind, is_sure in _with_pairs_joined(_with_initials_joined(found, words), words):
        if kind in ("organization", "other") and end not in openings:
            end += _is_model_number(words, pos, end)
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
        is_clean &= openings.isdisjoint(range(start + 1, end))
        # "French" is a word with a capital, and no name.
        is_adjective = kind == "other" and NOUNS.isdisjoint(pos[start:end])
        if is_clean and not is_adjective and 0 < end - start <= _MAX_WORDS:
            yield NameSpan(start, end, kind, is_sure)


def _with_initials_joined(names: Sequence[NameSpan], words: list[str]) -> list[NameSpan]:
    """The stop of an initial, as in "John F. Kennedy" or "St. Ives", does not end a name."""
    joined = list(names[:1])
    for name in names[1:]:
        last = joined[-1]
        is_initial = len(words[last.end - 1]) == 1 or words[last.end - 1] in ("St", "Mt")
        if is_initial and words[last.end : name.start] == ["."]:
            joined[-1] = name._replace(start=last.start)
        else:
            joined.append(name)
    return joined


def _with_pairs_joined(names: Sequence[NameSpan], words: list[str]) -> list[NameSpan]:
    """Two names that come up again and again with "and" between them, and never apart, are one."""
    written = [" ".join(words[start:end]) for start, end, *_ in names]
    pairs = {
        n: (written[n], written[n + 1])
        for n, (first, second) in enumerate(pairwise(names))
        if first.kind == second.kind != "person"
        and words[first.end : second.start] in (["and"], ["&"])
    }
    together, joined = Counter(pairs.values()), list(names)
    mentions = Counter(written) if pairs else Counter[str]()
    for n, pair in reversed(pairs.items()):
        if 1 < together[pair] == mentions[pair[0]] == mentions[pair[1]]:
            joined[n : n + 2] = [joined[n]._replace(end=joined[n + 1].end)]
    return joined


def _is_model_number(words: list[str], pos: list[str], place: int) -> bool:
    """As in "ISO 9001". A year, a count and a score are no part of a name."""
    number, after = " ".join(words[place : place + 1]), " ".join(words[place + 1 : place + 2])
    is_count = after in ("%", "-", "million", "billion") or pos[place + 1 : place + 2] == ["NNS"]
    return bool(_MODEL_NUMBER.fullmatch(number)) and not is_count


def _may_stand_at_edge(word: str, pos: str) -> bool:
    if pos in _NEVER_AT_EDGE or not looks_like_a_word(word):
        return False
    return pos != "X" or (word[0].isupper() and word.lower() not in ("mr", "mrs", "ms"))


def mark_names(names: Sequence[NameSpan], wording: Wording) -> None:
    """A name of several words stands apart from its neighbours. Others may go on as a phrase."""
    for start, end, kind, _ in names:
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
