"""The owner's lists of phrases, in the normal forms of one language."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial

from attentionrank.rules import Rules
from attentionrank.text.cleanup.cleaning import without_controls
from attentionrank.text.languages.language import Language
from attentionrank.text.languages.unspaced import is_unspaced

_MAX_TAG_LENGTH = 200
_MAX_WORDS = 13
Spellings = Callable[[str], Sequence[str]]


class PhraseLists:
    """The lists of one language. An entry in capitals matches only a phrase written so."""

    def __init__(self, rules: Rules, language: Language) -> None:
        self._spellings = spellings = cache(partial(language.wording.spellings, language))

        def forms(entry: str) -> list[str]:
            return [form.upper() if entry.isupper() else form for form in spellings(entry) if form]

        listed = [*rules.vocabulary, *rules.synonyms.values()]
        tag_by_form = {spellings(entry)[0]: _as_tag(entry) for entry in listed}
        self._renamed = {form: _as_tag(entry) for entry in listed for form in forms(entry)}
        for entry, target in rules.synonyms.items():
            if tag := tag_by_form[spellings(target)[0]]:
                self._renamed |= dict.fromkeys(forms(entry), tag)
        self.written = {
            _as_tag(entry): " ".join(without_controls(entry).split()) for entry in listed
        }
        """From the tag of a listed phrase to the way that the owner wrote it."""
        self.terms = {
            self._renamed[form] for entry in rules.vocabulary for form in forms(entry)[:1]
        }
        self._blocked = {form for entry in rules.block if "*" not in entry for form in forms(entry)}
        self._blocked |= {_as_tag(e) for e in listed if not self._blocked.isdisjoint(forms(e)[:1])}
        patterns = [_pattern(entry, forms) for entry in rules.block if "*" in entry]
        self._patterns = re.compile("|".join(filter(None, patterns)) or "(?!)")
        self.blocks, self.renames = bool(rules.block), bool(self._renamed)
        self._longest: dict[str, int] = {}
        for form in map(str.lower, self._renamed):
            words = len(form) if is_unspaced(form[-1]) else len(form.replace("-", " ").split()) + 1
            self._longest[_opening(form)] = min(max(self.longest(form), words), _MAX_WORDS)

    def tag_for(self, form: str, is_upper: bool) -> str | None:
        """The owner's tag for a phrase in normal form, if it is listed."""
        return (self._renamed.get(form.upper()) if is_upper else None) or self._renamed.get(form)

    def is_blocked(self, form: str, written: str) -> bool:
        """Whether a phrase is blocked. A pattern's words in capitals must be written so."""
        forms = [form]
        if not written.islower():
            words = re.findall(r"\w+", written)
            capitals = {word.lower().removesuffix("s") for word in words if in_capitals(word)}
            pieces = re.split(r"(\w+)", form)
            forms.append(
                "".join(p.upper() if p.removesuffix("s") in capitals else p for p in pieces)
            )
            forms += [form.upper()] * in_capitals(written)
        return any(form in self._blocked or self._patterns.fullmatch(form) for form in forms)

    def label_for(self, label: str) -> str | None:
        """A label as the lists would have it. None if they block it."""
        forms = self._spellings(label)
        tag = next(filter(None, (self.tag_for(form, label.isupper()) for form in forms)), None)
        if any(self.is_blocked(form, label) for form in ([tag] if tag else forms)):
            return None
        if tag is None or tag in forms:
            return label
        written = self.written[tag]
        return written[0].upper() + written[1:] if written.islower() else written

    def longest(self, word: str) -> int:
        """The most words of a listed phrase that might begin with this one."""
        return self._longest.get(_opening(word), 0)


def in_capitals(written: str) -> bool:
    return written.removesuffix("s").isupper()


def _pattern(entry: str, forms: Spellings) -> str:
    """The regular expression of an entry with stars. Stars alone block nothing, and not all."""
    pieces = re.split(r"\*+", entry.strip())
    if not any(forms(piece) for piece in pieces if piece.strip()):
        return ""

    def literal(piece: str) -> str:
        if not (found := forms(piece) if piece.strip() else []):
            return " " if piece else ""
        choice = "|".join(map(re.escape, dict.fromkeys(found)))
        return f"{' ' * piece[0].isspace()}(?:{choice}){' ' * piece[-1].isspace()}"

    first, *inner, last = map(literal, pieces)
    # Atomic groups keep a pattern with many stars from taking exponential time.
    return first + "".join(f"(?>.*?{piece})" for piece in inner) + f".*{last}"


def _opening(form: str) -> str:
    """The part that no inflection changes."""
    return form[0] if is_unspaced(form[0]) else form.replace("-", " ").partition(" ")[0][:3]


def _as_tag(phrase: str) -> str:
    return " ".join(without_controls(phrase).lower().split())[:_MAX_TAG_LENGTH]
