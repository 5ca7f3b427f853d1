from attentionrank.text.languages.language import Language, splitting_elisions, word_set
from attentionrank.text.languages.romance import GRAMMAR, singular_head

_PLURALS = {
    "chi": ["co"],
    "ghi": ["go"],
    "che": ["ca"],
    "ghe": ["ga"],
    "i": ["o", "e", "io", "a"],
    "e": ["a", "ia"],
}

LANGUAGE = Language(
    grammar=GRAMMAR,
    links=word_set("di d' da a"),
    stop_words=word_set(
        "altro altra altri altre stesso stessa stessi stesse tale tali cosa cose sig ecc"
    ),
    vague=word_set(
        """anno mese settimana giorno ora minuto notte volta tempo momento caso modo numero parte
        persona risultato esempio problema ragione luogo punto tipo fine milione di"""
    ),
    normal_form=singular_head("it", _PLURALS),
    words=splitting_elisions("l d c un dell nell all sull dall quest quell"),
)
