from attentionrank.text.languages.language import Language, word_set
from attentionrank.text.languages.romance import GRAMMAR, singular_head

_ACCENTED = {"ones": ["ón"], "eses": ["és"], "anes": ["án"], "ines": ["ín"], "unes": ["ún"]}

LANGUAGE = Language(
    grammar=GRAMMAR,
    links=word_set("de"),
    stop_words=word_set(
        "otro otra otros otras mismo misma mismos mismas tal tales cosa cosas sr sra etc"
    ),
    vague=word_set(
        """año mes semana día hora minuto noche vez tiempo momento caso forma manera número parte
        persona resultado ejemplo problema razón lugar punto tipo fin lunes martes miércoles jueves
        viernes sábado domingo millón de"""
    ),
    normal_form=singular_head(
        "es", {**_ACCENTED, "ces": ["z"], "genes": ["gen"], "es": [""], "s": [""]}
    ),
)
