"""The languages. Each module that `NAMES` lists defines one, as `LANGUAGE`."""

from functools import cache
from importlib import import_module

from attentionrank.errors import SettingsError
from attentionrank.text.languages.language import Language

ENGLISH = "en"
NAMES = {
    ENGLISH: "english",
    "de": "german",
    "es": "spanish",
    "fr": "french",
    "it": "italian",
    "ja": "japanese",
    "nl": "dutch",
    "pt": "portuguese",
    "ru": "russian",
    "zh": "chinese",
}


@cache
def load_language(code: str) -> Language:
    try:
        language: Language = import_module(f"{__name__}.{NAMES[code]}").LANGUAGE
    except ImportError as error:
        raise SettingsError(
            f"{NAMES[code].title()} needs {error.name}. Install the `languages` extra."
        ) from error
    return language
