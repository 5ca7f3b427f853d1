"""Tell words and technical names from numbers, IDs, keys and addresses."""

import re
from functools import lru_cache

_MAX_LENGTH = 45
_HOST_OR_FILE = re.compile(r"\.(?!js$)(?:[a-z]{2,4}|local|internal|example)$")
_DOT_NET = re.compile(r"[a-z]{0,3}\.net")
_NUMBER = re.compile(
    r"""\d{5} | \d{3}.*\d{3} | -\d{4} | ^\d+[.,:]
      | \d[a-z]+\d+[a-z]+\d | ^(?=.*\d.*\d)(?=.*[a-f].*\d)[\da-f]{7,}$    # hashes
      | ^\d[\d.,:-]*(?:st|nd|rd|th|s|am|pm)?$""",
    re.VERBOSE,
)


@lru_cache(50_000)
def looks_like_a_word(word: str) -> bool:
    lower = word.lower()
    if len(word) > _MAX_LENGTH or not any(map(str.isalpha, word)):
        return False
    if word.isalpha():
        is_scrambled = len(word) >= 16 and not word.isupper() and sum(map(str.isupper, word)) > 4
        return not is_scrambled
    if "_" in word or "'" in word[2:] or word[0] == "'" or _NUMBER.search(lower):
        return False
    if any(map(_is_key, word.split("-"))):
        return False
    return bool(_DOT_NET.fullmatch(lower)) or not _HOST_OR_FILE.search(lower)


def _is_key(part: str) -> bool:
    digits = sum(map(str.isdigit, part))
    return (len(part) >= 12 and digits > 0) or (len(part) >= 9 and digits > 2)
