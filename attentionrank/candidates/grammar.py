"""Find phrases with the chunk rules of an NLTK grammar."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, pairwise

from attentionrank.cache import cached_file
from attentionrank.errors import SettingsError
from attentionrank.text.pos import LINKS, NOUNS
from attentionrank.text.segmentation import Span

Place = tuple[int, int, bool]
"""A range of words, and whether it is a whole match or a part of one."""

_RULE = re.compile(r"(?:\w+:)?\s*\{(.+)\}\s*(?:#.*)?")
_RUN = re.compile(rb"\x01{1,40}")
_LONGEST_PHRASE = 12
_OPENING_WORDS = 3


class Grammar:
    """One rule a line, such as `{<JJ|NN.*>*<NN.*>}`. Rules match independently and may overlap."""

    def __init__(self, rules: str, max_words: int, head_first: bool = False) -> None:
        """Compile the rules. With `head_first`, a part of a match has its noun first, not last."""
        # Importing NLTK takes longer than tagging hundreds of texts, so keep what it compiled.
        name = hashlib.sha256(rules.encode(errors="replace")).hexdigest()[:16]
        path = cached_file(f"grammars/{name}.txt", lambda: _compile(rules).encode())
        compiled = path.read_text("utf-8")
        self._patterns = [re.compile(pattern) for pattern in compiled.splitlines()]
        self._max_words, self._head_first = max_words, head_first
        labels = re.findall(r"<[^<>]*>", re.sub(r"\[\^[^]]*\]", ".", compiled))
        mentioned = re.compile("|".join(labels))
        self._is_mentioned = cache(lambda label: bool(mentioned.fullmatch(f"<{label}>")))
        # Runs such as JJ NN recur all the time, so each is matched once.
        self._places_in = lru_cache(20_000)(self._match)

    def places(self, pos: Sequence[str], sentences: Sequence[Span]) -> list[Place]:
        """The matches and their parts, in reading order."""
        mentioned, found = bytes(map(self._is_mentioned, pos)), []
        for sentence in sentences:
            for run in _RUN.finditer(mentioned, *sentence):
                at, stop = run.span()
                for start, end, is_whole in self._places_in(tuple(pos[at:stop])):
                    found.append((at + start, at + end, is_whole))
        return found

    def takes_name(self, words: int) -> bool:
        """Whether so many proper nouns make a whole match."""
        return (0, words, True) in self._places_in(("NNP",) * words)

    def _match(self, pos: tuple[str, ...]) -> list[Place]:
        cells = [f"<{label}>" for label in pos]
        word_at = {offset: word for word, offset in enumerate([0, *accumulate(map(len, cells))])}
        matches = (m for pattern in self._patterns for m in pattern.finditer("".join(cells)))
        whole = {(word_at[m.start()], word_at[m.end()]) for m in matches if m.group()}
        parts: set[Span] = set()
        for start, end in list(whole):
            inner = self._parts(pos, start, end)
            parts.update(inner)
            if end - start > self._max_words:
                whole.update(inner.intersection(self._stand_ins(pos, start, end)))
        return [
            (start, end, (start, end) in whole)
            for start, end in sorted(whole | parts)
            if end - start <= _LONGEST_PHRASE
        ]

    def _stand_ins(self, pos: tuple[str, ...], start: int, end: int) -> Iterator[Span]:
        """The pieces that stand for a match that is too long, as a product title is."""
        if self._head_first:
            yield start, start + self._max_words
            return
        cuts = [n for n in range(start + 1, end) if pos[n - 1] in NOUNS and pos[n] not in NOUNS]
        for first, stop in pairwise([start, *cuts, end]):
            last_part = max(first, stop - self._max_words)
            if last_part > first and self._max_words > _OPENING_WORDS:
                yield first, first + _OPENING_WORDS
                last_part = max(last_part, first + _OPENING_WORDS)
            yield last_part, stop

    def _parts(self, pos: tuple[str, ...], start: int, end: int) -> set[Span]:
        if "OF" in pos[start:end] and not self._head_first:
            return set()  # Other rules match what stands on either side.
        return {
            (a, b)
            for a in range(start, end)
            for b in range(a + 1, min(a + self._max_words, end) + 1)
            if pos[a if self._head_first else b - 1] in NOUNS
            and LINKS.isdisjoint((pos[a], pos[b - 1]))
        }


def _compile(rules: str) -> str:
    from nltk.chunk.regexp import tag_pattern2re_pattern

    patterns = []
    for line in filter(None, map(str.strip, rules.splitlines())):
        if line.startswith("#") or re.fullmatch(r"\w+:", line):
            continue
        try:
            rule = _RULE.fullmatch(line)
            patterns.append(re.compile(tag_pattern2re_pattern(rule[1] if rule else "{")).pattern)
        except (ValueError, re.error) as error:
            raise SettingsError(
                f"The grammar line {line!r} is not a chunk rule. Write one like {{<JJ|NN.*>*<NN.*>}}."
            ) from error
    if not patterns:
        raise SettingsError("The grammar has no rule. Write one like {<JJ|NN.*>*<NN.*>}.")
    return "\n".join(patterns)
