"""Choose: the best candidates, without two for one idea."""

import heapq
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from breame.spelling import get_american_spelling

from attentionrank.candidates.candidate import Candidate, DropReason
from attentionrank.candidates.filters import counted_tag
from attentionrank.frequencies import Frequencies
from attentionrank.profile import Profile
from attentionrank.rules import Rules
from attentionrank.text.languages.unspaced import is_unspaced

WORTH_SHOWING = 0.5
"""The probability from which a tag is likelier to be accepted than not."""
PREFERENCE = 10.0
"""A term of the owner's vocabulary is ranked as if its score were so many times as high."""
_SPREAD = 6.0


@dataclass(frozen=True)
class Choice:
    chosen: list[tuple[int, float]] = field(default_factory=list)
    """Candidates by number, with their final scores, best first."""
    tags: dict[int, str] = field(default_factory=dict)
    """The tag of each chosen candidate, in the spelling that the corpus shares."""
    dropped: dict[str, DropReason] = field(default_factory=dict)


def choose(
    candidates: Sequence[Candidate],
    scores: Sequence[float],
    top: int,
    rules: Rules,
    frequencies: Frequencies | None,
    profile: Profile,
    tag_of: Callable[[Candidate], str | None] = attrgetter("tag"),
) -> Choice:
    """Take candidates best first. `tag_of` gives None for one whose tag the owner has blocked.

    A probability stays as it is, whatever its place. A relative score is what decided its place.
    """
    choice, taken, is_probability = Choice(), list[Candidate](), profile.gives_probabilities
    twins = Twins(candidates, scores, frequencies, profile)
    ranks = list(scores)
    if is_probability and rules.vocabulary:
        ranks = [s * PREFERENCE if c.listed else s for c, s in zip(candidates, ranks, strict=True)]
    least = least_score(rules, profile)
    halves = set() if profile.as_published else twins.halves_of_terms()
    is_default = rules.min_score == "auto"
    if is_default:  # A text keeps the best tag that it may have.
        best_first = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        allowed = (n for n in best_first if n not in halves and tag_of(candidates[n]) is not None)
        least = min(least, next((scores[n] for n in allowed), 0))
    waiting = []
    for number, (candidate, score) in enumerate(zip(candidates, scores, strict=True)):
        if number in halves:
            choice.dropped[candidate.tag] = "duplicate"
        elif score >= least or (candidate.listed and is_default):
            waiting.append((-ranks[number], number, 0))
        else:
            choice.dropped[candidate.tag] = "low score"
    heapq.heapify(waiting)
    while waiting and len(taken) < top:
        negative, number, seen = heapq.heappop(waiting)
        candidate = candidates[number]
        score = scores[number] if is_probability else -negative
        if rules.diversity and seen < len(taken):
            # Ranks only fall as phrases are taken, so it is enough to update the one on top.
            loss = math.exp(-_SPREAD * rules.diversity * _shared_words(candidate, taken))
            heapq.heappush(waiting, (-ranks[number] * loss, number, len(taken)))
        elif score < least and not is_probability:
            choice.dropped[candidate.tag] = "low score"
        elif (tag := tag_of(candidate)) is None:
            choice.dropped[candidate.tag] = "block list"
        elif profile.as_published or not (
            tag in choice.tags.values() or twins.repeats(candidate, taken)
        ):
            taken.append(candidate)
            choice.chosen.append((number, score))
            choice.tags[number] = tag
        else:
            choice.dropped[candidate.tag] = "duplicate"
    return choice


def least_score(rules: Rules, profile: Profile) -> float:
    if rules.min_score == "auto":
        return WORTH_SHOWING if profile.gives_probabilities else 0.0
    return rules.min_score


