"""Which language a text is in. A text counts as English until it shows otherwise."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

from attentionrank.text.dictionary import is_word, lemma
from attentionrank.text.languages import ENGLISH, NAMES
from attentionrank.text.languages.language import word_set

_SAMPLE = 600
_ENOUGH_ENGLISH = 3
_LONGEST_TITLE = 100
_ENGLISH_ONLY = word_set(
    "the and with that this which from have are were been they their there would it you not"
)
_WORD = re.compile(r"(?<![\w.'-])[^\W\d_]++(?![\w-]|\.\w)")
_LATIN = re.compile(r"[A-Za-zÀ-ɏḀ-ỿ]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-zÀ-ɏḀ-ỿ]")
_KANA, _HAN = re.compile(r"[ぁ-ヺ]"), re.compile(r"[\u3400-\u9fff]")
_NOT_LATIN = ("ja", "ru", "zh")
# In the detector's log likelihood.
_SURE_MARGIN = 12.0
_RARE_LANGUAGE_MARGIN = 10.0


def detect(text: str, expected: Collection[str] = (ENGLISH,)) -> str:
    """An ISO 639 code. In a close call, one of the `expected` languages wins."""
    title, _, body = text.partition("\n")
    if len(title) < min(len(body.strip()), _LONGEST_TITLE) and not title.isascii():
        text = body  # A title may quote a name in any script.
    if len(text) > 3 * _SAMPLE:
        middle = (len(text) - _SAMPLE) // 2
        text = " ".join([text[:_SAMPLE], text[middle : middle + _SAMPLE], text[-_SAMPLE:]])
    if not text.isascii() and (code := _detect_other_script(text, expected)):
        return code
    tokens = text.lower().split()
    english_words = sum(map(_ENGLISH_ONLY.__contains__, tokens))
    is_plain = text.isascii() or not _has_accents(tokens)
    # Among plain letters, a few words that only English has settle it without the detector.
    if is_plain and english_words >= min(
        max(1, len(tokens) / 14), _ENOUGH_ENGLISH + len(tokens) / 30
    ):
        return ENGLISH
    return _detect_latin(text, expected)


def _detect_other_script(text: str, expected: Collection[str]) -> str | None:
    """None where Latin letters outweigh the others. A Han character says as much as a word."""
    foreign = len(_OTHER_SCRIPT.findall(text))
    han = len(_HAN.findall(text)) + len(_KANA.findall(text))
    if han * 6 + foreign <= len(_LATIN.findall(text)):
        return None
    if han * 2 > foreign:
        return "ja" if _KANA.search(text) or ("ja" in expected and "zh" not in expected) else "zh"
    return _best(_scores(" ".join(word for word in text.split() if not word.isascii())), expected)


def _detect_latin(text: str, expected: Collection[str]) -> str:
    """Names, jargon and typos are strange to every dictionary, so those alone prove nothing."""
    words = [word for word in _WORD.findall(text) if not _OTHER_SCRIPT.search(word)]
    strange = [word for word in words if not is_word(word)]
    if len(strange) < len(words) / 6 or not strange:
        return ENGLISH
    scores = _scores(" ".join(words).lower() if text.isupper() else " ".join(words))
    best = _best({code: scores[code] for code in scores if code not in _NOT_LATIN}, expected)
    margin = scores[best] - scores[ENGLISH]
    if best in expected and ENGLISH not in expected:
        return best
    if best not in NAMES:
        return best if margin > _SURE_MARGIN * (1 if _has_accents(words) else 3) else ENGLISH
    known = sum(_is_known(word, best) for word in strange)
    only_english = sum(w.islower() and is_word(w) and not _is_known(w, best) for w in words)
    if only_english >= max(known, 1):
        return ENGLISH  # With loanwords, or a Latin name.
    enough = margin > _SURE_MARGIN or (margin > 0 and (best in expected or len(words) > 3))
    return best if margin > 3 * _SURE_MARGIN or (enough and known > len(strange) / 2) else ENGLISH


def _is_known(word: str, code: str) -> bool:
    return bool(lemma(word, code) or lemma(word.lower(), code))


def _has_accents(words: list[str]) -> bool:
    return sum(not word.isascii() and word.isalpha() for word in words) > len(words) / 12


def _best(scores: dict[str, float], expected: Collection[str]) -> str:
    return max(
        scores,
        key=lambda code: (
            scores[code] + _RARE_LANGUAGE_MARGIN * ((code in NAMES) + (code in expected) / 4)
        ),
    )


def _scores(text: str) -> dict[str, float]:
    return {code: float(score) for code, score in _detector().rank(text)}


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
