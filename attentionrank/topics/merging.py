"""Tell the ways to say one thing ("fridge", "refrigerator") from neighbours ("France", "Germany")."""

from functools import lru_cache
from typing import Literal

from attentionrank.topics.labels import LabelEmbedder
from attentionrank.topics.phrases import SharedPhrase
from attentionrank.topics.stems import phrase_stems

MergeReason = Literal["spelling", "acronym", "short name", "meaning"]
_RELATED = 0.45
_SAME_STEM = 0.62
_SAME_MEANING = 0.86
"""The cosine of two phrases that mean the same. Counterparts come close: husband and wife, 0.84."""
_SAME_CONTEXT = 0.2


def same_thing(
    first: SharedPhrase, second: SharedPhrase, embed: LabelEmbedder, is_strict: bool = False
) -> MergeReason | None:
    """Why two phrases are one, or None.

    One topic may cover "token" and "tokenizer". A tag must not be rewritten so, and `is_strict`.
    """
    if _letters(first.tag) == _letters(second.tag):
        return "spelling"
    cosine = float(first.vector.dot(second.vector))
    if cosine < _RELATED:
        return None
    short, long = sorted((first, second), key=lambda phrase: len(phrase.tag))
    if _abbreviates(short, long):
        return "acronym"
    if long.kind == "person" and short.kind and long.tag.endswith(f" {short.tag}"):
        return "short name"
    if first.is_name or second.is_name:
        return None  # Two parties, or two versions, are as alike as two words can be.
    inner, outer = (set(phrase_stems(phrase.label, embed.language)) for phrase in (short, long))
    if inner == outer:  # "universe" and "university" differ.
        return "spelling" if cosine > (_SAME_MEANING if is_strict else _SAME_STEM) else None
    # In a manual on data pipelines, a "processor" is no "CPU".
    if inner < outer or cosine < _SAME_MEANING or first.context @ second.context < _SAME_CONTEXT:
        return None
    # Shared words make "egg white" and "egg yolk" alike, so the others must be alike too.
    words = first.tag.split(), second.tag.split()
    rests = [" ".join(w for w in these if w not in those) for these, those in (words, words[::-1])]
    return "meaning" if all(rests) and embed(rests[0]) @ embed(rests[1]) >= _SAME_MEANING else None


@lru_cache(5000)
def _letters(tag: str) -> str:
    return tag.replace(" ", "").replace("-", "").replace(".", "")


def _abbreviates(short: SharedPhrase, long: SharedPhrase) -> bool:
    """Whether one phrase abbreviates the other, as "US" and "USA" do "United States"."""
    letters, words = _letters(short.tag), long.tag.split()
    if len(words) == 1:
        return False
    initials = ["".join(word[0] for word in words if len(word) > least) for least in (0, 3)]
    may_add_a_letter = short.label.isupper() and short.vector @ long.vector > 0.7
    forms = {letters, letters[:-1]} if may_add_a_letter else {letters}
    return any(len(spelt) > 1 and spelt in forms for spelt in initials)
