"""Choose: the best candidates, without two for one idea."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from breame.spelling import get_american_spelling

from attentionrank.candidates.candidate import Candidate, DropReason
from attentionrank.frequencies import Frequencies
from attentionrank.rules import Rules
from attentionrank.text.languages.unspaced import is_unspaced

_SPREAD = 6.0


@dataclass(frozen=True)
class Choice:
    chosen: list[tuple[int, float]]
    """Candidates by number, with their final scores, best first."""
    dropped: dict[str, DropReason]


def choose(
    candidates: Sequence[Candidate],
    scores: Sequence[float],
    top: int,
    rules: Rules,
    frequencies: Frequencies | None,
    keep_twins: bool = False,
) -> Choice:
    choice, taken = Choice([], {}), _Taken(frequencies)
    halves = set() if keep_twins else _halves_of_terms(candidates)
    choice.dropped.update((candidates[number].tag, "duplicate") for number in halves)
    waiting = sorted((-score, n, 0) for n, score in enumerate(scores) if n not in halves)
    while waiting and len(choice.chosen) < top:
        negative, number, seen = heapq.heappop(waiting)
        candidate, score = candidates[number], -negative
        if rules.diversity and seen < len(choice.chosen):
            # Scores only fall as phrases are taken, so it is enough to update the one on top.
            score = scores[number] * math.exp(
                -_SPREAD * rules.diversity * taken.share_of(candidate)
            )
            heapq.heappush(waiting, (-score, number, len(choice.chosen)))
        elif score < rules.min_score:
            choice.dropped[candidate.tag] = "low score"
        elif keep_twins or not taken.has_twin_of(candidate):
            taken.add(candidate)
            choice.chosen.append((number, score))
        else:
            choice.dropped[candidate.tag] = "duplicate"
    return choice


def _halves_of_terms(candidates: Sequence[Candidate]) -> set[int]:
    """Words that never leave a longer term: a repeated "power of attorney" is not about power."""
    covered = {
        word
        for term in candidates
        if len(term.whole) > 1 and " of " in term.tag
        for place in term.whole
        for word in range(*place)
    }
    return {
        number
        for number, candidate in enumerate(candidates if covered else ())
        if candidate.words == 1
        and not candidate.listed
        and all(start in covered for start, _ in candidate.places)
    }


class _Taken:
    """The phrases chosen so far."""

    def __init__(self, frequencies: Frequencies | None) -> None:
        self._frequencies = frequencies
        self._taken: list[tuple[Candidate, frozenset[str]]] = []
        self._all_clues: set[str] = set()

    def add(self, candidate: Candidate) -> None:
        self._taken.append((candidate, _clues(candidate.tag)))
        self._all_clues |= _clues(candidate.tag)

    def has_twin_of(self, candidate: Candidate) -> bool:
        clues = _clues(candidate.tag)
        return not self._all_clues.isdisjoint(clues) and any(
            not clues.isdisjoint(its_clues) and are_twins(candidate, other, self._frequencies)
            for other, its_clues in self._taken
        )

    def share_of(self, candidate: Candidate) -> float:
        """How many of its words the chosen phrases have already."""
        words = _stems(candidate.tag)
        return len(words & self._all_clues) / max(len(words), 1)


def are_twins(first: Candidate, second: Candidate, frequencies: Frequencies | None) -> bool:
    """The same words, or one phrase inside the other, unless the inner one is a facet of its own."""
    inner, outer = (first, second) if len(first.tag) <= len(second.tag) else (second, first)
    if inner.listed and outer.listed:
        return False
    if _letters(inner.tag) == _letters(outer.tag) or _stems(inner.tag) == _stems(outer.tag):
        return True
    if not _contains(outer.tag, inner.tag) or _stands_apart(inner, outer):
        return False
    if frequencies is None or frequencies.counts.get(inner.tag, 0) < frequencies.widely_used:
        return True
    return inner.words == 1 and len(inner.whole) < 2


def _stands_apart(inner: Candidate, outer: Candidate) -> bool:
    """ "Bank of America" says nothing of the river bank, nor of America, in the same text."""
    return outer.kind not in (None, "person") and outer.words > 1 and not _overlap(inner, outer)


def _overlap(first: Candidate, second: Candidate) -> bool:
    words = {word for place in second.places for word in range(*place)}
    return any(start in words for start, _ in first.places)


def _contains(outer: str, inner: str) -> bool:
    if is_unspaced(outer[0]) or is_unspaced(outer[-1]):
        return inner in outer
    spaced = f" {outer} ".replace("'", "' ")
    return any(f" {inner}{ending} ".replace("'", "' ") in spaced for ending in ("", "s"))


@lru_cache(10_000)
def _clues(tag: str) -> frozenset[str]:
    """Twins share at least one."""
    return _stems(tag) | {_letters(tag)}


def _letters(tag: str) -> str:
    """Joins "data base" and "database"."""
    return _american(tag).replace(" ", "").replace("-", "")


@lru_cache(10_000)
def _american(tag: str) -> str:
    return " ".join(map(get_american_spelling, tag.split()))


@lru_cache(10_000)
def _stems(tag: str) -> frozenset[str]:
    """Joins "quality of service" and "service quality", or "centre" and "center"."""
    if is_unspaced(tag[0]) or is_unspaced(tag[-1]):
        return frozenset(tag[n : n + 2] for n in range(len(tag) - 1))
    return frozenset(f"{_american(tag)} ".replace("s ", " ").replace("'", " ").split()) - {"of"}
