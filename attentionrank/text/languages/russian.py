import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

from pymorphy3 import MorphAnalyzer

from attentionrank.text.languages.language import Language, word_set
from attentionrank.text.languages.word_rules import NameInContext, Word

ANALYZER = MorphAnalyzer()
_MALE_ENDINGS = {"gent": "а", "accs": "а", "datv": "у", "ablt": "ом|ым"}
"""The case endings for a surname that the dictionary lacks, if the given name shows the case."""


@lru_cache(20_000)
def _readings(word: str, *classes: str) -> list[Any]:
    return [reading for reading in ANALYZER.parse(word) if reading.tag.POS in classes]


def _correct_pos(word: str, pos: str) -> str:
    """Correct a part of speech. NNG is a noun that can be a genitive: "система охлаждения".

    Such a noun can continue a chain.
    """
    if pos == "NN" and any(r.tag.case == "gent" for r in _readings(word.lower(), "NOUN")):
        return "NNG"
    return "JJ" if pos == "VB" and word.islower() and _readings(word, "ADJF") else pos


def _normal_form(words: Sequence[Word]) -> list[str]:
    """The first noun and its adjectives in the nominative singular; a genitive after it stays."""
    forms = [word for word, _ in words]
    head = next((n for n, (_, pos) in enumerate(words) if pos != "JJ"), 0)
    names = [n for n, (_, pos) in enumerate(words) if n > head and pos == words[head][1] == "NNP"]
    for noun in _readings(forms[head], "NOUN")[:1]:
        if inflected := noun.inflect({"nomn", "sing"}) or noun.inflect({"nomn"}):
            forms[head] = inflected.word
            gender = inflected.tag.gender if inflected.tag.number == "sing" else None
            wanted = {"nomn", inflected.tag.number} | ({gender} if gender else set())
            for n in (*range(head), *names):
                readings = _readings(forms[n], *(("NOUN",) if n in names else ("ADJF", "PRTF")))
                agreeing = next(filter(None, (r.inflect(wanted) for r in readings)), None)
                forms[n] = agreeing.word if agreeing else forms[n]
    return [form.replace("ё", "е") for form in forms]


def _name_form(name: NameInContext) -> list[str]:
    """The nominative, in the name's own number. An acronym has no endings."""
    words = [word.lower() for word in name.words]
    if name.kind == "person":
        readings = [_name_readings(word, {"Name", "Surn", "Patr"}) for word in words]
        # Any name that ends in a consonant could be a plural or a familiar call.
        readings = [
            [r for r in found if r.tag.number == "sing" and r.tag.case != "voct"]
            for found in readings
        ]
    else:
        adjectives = list(
            takewhile(lambda word: ANALYZER.tag(word)[0].POS in ("ADJF", "PRTF"), words[:-1])
        )
        readings = [_readings(word, "ADJF", "PRTF") for word in adjectives]
        readings.append(_name_readings(words[len(adjectives)], {"Geox", "Orgn"}))
    # The words agree, which tells "Анны Ивановой" from other readings of each alone.
    forms = [_form(reading) for found in readings for reading in found]
    if forms:
        best = max(forms, key=lambda form: _agreement(readings, form))
        for n, found in enumerate(readings):
            if name.words[n].isupper():
                continue
            if fitting := _in_form(found, best):
                words[n] = (fitting[0].inflect({"nomn"}) or fitting[0]).word
            elif name.kind == "person" and best[2] == "masc" and best[0] in _MALE_ENDINGS:
                words[n] = re.sub(rf"(?<=...)(?:{_MALE_ENDINGS[best[0]]})$", "", words[n])
    return [word.replace("ё", "е") for word in words]


def _name_readings(word: str, marks: set[str]) -> list[Any]:
    nouns = _readings(word, "NOUN")
    return [reading for reading in nouns if marks & reading.tag.grammemes] or nouns


def _form(reading: Any) -> tuple[str, str, str]:
    tag = reading.tag
    return str(tag.case), str(tag.number), str(tag.gender) if tag.number == "sing" else ""


def _agreement(readings: list[list[Any]], form: tuple[str, str, str]) -> float:
    return float(sum(1 + r.score for found in readings for r in _in_form(found, form)[:1]))


def _in_form(readings: list[Any], form: tuple[str, str, str]) -> list[Any]:
    return [reading for reading in readings if _form(reading) == form]


LANGUAGE = Language(
    grammar="{<JJ>*<NN|NNG>(<JJ>*<NNG>)?(<JJ>*<NNG>)?}\n{<JJ>?<NNP>+}",
    stop_words=word_set(
        """другой другая другое другие других многие многих самый самая самое самые самых данный
        данная данного данной различные различных г гг т д др"""
    ),
    vague=word_set(
        """год месяц неделя день час минута ночь раз время момент начало конец случай образ число
        часть человек результат пример проблема вопрос причина место вид процент новый большой первый"""
    ),
    normal_form=_normal_form,
    name_form=_name_form,
    correct_pos=_correct_pos,
    libraries=("pymorphy3", "pymorphy3-dicts-ru"),
)
