"""English phrases: the head noun comes last, and goes into the singular unless it is a name."""

from collections.abc import Sequence

from attentionrank.text.languages.english.lexicon import is_known
from attentionrank.text.languages.english.normal_form import (
    join_tag,
    plain_word,
    singular_word,
    spellings,
)
from attentionrank.text.languages.english.parts_of_speech import pos_for_grammar
from attentionrank.text.languages.english.words import ACRONYM_PLURAL, TERMS_OF_VAGUE_WORDS, VAGUE
from attentionrank.text.languages.word_rules import WordRules
from attentionrank.text.languages.wording import Wording, given_name_first
from attentionrank.text.pos import NameSpan
from attentionrank.text.segmentation import Span


class EnglishWording(Wording):
    plain_word = staticmethod(plain_word)

    def __init__(
        self, language: WordRules, words: list[str], sentences: list[Span], pos: list[str]
    ) -> None:
        super().__init__(language, words, sentences, pos)
        self._heads: list[str | None] = [None] * len(self.words)

    def normal_form(self, start: int, end: int) -> str:
        if self.name_tags and (tag := self.name_tags.get((start, end))):
            return tag
        head = self._heads[end - 1] or self._head(end - 1)
        if end - start == 1:
            return head
        words = self.plain[start : end - 1]
        if "of" in words[1:]:
            before = words.index("of", 1) - 1
            words[before] = self._head(start + before)
        words.append(head)
        return join_tag(words)

    def other_form(self, tag: str, span: Span) -> str | None:
        # "Heat Pumps" in a heading may pass for a name; "heat pump" in the text shows it is none.
        start, end = span
        if tag[-1] != "s":
            return None
        return join_tag([*self.plain[start : end - 1], singular_word(self.words[end - 1])])

    def is_vague(self, tag: str) -> bool:
        for word in tag.split():
            if word not in VAGUE and not word.isdigit():
                return False
        return tag not in TERMS_OF_VAGUE_WORDS

    def length(self, tag: str, start: int, end: int) -> int:
        return tag.count(" ") + 1

    @classmethod
    def spellings(cls, language: WordRules, phrase: str) -> Sequence[str]:
        return spellings(phrase)

    def _name_tag(self, name: NameSpan) -> str | None:
        plain = self.plain[name.start : name.end]
        return join_tag(given_name_first(plain)) if "," in plain or plain[-1] == "'s" else None

    def _for_grammar(self, words: list[str], pos: list[str]) -> list[str]:
        return pos_for_grammar(words, pos)

    def _head(self, place: int) -> str:
        """The word as the head of a phrase."""
        head = singular_word(self.words[place])
        if head != self.plain[place] and self._is_name(place):
            head = self.plain[place]
        self._heads[place] = head
        return head

    def _is_name(self, place: int) -> bool:
        word = self.words[place]
        if not word[0].isupper():
            return place in self.in_names
        if ACRONYM_PLURAL.fullmatch(word):
            return False
        if place in self.in_names or self.pos[place] in ("NNP", "NNPS"):
            return True
        # The head may take a name for a plural, but an unknown word has its capital for a reason.
        is_mid_sentence = place not in self.openings and self.words[place - 1].islower()
        is_camel_case = not (word.istitle() or word.isupper())
        return word.isalpha() and (is_mid_sentence or is_camel_case) and not is_known(word.lower())
