"""The countries, by their names in Unicode's locale data and by their usual initials."""

import re
from collections import Counter
from functools import cache

from attentionrank.text.languages import ENGLISH


def is_country(name: str, language: str) -> bool:
    return _letters(name) in _by_name(language)


def country(name: str, language: str, is_place: bool = True) -> str | None:
    """The one spelling of "US", "U.S.A." or "United States of America", in that language.

    Most initials have other meanings too, as "CV" and "SS" do, so they count only for a place.
    """
    letters, names = _letters(name), _by_name(language)
    code = names.get(letters)
    if code is None and (code := _by_initials().get(letters)):
        in_capitals = name.isupper() or "." in name
        holds = (is_place or in_capitals) if _goes_by_initials(code) else (is_place and in_capitals)
        code = code if holds else None
    if code is None and (code := _by_initials().get(initials(name))):
        code = code if letters.startswith(_letters(_names(ENGLISH)[code])) else None
    return _names(language)[code] if code else None


def _goes_by_initials(code: str) -> bool:
    """Whether a country is usually written as initials, as a union's descriptive name is."""
    return _names(ENGLISH)[code].startswith("United ")


def initials(name: str) -> str:
    return "".join(word[0] for word in re.split(r"[\s-]+", name) if word[:1].isupper()).lower()


def _letters(name: str) -> str:
    plain = re.sub(r"\bsaint\b", "st", name.casefold().replace("&", "and"))
    return "".join(filter(str.isalpha, plain))


@cache
def _names(language: str) -> dict[str, str]:
    from babel import Locale
    from babel.core import get_global

    return {
        code: name.replace(" & ", " and ")
        for code, name in Locale(language).territories.items()
        # Unions and regions have no languages, and "Congo - Kinshasa" is not how people write.
        if code in get_global("territory_languages")
        and code != "ZZ"
        and not re.search(r" [-–] |\(|SAR", name)
    }


@cache
def _by_name(language: str) -> dict[str, str]:
    return {_letters(name): code for code, name in _names(language).items()}


@cache
def _by_initials() -> dict[str, str]:
    """The countries, by their initials.

    It has "UK", "USA" and "UAE", but not "CA", "NC" or "SA", which mean other places too.
    """
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    english = {code: initials(name) for code, name in _names(ENGLISH).items()}
    sharers, aliases = Counter(english.values()), get_global("territory_aliases")
    found: dict[str, str] = {}
    for code, letters in english.items():
        has_currency = any(money.startswith(code) for money in get_territory_currencies(code))
        if len(letters) > 1 and sharers[letters] == 1 and has_currency:
            codes = [code, *(alias for alias, meant in aliases.items() if meant == [code])]
            fitting = [alias.lower() for alias in codes if alias.lower().startswith(letters)]
            # "USA" is in use, but the other codes of three letters are not: "SSD" is a disk.
            fitting = [alias for alias in fitting if alias == letters or _goes_by_initials(code)]
            found |= dict.fromkeys(fitting + [letters] * (len(letters) > 2), code)
    return found
