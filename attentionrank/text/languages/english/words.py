"""English words: which may stand in a tag, and their singular."""

import re
from functools import lru_cache

import simplemma

from attentionrank.text.dictionary import is_word
from attentionrank.text.languages.language import word_set
from attentionrank.text.token_filter import looks_like_a_word

# Taken for nouns or adjectives by a tagger, yet they say nothing of a subject.
STOP_WORDS = word_set(
    """a an the this that these those i me my you your he him his she her it its we our they them
    their im ive id youre youve weve theyre theyve hes shes dont doesnt didnt cant wont isnt arent
    wasnt thats theres whats lets u ur pls plz thx thanks ok okay yes no not and or but of in on at
    to for from by with as is are was were be been such other others many much more most several
    few fewer less least some any all both each every same own various certain former latter last
    next previous following whole entire enough something anything nothing everything someone anyone
    everyone somebody anybody nobody everybody none one ones thing things stuff lot lots bit today
    tomorrow yesterday tonight etc e.g. i.e. eg ie et al vs via fig figs eq eqs ref refs pp mr mrs ms
    hi hello hey re fwd forth using based including"""
)
# A phrase made of these alone fits almost any text, so it makes no facet.
VAGUE = word_set(
    """paper article study work result way approach method technique problem issue question case
    example instance kind type sort part number amount range variety set series use purpose aim goal
    end fact reason point idea aspect term basis need help detail level rest half third quarter
    time year month week day hour minute second moment morning afternoon evening night decade
    monday tuesday wednesday thursday friday saturday sunday weekend percent people person place
    section figure table author conclusion finding effectiveness advantage addition comparison
    experiment solution change effect importance role respect context matter step
    new novel old good better best bad great big large small little wide long short high low first
    main major important different similar general simple particular specific possible recent present
    current past future early late proposed existing experimental empirical extensive effective
    efficient significant additional further numerous real available of"""
)
PREFIXES = word_set("anti inter intra multi non pre semi ultra")
"""No words by themselves."""
EPONYM_HEADS = word_set(
    """disease syndrome disorder palsy lymphoma law theorem rule principle equation equations constant
    method algorithm test paradox razor day eve cup degree license licence permit"""
)
_NOT_PLURAL = word_set(
    """news series species means headquarters goods sales savings earnings arms customs aids
    diabetes measles mumps rabies herpes lens bias atlas canvas alias chaos cosmos ethos gas
    pancreas clothes jeans pants scissors premises odds surroundings proceedings outskirts
    barracks billiards data media bayes https ios macos devops mlops sars mers"""
)
_PLURALS_IN_ICS = word_set(
    """topics metrics clinics critics fabrics graphics heuristics characteristics antibiotics
    epidemics pandemics plastics comics lyrics relics mosaics republics tactics academics
    ceramics cosmetics rubrics skeptics picnics probiotics anesthetics"""
)
_IRREGULAR = {
    "men": "man", "women": "woman", "children": "child", "mice": "mouse", "feet": "foot",
    "teeth": "tooth", "geese": "goose", "criteria": "criterion", "phenomena": "phenomenon",
    "corpora": "corpus", "fungi": "fungus", "nuclei": "nucleus", "stimuli": "stimulus",
    "spectra": "spectrum", "automata": "automaton", "larvae": "larva", "leaves": "leaf",
    "lives": "life", "axes": "axis", "lenses": "lens", "menus": "menu",
}  # fmt: skip
_PLURAL_OF_NEW_WORD = re.compile(r".{3}(?:er|or|ion|ing|ment|ist|ism|ide|ase|ite|ol|it)s")
# One letter and one digit before the s, as in K8s, make a short form and no plural.
_ACRONYM_PLURAL = re.compile(r"[A-Z](?!\ds)[A-Z\d]+s")


def is_vague(tag: str) -> bool:
    return VAGUE.issuperset(tag.split()) and tag not in (
        "time series",
        "real time",
        "case study",
        "new year",
    )


def may_stand_in_tag(word: str) -> bool:
    return word.lower() not in STOP_WORDS and looks_like_a_word(word)


@lru_cache(50_000)
def singular(word: str) -> str:
    """The singular in lower case. Words that only look plural stay as they are."""
    lower = word.lower()
    if lower in _IRREGULAR:
        return _IRREGULAR[lower]
    if not lower.endswith("s") or lower in _NOT_PLURAL or not lower.isalnum():
        return lower
    if _ACRONYM_PLURAL.fullmatch(word) or lower in _PLURALS_IN_ICS:
        return lower[:-1]
    if len(lower) < 4 or lower.endswith(("ss", "us", "is", "ics")):
        return lower[:-1] if lower in ("apis", "cpus", "gpus", "kpis", "taxis", "ads") else lower
    if is_word(lower):
        lemma = simplemma.lemmatize(lower, "en").lower()
        return lemma if lemma.isalpha() and lemma[:2] == lower[:2] else lower
    return _singular_of_new_word(lower)


def _singular_of_new_word(word: str) -> str:
    """Compounds (blockchains) inflect as their last part."""
    for start in range(2, len(word) - 4):
        if is_word(word[start:]):
            return word[:start] + singular(word[start:])
    return word[:-1] if _PLURAL_OF_NEW_WORD.search(word) else word
