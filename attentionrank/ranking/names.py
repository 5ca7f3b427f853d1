"""Choose the names that matter in a text, and spell each as its corpus does."""

from collections.abc import Mapping, Sequence

from attentionrank.candidates.candidate import Candidate
from attentionrank.corpus_stats import name_key
from attentionrank.results import Name
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span

_LONGEST_ACRONYM = 4


def spelling_keys(candidates: Sequence[Candidate], prose: Prose) -> list[str]:
    """What a text's names add to the frequencies."""
    return [name_key(own.tag, _spelling(own, prose)) for own in candidates if own.kind]


def as_name(candidate: Candidate, prose: Prose, text: str, spellings: Mapping[str, str]) -> Name:
    assert candidate.kind
    mentions = _mentions(candidate, prose)
    return Name(
        text[slice(*prose.span(*_fullest(mentions)))],
        spellings.get(candidate.tag)
        or (candidate.tag.title() if candidate.renamed_from else _spelling(candidate, prose)),
        candidate.kind,
        tuple(prose.span(*place) for place in mentions),
    )


def _mentions(candidate: Candidate, prose: Prose) -> list[Span]:
    """Where a text has both, "Apple" is the name and "apple" is not."""
    with_capital = [own for own in candidate.places if not prose.written(*own).islower()]
    return with_capital or candidate.places


def _fullest(mentions: list[Span]) -> Span:
    return max(mentions, key=lambda place: place[1] - place[0])


def _spelling(candidate: Candidate, prose: Prose) -> str:
    """As written, unless a shouted or careless text hides how people write it."""
    written = prose.written(*_fullest(_mentions(candidate, prose)))
    is_shouted = written.isupper() and len(candidate.tag) > _LONGEST_ACRONYM
    is_long = " " in written or candidate.kind in ("person", "place")
    if written.islower() or (is_shouted and is_long):
        return " ".join(word.capitalize() for word in written.split())
    return written
