"""Why this tag? The attention over a text, each score in its parts, and what was dropped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from attentionrank.pipeline import Outcome, Ranked
from attentionrank.results import Result

if TYPE_CHECKING:
    from jinja2 import Template

_WORDS_SHOWN = 5000
_DROPPED_SHOWN = 60
_LONGEST_GAP = 40
_HEAT_LEVELS = 9


@dataclass(frozen=True)
class Word:
    text: str
    before: str
    """What stands between it and the word before."""
    heat: int
    rank: int | None
    """Of the best keyphrase that it is part of."""


@dataclass(frozen=True)
class Explanation:
    result: Result
    words: list[Word] = field(default_factory=list, repr=False)
    words_left_out: int = 0
    parts: list[dict[str, float]] = field(default_factory=list)
    """For each keyphrase: how far each signal puts it above the text's average candidate."""
    dropped: dict[str, str] = field(default_factory=dict)
    """By tag: the reason."""

    def html(self) -> str:
        """A whole page that needs no other file."""
        return render(self, page=True, css=style())

    def _repr_html_(self) -> str:
        return render(self, css=style())


def render(explanation: Explanation, page: bool = False, css: str = "") -> str:
    values = (abs(value) for parts in explanation.parts for value in parts.values())
    reach = max(values, default=0) or 1
    html = _template().render(explanation=explanation, reach=reach, page=page, style=css)
    return html.encode(errors="replace").decode()


def explain(outcome: Outcome) -> Explanation:
    ranked = outcome.ranked
    if ranked is None:
        return Explanation(outcome.result)
    centred = {
        name: values - values.mean()
        for name, values in ranked.scored.parts.items()
        if np.ptp(values) > 0
    }
    # A reason that the owner can act on comes before the many short phrases that lost.
    dropped = sorted(
        (ranked.choice.dropped | ranked.dropped).items(),
        key=lambda item: item[1] in ("vague", "length"),
    )
    return Explanation(
        outcome.result,
        list(_words(ranked, outcome.document.text)),
        max(0, len(ranked.detail.phrases.words) - _WORDS_SHOWN),
        [
            {name: float(values[number]) for name, values in centred.items()}
            for number, _ in ranked.choice.chosen
        ],
        dict(dropped[:_DROPPED_SHOWN]),
    )


def _words(ranked: Ranked, text: str) -> Iterator[Word]:
    attention = ranked.pipeline.scorer.word_attention(ranked.detail.reading)[:_WORDS_SHOWN]
    # Marks soak up attention that no phrase can use, so the words set the scale.
    is_word = np.array([word[0].isalnum() for word in ranked.detail.phrases.words[:_WORDS_SHOWN]])
    low, high = np.percentile(attention[is_word] if is_word.any() else attention, [25, 98])
    heats = np.clip((attention - low) / max(high - low, 1e-6), 0, 1) * is_word * _HEAT_LEVELS
    ranks: dict[int, int] = {}
    for rank, (number, _) in enumerate(ranked.choice.chosen, 1):
        for place in ranked.kept[number].places:
            ranks.update({word: rank for word in range(*place) if word not in ranks})
    position = 0
    for number, heat in enumerate(heats.round().astype(int).tolist()):
        start, end = ranked.detail.phrases.prose.span(number, number + 1)
        yield Word(
            text[max(start, position) : end], _gap(text[position:start]), heat, ranks.get(number)
        )
        position = max(position, end)


def _gap(text: str) -> str:
    """Markup and other text that was not read shrinks to a space or a line end."""
    if len(text) <= _LONGEST_GAP and not text.strip():
        return re.sub(r"\s*\n\s*\n\s*", "\n\n", text)
    return "\n" if "\n" in text or len(text) > _LONGEST_GAP else " "


def style() -> str:
    return (files(__name__) / "explanation.css").read_text("utf-8")


@cache
def _template() -> "Template":
    from jinja2 import Template

    template: Template = Template(
        (files(__name__) / "explanation.html").read_text("utf-8"), autoescape=True, trim_blocks=True
    )
    return template
