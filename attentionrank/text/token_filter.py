"""Tell words and technical terms from numbers, IDs, keys and addresses."""

import re
from functools import lru_cache

_MAX_LENGTH = 60
_HOST_OR_FILE = re.compile(
    r"\.(?!js$)(?:[a-z]{2,4}|local|internal|example|(?i:com|org|gov|edu|pdf|docx?|xlsx?|jpg|png|exe|dll))$"
)
_DOT_NET = re.compile(r"[a-z]{0,3}\.net")
_NUMBER = re.compile(
    r"""\d{5}(?![a-z]) | (?:\d\D*+){8} | (?<!^[a-z])\d{3}-\d{3} | ^\d+[.,:] | ^[\da-f]{1,4}:.*:    # phones, addresses
      | ^[a-z]{3,}-\d{4}$                           # tickets
      | ^(?=.*\d.*\d)(?=.*[a-f].*\d)[\da-f]{7,}$    # hashes
      | ^\d[\d.,:-]*(?:st|nd|rd|th|s|am|pm)?$""",
    re.VERBOSE,
)
NUMBERED_TERM = re.compile(
    r"""\d\d?'?(?:,\d\d?'?)+-[^\W\d].*                       # 1,4-dioxane
      | CVE-\d{4}-\d+ | (?:ISO|IEC|IEEE|EN|DIN|RFC)-?\d{3,5}      # public numbers, which are no one's ID
      | \d{3,4}\([a-z]\)(?:\(\w\))*                          # 401(k)
      | \d{3}\.\d\d?(?!(?:[kcm]?m|[km]g|m[sl]|bn|lb|[kmg]b)$)[a-z]{1,2}    # 802.11ax, and no amount""",
    re.VERBOSE | re.IGNORECASE,
)
"""Terms that would pass for a number or an ID."""
_SYLLABLES = re.compile(r"[A-Z]?[a-z]{3,}")
_HUMPS = re.compile(r"[a-z][A-Z]")
_DIGITS = re.compile(r"\d+")


@lru_cache(50_000)
def looks_like_a_word(word: str) -> bool:
    lower = word.lower()
    if len(word) > _MAX_LENGTH or not any(map(str.isalpha, word)):
        return False
    if word.isalpha():
        return not _is_key(word)
    if NUMBERED_TERM.fullmatch(word):
        return True
    if "'" in word[2:] or word[0] == "'" or _NUMBER.search(lower):
        return False
    parts = re.split("[-._:]", word)
    numbered = [part for part in parts if not (part.isalpha() or part.isdigit() or not part)]
    if len(numbered) > 2 or ("_" in word and _DIGITS.search(word)) or any(map(_is_key, parts)):
        return False
    return bool(_DOT_NET.fullmatch(lower)) or not _HOST_OR_FILE.search(word)


def _is_key(part: str) -> bool:
    """Whether it is a key: long or mixed, and not mostly words, as "X509Certificate2" is."""
    numbers = len(_DIGITS.findall(part))
    if not numbers and (len(part) < 16 or part.isupper() or sum(map(str.isupper, part)) < 5):
        return False
    is_worded = not part.islower() and len("".join(_SYLLABLES.findall(part))) > len(part) * 0.6
    is_model_number = part.isupper() and len(part) < 12 and numbers < 3
    is_short = len(part) < 9 or (len(part) < 12 and sum(map(str.isdigit, part)) < 3)
    is_plain = is_short and numbers < 3 and len(_HUMPS.findall(part)) < 2
    return not (is_worded or is_model_number or is_plain)
