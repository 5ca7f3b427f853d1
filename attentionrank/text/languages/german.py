import re
from collections.abc import Iterator, Sequence

from attentionrank.text import segmentation
from attentionrank.text.dictionary import lemma
from attentionrank.text.languages.language import Language, word_set
from attentionrank.text.languages.word_rules import NameInContext, Word
from attentionrank.text.segmentation import Span

_ENDING = re.compile(r"(?<=...e)[mnrs]$")
_NO_END = re.compile(r"(?:\b\d{1,2}|\b(?:bzw|ca|Nr|usw|vgl|sog|[zB]))\.$")
# The commonest heads of compounds. Words that merely end like one stand here too: Grad, not Rad.
_MASCULINE = word_set(
    """angriff anschluss antrag anteil arzt bau baum bedarf bereich bericht betrieb boden computer
    dienst druck einfluss erfolg fall fehler film fluss fortschritt gewinn grad handel kampf konflikt
    körper krieg kreis kurs markt motor park plan platz preis prozess punkt raum schaden schutz
    sektor speicher staat stand stoff strom tag test transport umsatz unterricht verbrauch verein
    verkehr verlust vertrag wagen wald wandel weg wert wettbewerb wind zugang zug ismus"""
)
_NEUTER = word_set(
    """amt angebot auto bild buch dach dokument einkommen element ergebnis feld gas gebäude gebiet
    geld gerät gericht geschäft gesetz haus instrument jahr kind klima konto konzept land leben lernen
    licht material medium mittel modell museum netz niveau parlament problem produkt programm projekt
    rad recht risiko schiff signal spiel system team thema unternehmen verfahren verhalten wachstum
    wasser werk wesen wetter zentrum zeug ziel"""
)
_GENDER_ENDINGS = dict.fromkeys(_MASCULINE, "r") | dict.fromkeys(_NEUTER, "s")


def _noun(word: str) -> str:
    """A noun's base form. A compound that the dictionary lacks inflects as its last part."""
    for start in (0, *range(3, len(word) - 4)):
        if base := lemma(word[start:].capitalize(), "de"):
            return word[:start] + base if base[:1] == word[start] or start == 0 else word
    return word


def _adjective_ending(noun: str) -> str:
    """The ending of an adjective before this noun, by the gender of the noun's last part.

    Where that is unknown, the -e of "der neue Motor" fits all.
    """
    if noun.endswith(("chen", "lein", "tum")) and not noun.endswith(("kuchen", "knochen")):
        return "s"
    parts = (noun[start:] for start in (0, *range(3, len(noun) - 2)))
    return next((_GENDER_ENDINGS[part] for part in parts if part in _GENDER_ENDINGS), "")


def _normal_form(words: Sequence[Word]) -> list[str]:
    """The nominative singular: "neuer Motor", "neuronales Netz"."""
    if words[-1][1] == "NNP":
        return [word for word, _ in words]
    noun = _noun(words[-1][0])
    forms = [_ENDING.sub("", word) if pos == "JJ" else _noun(word) for word, pos in words[:-1]]
    ending = _adjective_ending(noun)
    return [*(form + ending * form.endswith("e") for form in forms), noun]


def _name_form(name: NameInContext) -> list[str]:
    """The nominative: "Merkel" for "Merkels", "Deutscher Bundestag" for "des Deutschen Bundestages"."""
    *words, last = map(str.lower, name.words)
    base = lemma(name.words[-1], "de")
    owns_a_noun = name.after[1] in ("NN", "JJ") and name.before[1] != "DT"
    # After a noun, "Julia Roberts" is likelier an apposition than a genitive.
    is_genitive = name.before[0] == "des" or (
        name.before[1] == "NN" and not words and name.kind == "person"
    )
    if base and last in (f"{base}s", f"{base}es"):
        last = base if name.kind == "place" or owns_a_noun or is_genitive else last
    elif base is None and owns_a_noun and name.kind != "other" and not name.words[-1].isupper():
        last = re.sub(r"(?<=..[^s])s$", "", last)
    for n, word in enumerate(words):
        is_inflected = re.search("e[mn]?$", word) and lemma(word, "de") not in (None, word)
        if is_inflected and name.kind != "person":
            words[n] = word.rstrip("mn") + _adjective_ending(last)
    return [*words, last]


def _correct_pos(word: str, pos: str) -> str:
    """Relabel an adjective without an ending as an adverb: before its noun it would have one."""
    return "RB" if pos == "JJ" and word.islower() and not re.search(r"e[mnrs]?$", word) else pos


def _sentences(text: str, excerpt: Span) -> Iterator[Span]:
    """Split German text into sentences. The stop in "Am 3. Mai" ends none."""
    start = excerpt[0]
    for _, end in segmentation.sentences(text, excerpt):
        if end == excerpt[1] or not _NO_END.search(text, max(start, end - 6), end):
            yield start, end
            start = end


LANGUAGE = Language(
    grammar="{<JJ>*<NN>}\n{<NNP>+}",
    stop_words=word_set(
        """andere anderen anderer anderes viele vielen vieler weitere weiteren letzte letzten nächste
        nächsten ganze ganzen eigene eigenen verschiedene verschiedenen ding dinge herr frau"""
    ),
    vague=word_set(
        """jahr monat woche tag stunde minute nacht mal zeit anfang ende fall art weise zahl teil
        mensch person ergebnis beispiel problem frage grund punkt prozent million neue große erste"""
    ),
    normal_form=_normal_form,
    name_form=_name_form,
    # Every noun has a capital, so the first of "Häfen Deutschlands" passes for a name.
    is_noun_before_name=lambda pos: pos == ["NN"],
    correct_pos=_correct_pos,
    sentences=_sentences,
)
