"""English words: which may stand in a tag, and their singular."""

import calendar
import re
from functools import lru_cache
from importlib.resources import files

from attentionrank.text.languages.english.lexicon import noun_lemmas
from attentionrank.text.languages.language import word_set

STOP_WORDS = word_set(
    """a an the this that i me my us our your his her its their im ive dont u ur pls thx thanks ok
    yes no not and or of in on at to for by with as is such other others many much more most several
    few fewer less some any all both each every same own various certain former latter last next
    previous following whole entire enough something anything nothing everything someone anyone
    everyone somebody anybody nobody everybody none one ones today tomorrow yesterday tonight etc
    e.g. i.e. eg ie et al vs via figs eq eqs ref refs pp mr mrs ms hi hello hey re
    fwd cc forth using based including"""
)
"""Words that can pass for nouns or adjectives, yet neither begin nor end a phrase."""
VAGUE = word_set(
    """paper article study work result way approach method technique problem issue question case
    example instance kind type sort part number amount range variety set series use purpose aim goal
    end fact reason point idea aspect term basis need help detail level rest half third quarter
    time year month week day hour minute second moment morning afternoon evening night decade
    weekend percent people person place thing stuff lot bit page chapter section fig figure table
    author conclusion finding effectiveness advantage addition comparison experiment solution change
    effect importance role respect context matter step new novel old good better best bad great big
    large small little wide long short high low first main major important different similar general
    simple particular specific possible recent present current past future early late proposed
    existing experimental empirical extensive effective efficient significant additional further
    numerous real available of being having doing going getting making taking giving putting adding
    looking trying asking wondering assuming considering regarding according"""
) | {name.lower() for name in (*calendar.day_name, *calendar.month_name, *calendar.month_abbr)}
"""Vague words. A phrase made of these alone fits almost any text, so it makes no facet."""
PREFIXES = word_set("anti inter intra multi non pre semi ultra")
"""Prefixes that are no words by themselves."""
TERMS_OF_VAGUE_WORDS = ("time series", "real time", "case study", "new year")
_PLURAL_ONLY = word_set((files("attentionrank") / "data" / "plurals.txt").read_text("utf-8"))
"""Plurals whose singular is rare or means something else. `training.find_plurals` finds them."""
# It misses these, most of which have no entry in the lexicon.
_PLURAL_ONLY |= word_set("sales arms customs aids pants premises proceedings bacteria")
_PLURAL_OF_NEW_WORD = re.compile(
    r".{3}(?:er|or|ion|ing|ment|ist|ism|ide|ase|ite|ol|it)s|^(?:ad|app|blog|[a-z]p[iu])s$"
)
# One letter and one digit before the s, as in K8s, make a short form and no plural.
ACRONYM_PLURAL = re.compile(r"[A-Z](?!\ds)[A-Z\d]+s")


@lru_cache(50_000)
def singular(word: str) -> str:
    """The singular in lower case. Words that only look plural stay as they are."""
    lower = word.lower()
    if ACRONYM_PLURAL.fullmatch(word):
        return lower[:-1]
    if lower in _PLURAL_ONLY or not lower.isalpha():
        return lower
    if lemmas := noun_lemmas(lower):
        return next((lemma for lemma in lemmas if f"{lemma[:-1]}ves" == lower), lemmas[0])
    return _singular_of_new_word(lower) if lower.endswith("s") else lower


def _singular_of_new_word(word: str) -> str:
    """The singular of a word that the lexicon lacks. "Blockchains" inflects as its last part."""
    for start in range(2, len(word) - 3):
        if noun_lemmas(word[start:]) and (start > 2 or len(word) > 6):
            return word[:start] + singular(word[start:])
    return word[:-1] if _PLURAL_OF_NEW_WORD.search(word) else word
