import re
from collections.abc import Iterator, Sequence

from attentionrank.text import words as splitting
from attentionrank.text.languages.language import Language, Word, lemma, word_set
from attentionrank.text.words import Span

_ENDING = re.compile(r"(?<=...e)[mnrs]$")
_NO_END = re.compile(r"(?:\b\d{1,2}|\b(?:bzw|ca|Nr|usw|vgl|sog|[zB]))\.$")


def _noun(word: str) -> str:
    """A compound that the dictionary lacks inflects as its last part."""
    for start in (0, *range(3, len(word) - 4)):
        if base := lemma(word[start:].capitalize(), "de"):
            return word[:start] + base if base[:1] == word[start] or start == 0 else word
    return word


def _normal_form(words: Sequence[Word]) -> list[str]:
    """The nominative singular as it stands after "der", "die" or "das": "neue Motor"."""
    if words[-1][1] == "NNP":
        return [word for word, _ in words]
    return [_ENDING.sub("", word) if tag == "JJ" else _noun(word) for word, tag in words]


def _retag(word: str, tag: str) -> str:
    """An adjective before its noun has an ending; one without is an adverb."""
    return "RB" if tag == "JJ" and word.islower() and not re.search(r"e[mnrs]?$", word) else tag


def _sentences(text: str, stretch: Span) -> Iterator[Span]:
    """ "Am 3. Mai" ends no sentence."""
    start = stretch[0]
    for _, end in splitting.sentences(text, stretch):
        if end == stretch[1] or not _NO_END.search(text, max(start, end - 6), end):
            yield start, end
            start = end


LANGUAGE = Language(
    grammar="{<JJ>*<NN>}\n{<NNP>+}",
    stop_words=word_set(
        """andere anderen anderer anderes viele vielen vieler weitere weiteren letzte letzten nächste
        nächsten ganze ganzen eigene eigenen verschiedene verschiedenen ding dinge herr frau"""
    ),
    vague=word_set(
        """jahr monat woche tag stunde minute nacht mal zeit anfang ende fall art weise zahl teil
        mensch person ergebnis beispiel problem frage grund punkt prozent million neue große erste"""
    ),
    normal_form=_normal_form,
    retag=_retag,
    sentences=_sentences,
)
