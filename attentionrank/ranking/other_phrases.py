"""Phrases in the languages beside English, by each one's definition."""

from collections.abc import Sequence

from attentionrank.ranking.candidates import Candidate, Phrases
from attentionrank.ranking.grammar import LINKS, NOUNS
from attentionrank.ranking.lists import Lists
from attentionrank.text.cleaning import clean
from attentionrank.text.languages import load_language
from attentionrank.text.languages.unspaced import is_unspaced
from attentionrank.text.prose import Prose
from attentionrank.text.shapes import looks_like_a_word


class OtherPhrases(Phrases):
    def __init__(self, prose: Prose, tagged: list[str], lists: Lists) -> None:
        self._language = load_language(prose.language)
        super().__init__(prose, list(map(self._word_tag, prose.words, tagged)), lists)

    def normal_form(self, start: int, end: int) -> str:
        words = [
            (word.lower(), tag)
            for word, tag in zip(self.words[start:end], self.tags[start:end], strict=True)
        ]
        return _join(self._language.normal_form(words))

    def is_vague(self, candidate: Candidate) -> bool:
        return self._language.vague.issuperset(candidate.tag.split())

    def length(self, tag: str, start: int, end: int) -> int:
        return sum(own not in LINKS for own in self.tags[start:end])

    def _word_tag(self, word: str, tag: str) -> str:
        lower = word.lower()
        if lower in self._language.links and tag == "IN":
            return "OF"
        is_initial = len(word) == 1 and not is_unspaced(word)
        if is_initial or lower in self._language.stop_words or not looks_like_a_word(word):
            return "X" if tag in NOUNS or tag == "JJ" else tag
        return self._language.retag(word, tag)


def other_spellings(code: str, phrase: str) -> list[str]:
    """A typed phrase has no parts of speech, so each of its words is tried as the head."""
    language, text = load_language(code), clean(phrase).text.lower()
    words = [text[start:end] for start, end in language.words(text, (0, len(text)))]
    forms = [
        language.normal_form(
            [
                (w, "OF" if w in language.links else "NN" if n == head else "JJ")
                for n, w in enumerate(words)
            ]
        )
        for head in range(len(words))
    ]
    return list(map(_join, [*forms, words])) if words else [""]


def _join(words: Sequence[str]) -> str:
    tag = words[0]
    for word in words[1:]:
        tag += (
            word if tag[-1] == "'" or is_unspaced(tag[-1]) or is_unspaced(word[0]) else f" {word}"
        )
    return tag
