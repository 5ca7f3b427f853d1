"""Tell the ways to say one thing ("fridge", "refrigerator") from neighbours ("France", "Germany")."""

from functools import lru_cache
from typing import Literal

from attentionrank.topics.labels import Embedder
from attentionrank.topics.stems import phrase_stems
from attentionrank.topics.subjects import Subject

MergeReason = Literal["spelling", "acronym", "short name", "meaning"]
_SAME_STEM = 0.62
_SAME_ROOT = 0.72
_SURELY_SAME = 0.8
_SHORTEST_ROOT, _LONGEST_ENDING = 5, 3
_SAME_ACRONYM = 0.45
_SAME_MEANING = 0.82
_SAME_CONTEXT = 0.2
_RELATED = 0.5
_LEAST_OVERLAP = 0.3
_NO_NARROWER = 0.65
_SAME_NAME = 0.85


def same_thing(first: Subject, second: Subject, embed: Embedder) -> MergeReason | None:
    """Why two subjects are one, or None."""
    cosine = float(first.vector.dot(second.vector))
    if _letters(first.tag) == _letters(second.tag):
        return "spelling"
    if cosine < _SAME_ACRONYM:
        return None
    short, long = sorted((first, second), key=lambda own: len(own.tag))
    inner, outer = (set(phrase_stems(own.label, embed.language)) for own in (short, long))
    if inner == outer:
        return "spelling" if cosine > _SAME_STEM else None  # "universe" and "university" differ.
    if _abbreviates(short, long):
        return "acronym"
    if inner < outer:
        is_surname = long.kind == "person" and long.tag.endswith(f" {short.tag}")
        return "short name" if is_surname and short.kind else None
    if _are_used_apart(first, second):
        return None
    if cosine > _SAME_ROOT and _share_a_root(short, long):
        return "spelling"
    if cosine < (_SAME_NAME if first.kind and second.kind else _SAME_MEANING):
        return None
    if any(map(str.isdigit, first.tag + second.tag)):
        return None  # Windows 10 and Windows 11
    # Shared words make "egg white" and "egg yolk" alike, so the others must be alike too.
    words = first.tag.split(), second.tag.split()
    rests = [
        " ".join(word for word in own if word not in other) for own, other in (words, words[::-1])
    ]
    return "meaning" if all(rests) and embed(rests[0]) @ embed(rests[1]) >= _SAME_MEANING else None


def surely_same(first: Subject, second: Subject, embed: Embedder) -> MergeReason | None:
    """One topic may cover "token" and "tokenizer", but a tag must not be rewritten as the other."""
    reason = same_thing(first, second, embed)
    is_derived = reason == "spelling" and _letters(first.tag) != _letters(second.tag)
    return None if is_derived and first.vector @ second.vector < _SURELY_SAME else reason


def repeats_topic(first: Subject, finds: set[int], second: Subject, also_finds: set[int]) -> bool:
    """Whether a click on either finds much the same documents, for much the same reason."""
    shared = len(finds & also_finds)
    if not shared or (first.kind and second.kind and first.kind != "other" != second.kind):
        return False
    overlap, cosine = shared / len(finds | also_finds), float(first.vector @ second.vector)
    if first.tag.endswith(f" {second.tag}") or second.tag.endswith(f" {first.tag}"):
        return overlap > _NO_NARROWER  # Else it goes under the other, as "Schengen visa" does.
    return cosine > _RELATED and overlap > max(_LEAST_OVERLAP, 1.1 - cosine)


@lru_cache(5000)
def _letters(tag: str) -> str:
    return tag.replace(" ", "").replace("-", "").replace(".", "")


def _are_used_apart(first: Subject, second: Subject) -> bool:
    """In a manual on data pipelines, a "processor" is no "CPU"."""
    if first.context is None or second.context is None:
        return False
    return bool(first.context @ second.context < _SAME_CONTEXT)


def _share_a_root(short: Subject, long: Subject) -> bool:
    """As "freezer" and "freezing" do. Among names that means little: India, Indiana."""
    if short.kind or long.kind or " " in short.tag + long.tag:
        return False
    root = long.tag[: max(_SHORTEST_ROOT, len(long.tag) - _LONGEST_ENDING)]
    return short.tag.startswith(root)


def _abbreviates(short: Subject, long: Subject) -> bool:
    """ "US" and "USA" both stand for "United States"."""
    letters, words = _letters(short.tag), long.tag.split()
    initials = ["".join(word[0] for word in words if len(word) > least) for least in (0, 3)]
    if len(words) == 1:
        initials = [_letters(long.tag)[:-1]] if long.label.isupper() else []
    is_close = short.vector @ long.vector > 0.7
    if len(words) == 1 and not is_close:
        return False
    may_add_a_letter = is_close and (short.label.isupper() or short.kind is not None)
    forms = {letters, letters[:-1]} if may_add_a_letter else {letters}
    return any(len(own) > 1 and own in forms for own in initials)
