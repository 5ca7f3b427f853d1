"""Choose: the best candidates, without two for one idea."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from attentionrank.ranking.candidates import Candidate
from attentionrank.ranking.frequency import Frequencies
from attentionrank.ranking.rules import Rules
from attentionrank.ranking.screening import DropReason

_SPREAD = 3.0
_CLOSE_BEHIND = 0.5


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
    choice = Choice([], {})
    waiting = [(-score, number, 0) for number, score in enumerate(scores)]
    heapq.heapify(waiting)
    taken: list[Candidate] = []
    while waiting and (
        len(taken) < top or _may_change(choice.chosen[:top], candidates, -waiting[0][0])
    ):
        negative, number, seen = heapq.heappop(waiting)
        candidate, score = candidates[number], -negative
        if rules.diversity and seen < len(taken):
            # Scores only fall as phrases are taken, so it is enough to update the one on top.
            score = scores[number] * math.exp(
                -_SPREAD * rules.diversity * _shared_words(candidate, taken)
            )
            heapq.heappush(waiting, (-score, number, len(taken)))
            continue
        twins = (
            []
            if keep_twins
            else [
                n
                for n, other in enumerate(taken)
                if _are_twins(candidate, other, rules, frequencies)
            ]
        )
        if score < rules.min_score:
            choice.dropped[candidate.tag] = "low score"
        elif not twins:
            taken.append(candidate)
            choice.chosen.append((number, score))
        elif (
            len(twins) == 1
            and _says_more(candidate, taken[twins[0]])
            and score >= _CLOSE_BEHIND * choice.chosen[twins[0]][1]
        ):
            choice.dropped[taken[twins[0]].tag] = "duplicate"
            taken[twins[0]], choice.chosen[twins[0]] = (
                candidate,
                (number, choice.chosen[twins[0]][1]),
            )
        else:
            choice.dropped[candidate.tag] = "duplicate"
    return Choice(choice.chosen[:top], choice.dropped)


def _may_change(
    chosen: list[tuple[int, float]], candidates: Sequence[Candidate], next_score: float
) -> bool:
    """A word can still give way to a phrase, and the first five must not depend on `top`."""
    return any(
        next_score >= _CLOSE_BEHIND * score and " " not in candidates[n].tag for n, score in chosen
    )


def _are_twins(
    first: Candidate, second: Candidate, rules: Rules, frequencies: Frequencies | None
) -> bool:
    """The same words, or one phrase inside the other, unless the inner one is a facet of its own."""
    inner, outer = (first, second) if len(first.tag) <= len(second.tag) else (second, first)
    if inner.tag[:2] not in outer.tag or (inner.tag in rules.terms and outer.tag in rules.terms):
        return False
    if _letters(inner.tag) == _letters(outer.tag) or _stems(inner.tag) == _stems(outer.tag):
        return True
    if f" {inner.tag} " not in f" {outer.tag} " and f" {inner.tag}s " not in f" {outer.tag} ":
        return False
    if frequencies is None or frequencies.counts.get(inner.tag, 0) < frequencies.widely_used:
        return True
    return " " not in inner.tag and len(inner.whole) < 2


def _says_more(phrase: Candidate, word: Candidate) -> bool:
    """Of "pump" and "heat pump", the second is the better tag, unless the text is about pumps."""
    return (
        " " not in word.tag and phrase.tag.count(" ") == 1 and len(word.whole) <= len(phrase.places)
    )


def _letters(tag: str) -> str:
    """Joins "data base" and "database"."""
    return tag.replace(" ", "").replace("-", "")


@lru_cache(10_000)
def _stems(tag: str) -> set[str]:
    """Joins "quality of service" and "service quality", or two spellings of one ending."""
    return {
        word.removesuffix("s").replace("z", "s").replace("our", "or") for word in tag.split()
    } - {"of"}


def _shared_words(candidate: Candidate, taken: list[Candidate]) -> float:
    words, others = _stems(candidate.tag), set().union(*(_stems(other.tag) for other in taken))
    return len(words & others) / max(len(words), 1)
