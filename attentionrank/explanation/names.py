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

    @property
    def why(self) -> str:
        """The reason, as a sentence.

        The count is the model's. The text may have the same word elsewhere, unmarked.
        """
        is_as_labelled = {form.casefold() for form in self.forms} == {self.label.casefold()}
        how = "" if is_as_labelled else f", written {quoted_forms(self.forms)}"
        return f"The model marks it {times(len(self.forms))} as {_KINDS[self.type]}{how}."


def explain_name(name: Name, text: str) -> ExplainedName:
    forms = [" ".join(clean(text[start:end]).text.split()) for start, end in name.spans]
    return ExplainedName(name.label, name.type, forms or [name.text])
