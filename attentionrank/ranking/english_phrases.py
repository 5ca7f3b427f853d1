"""English phrases: the head noun comes last, and goes into the singular unless it is a name."""

from bisect import bisect_right

from attentionrank.ranking.candidates import Candidate, Phrases
from attentionrank.ranking.english_tags import english_tags
from attentionrank.ranking.grammar import Grammar
from attentionrank.ranking.lists import Lists
from attentionrank.text.english import is_vague
from attentionrank.text.normal_form import JOINED_WORDS, is_plural_name, join_tag, singular_word
from attentionrank.text.prose import Prose


class EnglishPhrases(Phrases):
    def __init__(self, prose: Prose, tagged: list[str], lists: Lists) -> None:
        super().__init__(prose, english_tags(prose, tagged), lists)
        self._heads: list[str | None] = [None] * len(self.words)
        self._join = " ".join if JOINED_WORDS.isdisjoint(self.plain) else join_tag

    def normal_form(self, start: int, end: int) -> str:
        head = self._heads[end - 1] or self._head(end - 1)
        if end - start == 1:
            return head
        words = self.plain[start : end - 1]
        if "of" in words[1:]:
            before = words.index("of", 1) - 1
            words[before] = self._head(start + before)
        words.append(head)
        return self._join(words)

    def is_vague(self, candidate: Candidate) -> bool:
        return is_vague(candidate.tag)

    def collect(self, grammar: Grammar, join_acronyms: bool) -> None:
        super().collect(grammar, join_acronyms)
        # "Heat Pumps" in a heading may pass for a name; "heat pump" in the text shows it is none.
        for tag in [tag for tag in self.by_tag if tag[-1] == "s"]:
            start, end = self.by_tag[tag].places[0]
            if not is_plural_name(self.plain[start:end]):
                self.merge(
                    tag,
                    join_tag([*self.plain[start : end - 1], singular_word(self.words[end - 1])]),
                )

    def _head(self, place: int) -> str:
        """The word as the head of a phrase."""
        head = singular_word(self.words[place])
        if head != self.plain[place] and self._is_name(place):
            head = self.plain[place]
        self._heads[place] = head
        return head

    def _is_name(self, place: int) -> bool:
        word = self.words[place]
        if word[-1] == "s" and word[:-1].isupper():
            return False
        if self.tags[place] in ("NNP", "NNPS") and (
            word[0].isupper() or " ".join(self._around(place, 50)).islower()
        ):
            return True
        return is_plural_name(self.plain[max(0, place - 2) : place + 1]) or (
            word.istitle() and self._stands_out(place)
        )

    def _stands_out(self, place: int) -> bool:
        """A lone capital amid small letters, as in "it runs on Windows", marks a name."""
        near = self._around(place, 6)
        is_inner = self._around(place, 1)[0].islower()
        return is_inner and sum(word.islower() and len(word) > 3 for word in near) >= 2

    def _around(self, place: int, reach: int) -> list[str]:
        start, end = self.sentences[bisect_right(self.sentences, (place, len(self.words))) - 1]
        return self.words[max(start, place - reach) : min(end, place + reach)]
