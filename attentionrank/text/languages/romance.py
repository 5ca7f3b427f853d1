"""Phrases that begin with their noun: "pompe à chaleur", "energia solar"."""

from collections.abc import Callable, Sequence

from attentionrank.text.dictionary import lemma
from attentionrank.text.languages.word_rules import Word

GRAMMAR = """
{<NN><NN|NNP>?<JJ>*(<OF><NN><JJ>*)?}
{<NNP>+(<OF><NNP>+)?<JJ>?}
"""


def singular_head(
    code: str, plurals: dict[str, list[str]]
) -> Callable[[Sequence[Word]], list[str]]:
    """Make a normal form that puts the first noun and its adjectives in the singular.

    They keep their gender. `plurals` has the singular endings to try for each plural one.
    """

    def singular(word: str) -> str:
        base = lemma(word, code)
        forms = [
            word.removesuffix(plural) + ending
            for plural, endings in plurals.items()
            if word.endswith(plural)
            for ending in endings
        ]
        if base is None or base == word:
            return word
        # A lemma may be of the other gender, or a verb; a singular shares it.
        fitting = [form for form in forms if base in (form, lemma(form, code))]
        return fitting[0] if fitting else next((form for form in forms if lemma(form, code)), word)

    def normal_form(words: Sequence[Word]) -> list[str]:
        forms = [word for word, _ in words]
        if words[0][1] == "NN" and singular(forms[0]) != forms[0]:
            head = next((n for n, (_, pos) in enumerate(words) if pos == "OF"), len(words))
            forms[:head] = [word if pos == "NNP" else singular(word) for word, pos in words[:head]]
        return forms

    return normal_form
