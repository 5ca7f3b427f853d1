"""Why a text has a name: what the model takes it for, and how the text writes it."""

from dataclasses import dataclass

from attentionrank.explanation.sentences import quoted_forms, times
from attentionrank.results import Name, NameKind
from attentionrank.text.cleanup.cleaning import clean

_KINDS: dict[NameKind, str] = {
    "person": "a person",
    "place": "a place",
    "organization": "an organisation",
    "other": "something other than a person, a place or an organisation",
}


@dataclass(frozen=True)
class ExplainedName:
    label: str
    type: NameKind
    forms: list[str]
    """Each mention, as the text writes it."""

    @property
    def why(self) -> str:
        return (
            f"The model takes it for {_KINDS[self.type]}. "
            f"The text has it {times(len(self.forms))}, as {quoted_forms(self.forms)}."
        )


def explain_name(name: Name, text: str) -> ExplainedName:
    forms = [" ".join(clean(text[start:end]).text.split()) for start, end in name.spans]
    return ExplainedName(name.label, name.type, forms or [name.text])
