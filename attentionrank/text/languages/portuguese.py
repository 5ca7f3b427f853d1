from attentionrank.text.languages.language import Language, word_set
from attentionrank.text.languages.romance import GRAMMAR, singular_head

_PLURALS = {
    "ões": ["ão"],
    "ães": ["ão"],
    "ais": ["al"],
    "éis": ["el"],
    "óis": ["ol"],
    "eis": ["el", "il"],
}

LANGUAGE = Language(
    grammar=GRAMMAR,
    links=word_set("de"),
    stop_words=word_set(
        "outro outra outros outras mesmo mesma mesmos mesmas tal tais coisa coisas sr sra etc"
    ),
    vague=word_set(
        """ano mês semana dia hora minuto noite vez tempo momento caso forma maneira número parte
        pessoa resultado exemplo problema razão lugar ponto tipo fim sábado domingo milhão de"""
    ),
    normal_form=singular_head(
        "pt", {**_PLURALS, "eses": ["ês"], "is": ["il"], "ns": ["m"], "es": [""], "s": [""]}
    ),
)