class Twins:
    """Tells which of a text's phrases stand for one idea."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        scores: Sequence[float],
        frequencies: Frequencies | None,
        profile: Profile,
    ) -> None:
        self._candidates, self._frequencies = candidates, frequencies
        least = WORTH_SHOWING if profile.gives_probabilities else math.inf
        self._likely = {c.tag for c, s in zip(candidates, scores, strict=True) if s >= least}

    def repeats(self, candidate: Candidate, others: Sequence[Candidate]) -> bool:
        """Whether a candidate is the twin of any of the others."""
        clues = _forms(candidate.tag).clues
        related = [other for other in others if not clues.isdisjoint(_forms(other.tag).clues)]
        return any(self.are_twins(candidate, other) for other in related)

    def are_twins(self, first: Candidate, second: Candidate) -> bool:
        """Whether two have the same words, or one is inside the other and no facet of its own."""
        one, other = _forms(first.tag), _forms(second.tag)
        if one.clues.isdisjoint(other.clues) or (first.listed and second.listed):
            return False
        if one.letters == other.letters or one.stems == other.stems:
            return True
        inner, outer = (first, second) if len(first.tag) <= len(second.tag) else (second, first)
        is_inside = _contains(outer.tag, inner.tag) and not _stands_apart(inner, outer)
        return is_inside and not self._is_facet(inner)

    def halves_of_terms(self) -> set[int]:
        """The words, by number, that never leave a longer term and are no facet of their own.

        A term is a likely tag, or a repeated phrase with "of": "power of attorney" is not about power.
        """
        covered = {
            word
            for term in self._candidates
            if (term.words > 1 and term.tag in self._likely)
            or (len(term.whole) > 1 and " of " in term.tag)
            for place in term.whole
            for word in range(*place)
        }
        return {
            number
            for number, candidate in enumerate(self._candidates if covered else ())
            if candidate.words == 1
            and not candidate.listed
            and all(start in covered for start, _ in candidate.places)
            and not self._is_facet(candidate)
        }

    def _is_facet(self, inner: Candidate) -> bool:
        """Whether the corpus uses a phrase widely, and the text is about it."""
        known = self._frequencies
        if known is None or known.counts.get(counted_tag(inner, known), 0) < known.widely_used:
            return False
        return inner.tag in self._likely or inner.words > 1 or len(inner.whole) > 1


def _shared_words(candidate: Candidate, chosen: Sequence[Candidate]) -> float:
    """The share of a candidate's words that the chosen phrases have already."""
    words = _forms(candidate.tag).stems
    taken = {clue for other in chosen for clue in _forms(other.tag).clues}
    return len(words & taken) / max(len(words), 1)


def _stands_apart(inner: Candidate, outer: Candidate) -> bool:
    """Whether a name only has the other's words, as "Bank of America" has a river's "bank"."""
    if outer.kind in (None, "person") or outer.words <= 1:
        return False
    words = {word for place in outer.places for word in range(*place)}
    return words.isdisjoint(start for start, _ in inner.places)


def _contains(outer: str, inner: str) -> bool:
    if is_unspaced(outer[0]) or is_unspaced(outer[-1]):
        return inner in outer
    spaced = f" {outer} ".replace("'", "' ")
    return any(f" {inner}{ending} ".replace("'", "' ") in spaced for ending in ("", "s"))


class _Forms(NamedTuple):
    """The forms by which tags are compared, in American spelling."""

    letters: str
    """The tag without its spaces, which "data base" and "database" have in common."""
    stems: frozenset[str]
    """Its words in any order, which "quality of service" and "service quality" have in common."""
    clues: frozenset[str]
    """The stems and the letters. Twins share at least one of these."""


@lru_cache(500)
def _forms(tag: str) -> _Forms:
    american = " ".join(map(get_american_spelling, tag.split()))
    letters = american.replace(" ", "").replace("-", "")
    if is_unspaced(tag[0]) or is_unspaced(tag[-1]):
        stems = frozenset(tag[n : n + 2] for n in range(len(tag) - 1))
    else:
        stems = frozenset(f"{american} ".replace("s ", " ").replace("'", " ").split()) - {"of"}
    return _Forms(letters, stems, stems | {letters})
