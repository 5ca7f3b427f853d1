"""Why this tag? A sentence for each, the attention over the text, and what did not win."""

from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import TYPE_CHECKING

from attentionrank.explanation.heat_map import WORDS_SHOWN, Word, heated_words
from attentionrank.explanation.signals import signal
from attentionrank.explanation.verdicts import DROP_REASONS, Verdict, Verdicts, why_topic
from attentionrank.pipeline import Outcome
from attentionrank.reasons import describe
from attentionrank.results import Result

if TYPE_CHECKING:
    from jinja2 import Template

_DROPPED_SHOWN = 60
_RUNNERS_UP_SHOWN = 5
_LONGEST_PHRASE = 200


@dataclass(frozen=True)
class Explanation:
    result: Result
    words: list[Word] = field(default_factory=list, repr=False)
    words_left_out: int = 0
    winners: list[Verdict] = field(default_factory=list)
    runners_up: list[Verdict] = field(default_factory=list)
    topics: dict[str, str] = field(default_factory=dict)
    """By label: why the text has it."""
    dropped: dict[str, str] = field(default_factory=dict)
    """By tag: the reason."""
    duplicates: dict[str, str] = field(default_factory=dict)
    """From each dropped duplicate to the tag on the list that it repeats."""
    verdicts: Verdicts | None = field(default=None, repr=False, compare=False)

    @property
    def parts(self) -> list[dict[str, float]]:
        """For each keyphrase: how far each signal puts it above the text's average candidate."""
        return [winner.parts for winner in self.winners]

    def ask(self, phrase: str) -> str:
        """Why any phrase is a tag, or is none."""
        phrase = " ".join(phrase.split())[:_LONGEST_PHRASE]
        topics = (
            f"“{label}” is a topic. {why}"
            for label, why in self.topics.items()
            if label.lower() == phrase.lower()
        )
        as_keyphrase = self.verdicts.about(phrase) if self.verdicts else "This text gets no tags."
        return " ".join([*topics, as_keyphrase])

    def html(self) -> str:
        """A whole page that needs no other file."""
        return render(self, page=True, css=style())

    def _repr_html_(self) -> str:
        return render(self, css=style())


def render(explanation: Explanation, page: bool = False, css: str = "", phrase: str = "") -> str:
    shown = [*explanation.winners, *explanation.runners_up]
    html = _template().render(
        explanation=explanation,
        answer=phrase.strip() and explanation.ask(phrase),
        remark=describe(explanation.result.reason or ""),
        signals={name: signal(name) for own in shown[:1] for name in own.parts},
        drop_reasons=DROP_REASONS,
        reach=max((abs(value) for own in shown for value in own.parts.values()), default=0) or 1,
        page=page,
        style=css,
    )
    return html.encode(errors="replace").decode()


def explain(outcome: Outcome) -> Explanation:
    ranked, text = outcome.ranked, outcome.document.text
    if ranked is None:
        return Explanation(outcome.result)
    verdicts, reasons = Verdicts(ranked, text), ranked.choice.dropped | ranked.dropped
    # A phrase may have given way to one that then missed the list. It is no tag's duplicate.
    twins = {tag: verdicts.repeated_by(tag) for tag in reasons if reasons[tag] == "duplicate"}
    tags = [tag for tag in reasons if twins.get(tag, True)]
    # A reason that the owner can act on comes before the many short phrases that lost.
    tags = sorted(tags, key=lambda tag: reasons[tag] in ("vague", "length"))[:_DROPPED_SHOWN]
    return Explanation(
        outcome.result,
        list(heated_words(ranked, text)),
        max(0, len(ranked.detail.phrases.words) - WORDS_SHOWN),
        verdicts.winners(),
        list(islice(verdicts.runners_up(), _RUNNERS_UP_SHOWN)),
        {topic.label: why_topic(topic) for topic in outcome.topics},
        {tag: reasons[tag] for tag in tags},
        {tag: twin for tag in tags if (twin := twins.get(tag))},
        verdicts,
    )


def style() -> str:
    return (files(__name__) / "explanation.css").read_text("utf-8")


@cache
def _template() -> "Template":
    from jinja2 import Template

    template: Template = Template(
        (files(__name__) / "explanation.html").read_text("utf-8"), autoescape=True, trim_blocks=True
    )
    return template
