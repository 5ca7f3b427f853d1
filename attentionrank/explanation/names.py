"""Why a text has a name: what the model takes it for, and how the text writes it."""

from dataclasses import dataclass

from attentionrank.explanation.sentences import quoted_forms, times
from attentionrank.results import Name, NameKind
from attentionrank.text.cleanup.cleaning import clean

_KINDS: dict[NameKind, str] = {
    "person": "a person",
    "place": "a place",
    "organization": "an organisation",
    "other": "a name of another kind",
}


@dataclass(frozen=True)
class ExplainedName:
    label: str
    type: NameKind
    forms: list[str]
    """Each mention, as the text writes it."""
    why: str


def explain_name(name: Name, text: str) -> ExplainedName:
    """Count the model's marks. The text may have the same word elsewhere, unmarked."""
    forms = [" ".join(clean(text[a:b]).text.split()) for a, b in name.spans] or [name.text]
    is_as_labelled = {form.casefold() for form in forms} == {name.label.casefold()}
    how = "" if is_as_labelled else f", written {quoted_forms(forms)}"
    why = f"The model marks it {times(len(forms))} as {_KINDS[name.type]}{how}."
    return ExplainedName(name.label, name.type, forms, why)
