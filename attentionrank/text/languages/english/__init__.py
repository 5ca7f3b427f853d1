"""English. It has an encoder of its own, and more care for names and plurals."""

from attentionrank.text.languages.english.wording import EnglishWording
from attentionrank.text.languages.english.words import STOP_WORDS, VAGUE
from attentionrank.text.languages.language import Language

LANGUAGE = Language(
    grammar=None,
    stop_words=STOP_WORDS,
    vague=VAGUE,
    profile=None,
    wording=EnglishWording,
    libraries=("lemminflect", "breame"),
)
