"""The words of one text as its language sees them: parts of speech, and each phrase's tag."""

from collections.abc import Sequence

from attentionrank.text.languages.unspaced import is_unspaced
from attentionrank.text.languages.word_rules import NameInContext, Word, WordRules
from attentionrank.text.pos import LINKS, NOUNS, NameSpan
from attentionrank.text.segmentation import Span
from attentionrank.text.token_filter import looks_like_a_word


class Wording:
    def __init__(
        self, language: WordRules, words: list[str], sentences: list[Span], pos: list[str]
    ) -> None:
        self.language, self.words, self.sentences = language, words, sentences
        self.plain = [word.lower() if word.isalpha() else self.plain_word(word) for word in words]
        # One sentence at a time, so that no rule can read across its end.
        self.pos = [
            label for a, b in sentences for label in self._for_grammar(words[a:b], pos[a:b])
        ]
        self.openings = {start for start, _ in sentences} | {len(words)}
        self.name_tags: dict[Span, str] = {}
        self.in_names: set[int] = set()
        """The places of the words that are part of a name."""

    @staticmethod
    def plain_word(word: str) -> str:
        """A word as it stands inside a tag. One of letters alone is just put in lower case."""
        return word.lower()

    def mark_names(self, names: Sequence[NameSpan]) -> None:
        """Mark the names. One of several words stands apart; others may go on as a phrase."""
        self.name_tags = {name[:2]: tag for name in names if (tag := self._name_tag(name))}
        for start, end, kind, _ in names:
            stands_apart = end - start > 1 and kind != "other"
            self.pos[start:end] = ["NAME" if stands_apart else "NNP"] * (end - start)
            self.in_names.update(range(start, end))

    def neighbours(self, start: int, end: int) -> tuple[Word, Word]:
        """The words before and after these. At an end of the sentence there is an empty one."""
        before = (
            ("", "") if start in self.openings else (self.plain[start - 1], self.pos[start - 1])
        )
        after = ("", "") if end in self.openings else (self.plain[end], self.pos[end])
        return before, after

    def normal_form(self, start: int, end: int) -> str:
        """The tag that all the ways to write these words share."""
        if tag := self.name_tags.get((start, end)):
            return tag
        lower = map(str.lower, self.words[start:end])
        return _join(self.language.normal_form(list(zip(lower, self.pos[start:end], strict=True))))

    def other_form(self, tag: str, span: Span) -> str | None:
        """Another tag that this one should join, if the text has that one too."""
        return None

    def is_vague(self, tag: str) -> bool:
        """Whether a tag fits almost any text."""
        return self.language.vague.issuperset(tag.split())

    def length(self, tag: str, start: int, end: int) -> int:
        return sum(pos not in LINKS for pos in self.pos[start:end])

    @classmethod
    def spellings(cls, language: WordRules, phrase: str) -> Sequence[str]:
        """The tags that a typed phrase may have, the likeliest first.

        It has no parts of speech, so each of its words is tried as the head.
        """
        # Cleaning loads numpy, which `--help` and `status` start without.
        from attentionrank.text.cleanup.cleaning import clean

        text = clean(phrase).text.lower()
        words = [text[start:end] for start, end in language.words(text, (0, len(text)))]

        def with_head_at(head: int) -> list[str]:
            guesses = [
                (word, "OF" if word in language.links else "NN" if place == head else "JJ")
                for place, word in enumerate(words)
            ]
            return language.normal_form(guesses)

        return list(map(_join, [*map(with_head_at, range(len(words))), words])) if words else [""]

    def _name_tag(self, name: NameSpan) -> str | None:
        words = [w for w in given_name_first(self.words[name.start : name.end]) if w != "."]
        in_context = NameInContext(words, name.kind, *self.neighbours(name.start, name.end))
        return _join(self.language.name_form(in_context))

    def _for_grammar(self, words: list[str], pos: list[str]) -> list[str]:
        """Hide from the grammar what must not stand in a tag, and mark the links."""
        return list(map(self._word_for_grammar, words, pos))

    def _word_for_grammar(self, word: str, pos: str) -> str:
        lower = word.lower()
        if lower in self.language.links and pos == "IN":
            return "OF"
        is_initial = len(word) == 1 and not is_unspaced(word)
        if is_initial or lower in self.language.stop_words or not looks_like_a_word(word):
            return "X" if pos in NOUNS or pos == "JJ" else pos
        return self.language.correct_pos(word, pos)


def given_name_first(words: list[str]) -> list[str]:
    comma = words.index(",") if "," in words else len(words)
    return words[comma + 1 :] + words[:comma]


def _join(words: Sequence[str]) -> str:
    tag = words[0]
    for word in words[1:]:
        is_attached = tag[-1] == "'" or is_unspaced(tag[-1]) or is_unspaced(word[0])
        tag += word if is_attached else f" {word}"
    return tag
