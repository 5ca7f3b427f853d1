"""A summary without its words, to store. The text, read again without a model, gives them back."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from attentionrank.frequencies import sentence_key
from attentionrank.text.document import Document
from attentionrank.text.languages import load_language
from attentionrank.text.prose import cleaned, split
from attentionrank.topics.arrays import pack_array, unpack_array
from attentionrank.topics.summary import LeadingPhrase, Summary, words_of

Sketch = Sequence[Any]
"""A language code, a vector, and numbers for each leading phrase."""


def sketch_of(summary: Summary) -> Sketch:
    def numbers(mention: LeadingPhrase) -> list[Any]:
        forms = _tags(mention.written, summary.language)
        return [forms.index(mention.tag) if mention.tag in forms else 0, *mention[2:]]

    return [summary.language, pack_array(summary.direction), list(map(numbers, summary.mentions))]


def restore(sketch: Sketch, document: Document) -> Summary:
    """Rebuild a summary. The document must have the text that the sketch was made of."""
    language, direction, stored = sketch
    prose, mentions = split(cleaned(document), language), []
    for form, (start, end), *rest in stored:
        written = prose.written(start, end)
        mentions.append(LeadingPhrase(_tags(written, language)[form], written, (start, end), *rest))
    keys = [sentence_key(map(str.lower, prose.words[a:b])) for a, b in prose.sentences]
    return Summary(language, unpack_array(direction), words_of(prose), mentions, keys)


@lru_cache(50_000)
def _tags(written: str, code: str) -> list[str]:
    language = load_language(code)
    return list(language.wording.spellings(language, written))
