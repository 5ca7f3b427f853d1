"""Articles, prepositions and the like. A search neither needs them nor is satisfied by them.

The stop lists of libraries are too long for this: they hold "bill", "fire" and "system".
"""

import re
from collections.abc import Sequence

_UNSPACED = "\u3041-\u309f\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s{_UNSPACED}]+")
"""A word as the engine's standard analyzer sees it: each Han character and hiragana is one."""
_MOST_WORDS = 32
"""The most words of a query. Each is a clause for each field, and the engine limits clauses."""

_BY_LANGUAGE = {
    "en": """a an the and or but if of in on at to for from by with about into as than is are was
        were be been do does did has have i my it its this that these those how what which why""",
    "de": """der die das den dem des ein eine einen einem einer eines und oder von vom in im an am
        auf aus zu zum zur für mit bei nach über um als ist sind wie was""",
    "es": "el la los las un una y e o de del a al en con por para sobre que es cómo qué",
    "fr": "le la les un une des et ou de du à au aux en dans sur avec par pour que qui est comment",
    "it": """il lo la i gli le un uno una e o di del della dei delle a al alla da dal in nel nella
        con su sul per che è come""",
    "nl": "de het een en of van in op aan te voor met bij uit naar over is zijn hoe wat",
    "pt": """o a os as um uma e ou de do da dos das em no na nos nas ao à com por para sobre que é
        como""",
    "ru": "и или а но в во на с со к по из от до за о об у для как что это",
    "ja": "の は が を に で と へ や も",
    "zh": "的 了 和 与 在 是",
}


def salient_words(text: str, languages: Sequence[str]) -> list[str]:
    """The words that a hit must have, each once. A text of stop words alone keeps them all."""
    stop_words = {word for code in languages for word in _BY_LANGUAGE.get(code, "").split()}
    words = [word for word in _WORD.findall(text) if any(map(str.isalnum, word))] or text.split()

    def is_stop_word(word: str) -> bool:
        is_acronym = len(word) > 1 and word.isupper() and not text.isupper()  # Such as "IT".
        return word.strip(",.;:?!()\"'“”„‘’«»").lower() in stop_words and not is_acronym

    salient = [word for word in words if not is_stop_word(word)] or words
    return list({word.lower(): word for word in salient}.values())[:_MOST_WORDS]
