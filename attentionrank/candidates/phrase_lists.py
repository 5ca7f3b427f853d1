"""The owner's lists of phrases, in the normal forms of one language."""

from functools import cache, partial

from attentionrank.rules import Rules
from attentionrank.text.cleanup.cleaning import without_controls
from attentionrank.text.languages.language import Language
from attentionrank.text.languages.unspaced import is_unspaced

_MAX_TAG_LENGTH = 200
_MAX_WORDS = 13


class PhraseLists:
    def __init__(self, rules: Rules, language: Language) -> None:
        spellings = cache(partial(language.wording.spellings, language))
        own = [*rules.vocabulary, *rules.synonyms.values()]
        renamed = {form: _as_tag(phrase) for phrase in own for form in spellings(phrase)}
        for phrase, target in rules.synonyms.items():
            renamed |= dict.fromkeys(spellings(phrase), renamed[spellings(target)[0]])
        self.renamed = {form: tag for form, tag in renamed.items() if form and tag}
        """From each spelling of a listed phrase to the owner's own, in lower case."""
        self.terms = {renamed[spellings(phrase)[0]] for phrase in rules.vocabulary}
        self.blocked = {form for phrase in rules.block for form in spellings(phrase)}
        self.blocked |= {_as_tag(phrase) for phrase in own if spellings(phrase)[0] in self.blocked}
        self._longest: dict[str, int] = {}
        for form in self.renamed:
            words = len(form) if is_unspaced(form[-1]) else len(form.replace("-", " ").split()) + 1
            self._longest[_opening(form)] = min(max(self.longest(form), words), _MAX_WORDS)

    def longest(self, word: str) -> int:
        """The most words of a listed phrase that might begin with this one."""
        return self._longest.get(_opening(word), 0)


def _opening(form: str) -> str:
    """The part that no inflection changes."""
    return form[0] if is_unspaced(form[0]) else form.replace("-", " ").partition(" ")[0][:3]


def _as_tag(phrase: str) -> str:
    return " ".join(without_controls(phrase).lower().split())[:_MAX_TAG_LENGTH]
