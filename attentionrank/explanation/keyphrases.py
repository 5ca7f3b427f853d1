"""What became of each phrase that competed, in a sentence."""

from collections.abc import Iterator
from dataclasses import dataclass

from attentionrank.candidates.filters import document_frequencies
from attentionrank.explanation.sentences import sentence, times
from attentionrank.explanation.signals import SIGNALS, centred_parts
from attentionrank.pipeline import Ranked
from attentionrank.ranking.selection import WORTH_SHOWING, Twins, least_score

DROP_REASONS = {
    "df": "in too many documents",
    "boilerplate": "only in code, a menu, a quoted reply, or sentences that many documents repeat",
    "block list": "on the block list",
    "vocabulary": "not in the vocabulary",
    "length": "too long or too short",
    "grammar": "not of a shape that your grammar allows",
    "vague": "too vague",
}
_REASONS_NAMED = 3
_WORTH_NAMING = 0.25
"""The least share of the strongest signal at which another signal is named."""


@dataclass(frozen=True)
class ExplainedPhrase:
    tag: str
    score: float
    parts: dict[str, float]
    why: str


class KeyphraseExplainer:
    def __init__(self, ranked: Ranked) -> None:
        self._ranked = ranked
        self._parts, self._scores = centred_parts(ranked), ranked.boosted_scores()
        self._chosen = dict(ranked.choice.chosen)
        self._numbers = {candidate.tag: number for number, candidate in enumerate(ranked.kept)}
        self.dropped = ranked.choice.dropped | ranked.dropped
        self._twins = Twins(ranked.kept, self._scores, ranked.frequencies, ranked.pipeline.profile)

    def winners(self) -> list[ExplainedPhrase]:
        return [self._explained(n, score, self._why_won(n)) for n, score in self._chosen.items()]

    def runners_up(self) -> Iterator[ExplainedPhrase]:
        """The phrases that missed the list, best first, without those that repeat a tag."""
        for number in sorted(self._numbers.values(), key=lambda n: -self._scores[n]):
            tag = self._ranked.kept[number].tag
            competed = self.dropped.get(tag) in (None, "low score")
            if competed and number not in self._chosen and not self.repeated_by(tag):
                yield self._explained(number, self._scores[number], self._why_lost(number))

    def repeated_by(self, tag: str) -> str | None:
        """The tag on the list that this one is a duplicate of."""
        ranked = self._ranked
        if ranked.pipeline.profile.as_published:
            return None
        candidate = ranked.kept[self._numbers[tag]]
        shared = ranked.pipeline.shared_tag(ranked.frequencies, ranked.analysis.prose, candidate)
        repeated = (
            other
            for number, other in ranked.choice.tags.items()
            if other == shared or self._twins.are_twins(candidate, ranked.kept[number])
        )
        return next(repeated, None)

    def fate(self, tag: str) -> str | None:
        """What became of a phrase, as the rest of a sentence.

        None if it neither competed nor was dropped.
        """
        number, reason = self._numbers.get(tag), self.dropped.get(tag)
        if number is not None and number in self._chosen:
            place = list(self._chosen).index(number) + 1
            return f"is tag {place}, as “{self._tag(number)}”. {self._why_won(number)}"
        if reason in DROP_REASONS:
            return f"was dropped: it is {DROP_REASONS[reason]}."
        if number is None:
            return None
        if twin := self.repeated_by(tag):
            return f"is a duplicate of the tag “{twin}”."
        if reason == "duplicate":
            return "gave way to a phrase much like it, which then missed the list."
        pipeline = self._ranked.pipeline
        least = f", below the minimum score of {least_score(pipeline.rules, pipeline.profile):g}"
        score = f"{self._scores[number]:.2f}{least if reason == 'low score' else ''}"
        return f"missed the list with a score of {score}. {self._why_lost(number)}"

    def _tag(self, number: int) -> str:
        return self._ranked.choice.tags.get(number, self._ranked.kept[number].tag)

    def _explained(self, number: int, score: float, why: str) -> ExplainedPhrase:
        parts = {name: float(values[number]) for name, values in self._parts.items()}
        return ExplainedPhrase(self._tag(number), score, parts, why)

    def _why_won(self, number: int) -> str:
        candidate, prose = self._ranked.kept[number], self._ranked.analysis.prose
        reasons = ["it is in your vocabulary"] * candidate.listed
        if max(prose.weight(start) for start, _ in candidate.places) > 1:
            reasons.append("it stands in a field with extra weight")
        if not reasons and self._is_weak(number):
            return f"The text has few better phrases. {self._why_lost(number)}"
        reasons += self._strongest(number, sign=1)
        return sentence(reasons[:_REASONS_NAMED] or ["the text has few better phrases"])

    def _is_weak(self, number: int) -> bool:
        if self._ranked.pipeline.profile.gives_probabilities:
            return self._scores[number] < WORTH_SHOWING
        return sum(float(values[number]) for values in self._parts.values()) < 0

    def _why_lost(self, number: int) -> str:
        beats_a_tag = self._scores[number] > min(self._chosen.values(), default=1)
        if beats_a_tag and number not in self._chosen and self._ranked.pipeline.rules.diversity:
            return "It shares words with better tags, and the setting for diversity counts that."
        prose, places = self._ranked.analysis.prose, self._ranked.kept[number].places
        if all(start in prose.lowered for start, _ in places):
            return (
                "It stands only in a signature, a quoted message or the like, which counts little."
            )
        return sentence(self._strongest(number, sign=-1)[:2] or ["other phrases score higher"])

    def _strongest(self, number: int, sign: int) -> list[str]:
        """The signals that help it most, or that hurt it most, in words."""
        candidate = self._ranked.kept[number]
        count = len(candidate.places)
        sizes = {name: sign * float(values[number]) for name, values in self._parts.items()}
        if (count > 1) != (sign > 0):  # Once is no merit, and more is no fault.
            sizes.pop("count", None)
        if candidate.words == 1:  # It gets no such bonus, however many documents share it.
            sizes.pop("facet", None)
        least = max([0, *sizes.values()]) * _WORTH_NAMING
        named = [name for name in sorted(sizes, key=lambda n: -sizes[n]) if sizes[name] > least]
        clauses = (SIGNALS[name].helps if sign > 0 else SIGNALS[name].hurts for name in named)
        few_or_many = "many" if "df" in named and self._is_too_common(number) else "few"
        return [clause.format(times=times(count), few_or_many=few_or_many) for clause in clauses]

    def _is_too_common(self, number: int) -> bool:
        """Whether more documents have it than have the phrase that df helps most."""
        kept, frequencies = self._ranked.kept, self._ranked.frequencies
        if frequencies is None:
            return False
        best = kept[int(self._parts["df"].argmax())]
        its_df, best_df = document_frequencies([kept[number], best], frequencies)
        return its_df > best_df
