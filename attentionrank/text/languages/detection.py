"""Which language a text is in. A detector proposes languages, and the text's words vote on them."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any

from attentionrank.text.dictionary import is_word, lemma
from attentionrank.text.languages import ENGLISH, NAMES
from attentionrank.text.languages.language import word_set

_EXCERPT = 600
_VOTES = 3
"""The votes of an ordinary word. One in capitals or quotes may be foreign anywhere, and has 1."""
_ENGLISH_ONLY = word_set(
    "the and with that this which from have are were been they their there would it you not"
)
_KANA, _HAN = "ぁ-ヺー", "\u3400-\u9fff"
_UNSPACED = re.compile(f"[{_KANA}{_HAN}]{{1,2}}")
"""A word of Chinese or Japanese, which have about two characters to a word."""
_WORD = re.compile(
    rf"{_UNSPACED.pattern}|(?<![A-Za-z\d_./])[^\W\d_{_KANA}{_HAN}]++(?![\d_/]|\.[a-z])"
)
"""A word that can vote. The parts of main.py or x86 are none."""
_QUOTATION = re.compile(r'("[^"\n]*"|[“„«「(（][^\n“”»」)）]*|:\s+[^.\n]*)')
_LATIN = re.compile(r"[A-Za-zÀ-ɏḀ-ỿ]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-zÀ-ɏḀ-ỿ]")
_NOT_LATIN = ("ja", "ru", "zh")


def detect(text: str, expected: Collection[str] = (ENGLISH,)) -> str:
    """The text's language, as an ISO 639 code. In doubt it is the first of the `expected` ones.

    Another of those needs a majority of the votes. Any other language gets the text skipped,
    so it needs three votes to one, and more than a single word.
    """
    text, chosen = _excerpts(text), next(iter(expected))
    if chosen == ENGLISH and _is_plain_english(text):
        return ENGLISH
    votes, ranked = _votes(text), _ranked(text)
    for group in (expected, NAMES, ranked):
        rival = next(code for code in ranked if code in group)
        if rival == chosen:
            continue
        tally = Counter[str | None]()
        for word, count in votes.items():
            tally[_vote(word, rival, chosen)] += count
        has_other_script = chosen not in _NOT_LATIN and not _LATIN.search(text)
        needed = tally[chosen] + 1 if rival in expected else 3 * tally[chosen] + _VOTES
        if tally[rival] > needed or (has_other_script and tally[rival]):
            chosen = rival
    return chosen


def _excerpts(text: str) -> str:
    if len(text) <= 3 * _EXCERPT:
        return text
    middle = (len(text) - _EXCERPT) // 2
    return "\n".join([text[:_EXCERPT], text[middle : middle + _EXCERPT], text[-_EXCERPT:]])


def _is_plain_english(text: str) -> bool:
    """A shortcut that spares most English texts the detector, which is large and slow."""
    words = text.split()
    if sum(map(_ENGLISH_ONLY.__contains__, words)) > max(1, len(words) / 14):
        return text.isascii() or not _OTHER_SCRIPT.search(text)
    return all(map(is_word, _WORD.findall(text)))


def _votes(text: str) -> Counter[str]:
    votes = Counter[str]()
    for number, part in enumerate(_QUOTATION.split(text.lower() if text.isupper() else text)):
        for word in _WORD.findall(part):
            votes[word] += 1 if number % 2 or word[0].isupper() else _VOTES
    return votes


def _vote(word: str, rival: str, chosen: str) -> str | None:
    """Which of the two languages the word belongs to. None for both, or for neither."""
    is_known, is_latin = _has(chosen, word), bool(_LATIN.match(word))
    # Every dictionary has most very short words, if only as abbreviations.
    is_short = is_latin and len(word) <= 3
    if rival in NAMES and is_short:
        likelier = _likelier(word.lower(), rival, chosen)
        return likelier if _has(likelier, word) else None
    if rival in NAMES and (is_known or _has(rival, word)):
        return None if _has(rival, word) == is_known else chosen if is_known else rival
    if rival in NAMES:  # A compound, a name or a typo.
        return rival if _likelier(word.lower(), *NAMES) == rival else None
    # We load no dictionary of a language that we cannot tag, so the detector stands in for it.
    is_name = is_latin and word[0].isupper() and not is_known
    if is_name or (is_short and is_known and chosen != ENGLISH):
        return None
    likelier = _likelier(word.lower(), rival, chosen)
    return likelier if (likelier == chosen) == is_known else None


def _has(code: str, word: str) -> bool:
    if code == "zh":
        return bool(re.fullmatch(f"[{_HAN}]+", word))
    if code == "ja":  # Its character set lacks most of the characters that only Chinese has.
        return bool(_UNSPACED.match(word)) and b"?" not in word.encode("shift_jis", "replace")
    if code == ENGLISH:
        return is_word(word)
    return bool(lemma(word, code) or lemma(word.lower(), code))


@lru_cache(50_000)
def _likelier(word: str, *codes: str) -> str:
    return next(code for code in _ranked(f" {word} ") if code in codes)


def _ranked(text: str) -> list[str]:
    """All the detector's languages, the likeliest first."""
    return [code for code, _ in _detector().rank(text)]


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE)
    detector.set_languages([code for code in detector.labels if len(code) == 2])  # No dialects.
    return detector
