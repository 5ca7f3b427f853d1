"""Amounts and their units, which are no part of a tag: "2 cups", "500ml", "a 9 hour layover"."""

import re
from collections.abc import Iterator

from attentionrank.text.languages.english.lexicon import is_known

_UNIT = (
    r"(?i:(?:cup|(?:tea|table)spoon|tb?sp?|pinch|dash|pint|quart|gallon|(?:milli)?lit(?:er|re)|[mcd]l"
    r"|ounce|oz|pound|lb|(?:kilo|milli)?gram|[km]g|ton|inch|foot|feet|ft|yard|mile"
    r"|(?:kilo|centi|milli)?met(?:er|re)|[kcm]m|degree|minute|hour|day|week|month|year"
    r"|[kmgt]b|pc|piece|pack|pair|count)(?:e?s)?)"
)
_DIGIT = re.compile(r"\d")
_UNIT_WORD = re.compile(_UNIT)
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\d[\d.,/-]*")
_NUMBER_WITH_UNIT = re.compile(rf"\d[\d.,/x-]*(?:{_UNIT}|(?<=\d\d)g)(?:-old|-long)?")


def amount_words(words: list[str], found: list[str], pos: list[str]) -> Iterator[int]:
    """The places of one sentence's units. `found` has the head's parts of speech, and `pos` ours."""
    if "CD" not in found and not _DIGIT.search("".join(words)):
        return
    for n, word in enumerate(words):
        if word[0].isdigit() and _NUMBER_WITH_UNIT.fullmatch(word):
            yield n
        elif word[0].isdigit() or found[n] == "CD":
            is_number = bool(_NUMBER.fullmatch(word))
            unit = n + 1 + (pos[n + 1] in ("JJ", "VBN"))  # "2 heaped tbsp"
            has_unit = unit < len(words) and _UNIT_WORD.fullmatch(words[unit])
            if has_unit and (is_number or word.isalpha()):
                yield from range(n + 1, unit + 1)
            elif is_number and pos[n] == "CD" and _counts_what_follows(words, pos, n + 1):
                yield n + 1


def is_unit(word: str) -> bool:
    """Whether a word after a number is a common unit, or a short form as most others are."""
    is_short_form = len(word) <= 4 and word.islower() and not is_known(word)
    return is_short_form or bool(_UNIT_WORD.fullmatch(word))


def _counts_what_follows(words: list[str], pos: list[str], n: int) -> bool:
    """Whether any other word after a number serves as a unit: "3 cloves garlic", "4 kwh"."""
    if pos[n] not in ("NN", "NNS", "NNP", "JJ"):
        return False
    if is_unit(words[n]):
        return True
    if pos[n] == "NNS":
        is_described = pos[n + 1] == "VBN" and pos[n + 2] in ("NN", "NNS", "JJ")
        return is_described or pos[n + 1] in ("NN", "NNS", "JJ")
    is_before_noun = "NN" in pos[n + 1 : n + 3] and pos[n + 1] in ("NN", "JJ")
    return pos[n] == "NN" and is_before_noun and pos[n + 2] != "NNS"
