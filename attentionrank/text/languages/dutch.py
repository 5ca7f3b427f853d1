import re
from collections.abc import Sequence

from attentionrank.text.dictionary import lemma
from attentionrank.text.languages.language import Language, word_set
from attentionrank.text.languages.word_rules import Word

# The commonest neuter heads of compounds. Before one, an adjective has no ending: "openbaar vervoer".
_NEUTER = tuple(
    word_set(
        """akkoord bedrijf beleid bestuur boek centrum gebied gebouw gedrag gebruik geld huis inkomen
        isme klimaat land model netwerk onderwijs onderzoek probleem product programma project recht
        stelsel systeem verkeer vervoer voertuig water werk"""
    )
)


def _noun(word: str) -> str:
    """A noun's base form. A compound that the dictionary lacks inflects as its last part."""
    if word.endswith(("en", "s")):
        for start in (0, *range(3, len(word) - 4)):
            if base := lemma(word[start:], "nl"):
                return word[:start] + base if len(base) <= len(word) - start else word
    return word


def _adjective(word: str) -> str:
    """An adjective as it stands after "de" or "het": "groot" becomes "grote"."""
    if word.endswith(("e", "en")):
        return word
    opened = re.sub(r"([aeou])\1([^aeiou])$", r"\1\2", word)
    voiced = re.sub(r"f$", "v", re.sub(r"s$", "z", opened))
    forms = (voiced + "e", word + word[-1] + "e", opened + "e", word + "e")
    return next((form for form in forms if lemma(form, "nl") == word), word)


def _bare_adjective(word: str) -> str:
    base = lemma(word, "nl")
    return base if base and _adjective(base) == word else word


def _normal_form(words: Sequence[Word]) -> list[str]:
    if words[-1][1] == "NNP":
        return [word for word, _ in words]
    inflect = _bare_adjective if _noun(words[-1][0]).endswith(_NEUTER) else _adjective
    return [inflect(word) if pos == "JJ" else _noun(word) for word, pos in words]


LANGUAGE = Language(
    grammar="{<JJ>*<NN>}\n{<NNP>+}",
    stop_words=word_set(
        "ander andere veel vele meer minder laatste volgende vorige hele eigen verschillende ding dingen"
    ),
    vague=word_set(
        """jaar maand week dag uur minuut nacht keer tijd moment begin einde geval manier aantal deel
        mens persoon resultaat voorbeeld probleem vraag reden punt procent miljoen nieuwe grote eerste"""
    ),
    normal_form=_normal_form,
)
