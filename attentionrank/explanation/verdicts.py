"""What became of each phrase and topic of a text, in a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass

from attentionrank.candidates.candidate import Candidate
from attentionrank.explanation.signals import centred_parts, signal
from attentionrank.pipeline import Ranked
from attentionrank.ranking.selection import are_twins
from attentionrank.text.languages import load_language
from attentionrank.topics.assignment import Assignment

DROP_REASONS = {
    "df": "in too many documents",
    "boilerplate": "only in sentences that many documents repeat",
    "block list": "on the block list",
    "vocabulary": "not in the vocabulary",
    "length": "too long or too short",
    "grammar": "not of a shape that your grammar allows",
    "vague": "too vague",
    "low score": "below the minimum score",
}
_REASONS_NAMED = 3
_WORTH_NAMING = 0.25
"""As a share of the strongest signal."""


@dataclass(frozen=True)
class Verdict:
    tag: str
    score: float
    parts: dict[str, float]
    why: str


class Verdicts:
    def __init__(self, ranked: Ranked, text: str) -> None:
        self._ranked, self._text = ranked, text
        self._parts, self._scores = centred_parts(ranked), ranked.boosted_scores()
        self._chosen = dict(ranked.choice.chosen)
        self._numbers = {own.tag: number for number, own in enumerate(ranked.kept)}
        self._dropped = ranked.choice.dropped | ranked.dropped

    def winners(self) -> list[Verdict]:
        return [self._verdict(n, score, self._why_won(n)) for n, score in self._chosen.items()]

    def runners_up(self) -> Iterator[Verdict]:
        """Best first, without those that repeat a tag."""
        for number in sorted(self._numbers.values(), key=lambda n: -self._scores[n]):
            own = self._ranked.kept[number]
            if not (
                number in self._chosen or own.tag in self._dropped or self.repeated_by(own.tag)
            ):
                yield self._verdict(number, self._scores[number], self._why_lost(number))

    def repeated_by(self, tag: str) -> str | None:
        """The tag on the list that this one is a duplicate of."""
        ranked = self._ranked
        if ranked.pipeline.profile.as_published:
            return None
        own, listed = ranked.kept[self._numbers[tag]], (ranked.kept[n] for n in self._chosen)
        return next(
            (other.tag for other in listed if are_twins(own, other, ranked.frequencies)), None
        )

    def about(self, phrase: str) -> str:
        """For any phrase that a reader asks about."""
        candidate, quoted = self._find(phrase), f"“{phrase}”"
        if candidate is None:
            if " ".join(phrase.casefold().split()) not in " ".join(self._text.casefold().split()):
                return f"{quoted} does not stand in the text."
            return (
                f"{quoted} stands in the text, but could not be a tag. A tag is a noun phrase or a name, "
                "outside code, quoted mail and other parts that are not read."
            )
        number, reason = self._numbers.get(candidate.tag), self._dropped.get(candidate.tag)
        if number is not None and number in self._chosen:
            place = list(self._chosen).index(number) + 1
            return f"{quoted} is tag {place}, as “{candidate.tag}”. {self._why_won(number)}"
        if reason in DROP_REASONS:
            return f"{quoted} was dropped: it is {DROP_REASONS[reason]}."
        if number is None:
            return (
                f"{quoted} did not compete. It is only a part of a longer phrase, a lone word that few "
                "other documents have, or a phrase that comes once and late in a long text."
            )
        if twin := self.repeated_by(candidate.tag):
            return f"{quoted} is a duplicate of the tag “{twin}”."
        if reason == "duplicate":
            return f"{quoted} gave way to a phrase much like it, which then missed the list."
        return f"{quoted} missed the list with a score of {self._scores[number]:.2f}. {self._why_lost(number)}"

    def _find(self, phrase: str) -> Candidate | None:
        """By its tag, or by the way that the text writes it, as an acronym is."""
        prose, by_tag = self._ranked.analysis.prose, self._ranked.detail.phrases.by_tag
        language, lists = load_language(prose.language), self._ranked.pipeline.lists[prose.language]
        for form in (phrase.lower(), *language.wording.spellings(language, phrase)):
            if (tag := lists.tag_for(form, phrase.isupper()) or form) in by_tag:
                return by_tag[tag]
        for own in by_tag.values():
            if any(
                self._text[slice(*prose.span(*place))].lower() == phrase.lower()
                for place in own.places
            ):
                return own
        return None

    def _verdict(self, number: int, score: float, why: str) -> Verdict:
        parts = {name: float(values[number]) for name, values in self._parts.items()}
        return Verdict(self._ranked.kept[number].tag, score, parts, why)

    def _why_won(self, number: int) -> str:
        own, prose = self._ranked.kept[number], self._ranked.analysis.prose
        reasons = ["it is in your vocabulary"] * own.listed
        if max(prose.weight(start) for start, _ in own.places) > 1:
            reasons.append("it stands in a field with extra weight")
        if not reasons and self._is_below_average(number):
            return f"The text has few better phrases. {self._why_lost(number)}"
        reasons += self._strongest(number, sign=1)
        return _sentence(reasons[:_REASONS_NAMED] or ["the text has few better phrases"])

    def _is_below_average(self, number: int) -> bool:
        return sum(float(values[number]) for values in self._parts.values()) < 0

    def _why_lost(self, number: int) -> str:
        if (
            number not in self._chosen
            and self._scores[number] > min(self._chosen.values(), default=1)
            and self._ranked.pipeline.rules.diversity
        ):
            return "It shares words with better tags, and --diversity counts that against it."
        return _sentence(self._strongest(number, sign=-1)[:2] or ["other phrases score higher"])

    def _strongest(self, number: int, sign: int) -> list[str]:
        """The signals that help it most, or that hurt it most, in words."""
        times = len(self._ranked.kept[number].places)
        sizes = {name: sign * float(values[number]) for name, values in self._parts.items()}
        if (times > 1) != (sign > 0):  # Once is no merit, and more is no fault.
            sizes.pop("count", None)
        least = max([0, *sizes.values()]) * _WORTH_NAMING
        named = [
            signal(name)
            for name in sorted(sizes, key=lambda name: -sizes[name])
            if sizes[name] > least
        ]
        return [(own.helps if sign > 0 else own.hurts).format(times=_times(times)) for own in named]


def why_topic(topic: Assignment) -> str:
    if topic.child:
        return f"It is a broader topic of “{topic.child}”."
    if topic.times:
        return f"The text names it {_times(topic.times)}{', and does so in the title' * topic.in_title}."
    return "The text does not name it, but is close to it in meaning."


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _sentence(clauses: list[str]) -> str:
    *others, last = clauses
    text = f"{', '.join(others)}, and {last}" if others else last
    return f"{text[0].upper()}{text[1:]}."
