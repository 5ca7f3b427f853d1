"""Why this tag? A sentence for each, the attention over the text, and what did not win."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import TYPE_CHECKING

from attentionrank.explanation.heat_map import WORDS_SHOWN, Word, heated_words
from attentionrank.explanation.keyphrases import DROP_REASONS, ExplainedPhrase, KeyphraseExplainer
from attentionrank.explanation.lookup import pieces
from attentionrank.explanation.names import ExplainedName, explain_name
from attentionrank.explanation.questions import Questions
from attentionrank.explanation.signals import SIGNALS
from attentionrank.explanation.topics import TopicExplainer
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
    winners: list[ExplainedPhrase] = field(default_factory=list)
    runners_up: list[ExplainedPhrase] = field(default_factory=list)
    topics: dict[str, str] = field(default_factory=dict)
    """Why the text has each topic, by label."""
    names: list[ExplainedName] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)
    """Why each phrase was dropped, by tag."""
    duplicates: dict[str, str] = field(default_factory=dict)
    """The tag on the list that each dropped duplicate repeats."""
    facets: dict[str, dict[str, str]] = field(default_factory=dict)
    """Why the text has each value, by the name of the facet and then by label."""
    questions: Questions | None = field(default=None, repr=False, compare=False)
    gives_probabilities: bool = False

    @property
    def parts(self) -> list[dict[str, float]]:
        """How far each signal puts each keyphrase above the text's average candidate."""
        return [winner.parts for winner in self.winners]

    def ask(self, phrase: str) -> str:
        """Why any phrase is a tag, or is none."""
        phrase = " ".join(phrase.split())
        if len(phrase) > _LONGEST_PHRASE:
            return f"No tag has over {_LONGEST_PHRASE} characters. Ask about a shorter phrase."
        if self.questions is None:
            return "This text gets no tags."
        answers = list(self._as_topic_or_name(phrase))
        fate = self.questions.as_keyphrase(phrase)
        if not answers:
            return f"“{phrase}” {fate or self.questions.why_no_candidate(phrase)}"
        return " ".join([*answers, f"As a keyphrase it {fate}"] if fate else answers)

    def _as_topic_or_name(self, phrase: str) -> Iterator[str]:
        asked = pieces(phrase)
        of_facets = {f"a value of the facet {name}": values for name, values in self.facets.items()}
        for kind, values in {"a topic": self.topics, **of_facets}.items():
            for label, why in values.items():
                if pieces(label) == asked:
                    yield f"“{label}” is {kind}. {why}"
        for name in self.names:
            if asked in map(pieces, (name.label, *name.forms)):
                yield f"“{name.label}” is a name. {name.why}"

    def html(self) -> str:
        """A whole page that needs no other file."""
        _, cure = describe(self.result.reason or "") or ("", "")
        return render(self, page=True, css=style(), cure=cure)

    def _repr_html_(self) -> str:
        return render(self, css=style())


def render(
    explanation: Explanation, page: bool = False, css: str = "", phrase: str = "", cure: str = ""
) -> str:
    """Render an explanation as HTML.

    `cure` is for a text that was not read whole. What a reader can do depends on the page.
    """
    shown = [*explanation.winners, *explanation.runners_up]
    cause, _ = describe(explanation.result.reason or "") or ("", "")
    html = _template().render(
        explanation=explanation,
        answer=phrase.strip() and explanation.ask(phrase),
        remark=f"{cause} {cure}".strip(),
        signals={name: SIGNALS[name] for first in shown[:1] for name in first.parts},
        drop_reasons=DROP_REASONS,
        reach=max((abs(value) for row in shown for value in row.parts.values()), default=0) or 1,
        page=page,
        style=css,
    )
    return html.encode(errors="replace").decode()


def explain(outcome: Outcome) -> Explanation:
    ranked, text = outcome.ranked, outcome.document.text
    if ranked is None:
        return Explanation(outcome.result)
    keyphrases, topics = KeyphraseExplainer(ranked), TopicExplainer(ranked, outcome.document)
    reasons = keyphrases.dropped
    # A phrase may have given way to one that then missed the list. It is no tag's duplicate.
    twins = {tag: keyphrases.repeated_by(tag) for tag in reasons if reasons[tag] == "duplicate"}
    tags = [tag for tag in reasons if twins.get(tag, True) and reasons[tag] != "low score"]
    # A reason that the owner can act on comes before the many short phrases that lost.
    tags = sorted(tags, key=lambda tag: reasons[tag] in ("vague", "length"))[:_DROPPED_SHOWN]
    return Explanation(
        outcome.result,
        list(heated_words(ranked, text)),
        max(0, len(ranked.detail.phrases.words) - WORDS_SHOWN),
        keyphrases.winners(),
        list(islice(keyphrases.runners_up(), _RUNNERS_UP_SHOWN)),
        {topic.label: topics.why(topic) for topic in outcome.topics},
        [explain_name(name, text) for name in outcome.result.names],
        {tag: reasons[tag] for tag in tags},
        {tag: twin for tag in tags if (twin := twins.get(tag))},
        {name: {v.label: topics.why(v) for v in values} for name, values in outcome.facets.items()},
        Questions(ranked, outcome.document, keyphrases),
        ranked.pipeline.profile.gives_probabilities,
    )


def style() -> str:
    return (files(__name__) / "explanation.css").read_text("utf-8")


@cache
def _template() -> "Template":
    from jinja2 import Template

    source = (files(__name__) / "explanation.html").read_text("utf-8")
    template: Template = Template(source, autoescape=True, trim_blocks=True)
    return template
