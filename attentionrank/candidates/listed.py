"""Apply the owner's lists to the phrases of one text."""

from collections.abc import Iterator

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.phrase_lists import PhraseLists, in_capitals
from attentionrank.candidates.phrases import Phrases
from attentionrank.text.languages.english.normal_form import singular_word
from attentionrank.text.segmentation import Span


def apply_lists(phrases: Phrases, lists: PhraseLists) -> None:
    if lists.renames:
        _rename(phrases, lists)
    if lists.blocks:
        _block(phrases, lists)


def _rename(phrases: Phrases, lists: PhraseLists) -> None:
    by_tag = phrases.by_tag
    for span, form, tag in list(_listed_places(phrases, lists)):
        found = Candidate(tag, [span], [span], phrases.wording.length(tag, *span))
        target = by_tag.setdefault(tag, found)
        target.absorb(found)
        target.listed = tag in lists.terms
        if form != tag and form not in target.renamed_from:
            target.renamed_from += (form,)
            if source := by_tag.pop(form, None):
                target.absorb(source)


def _listed_places(phrases: Phrases, lists: PhraseLists) -> Iterator[tuple[Span, str, str]]:
    """Each place of a listed phrase, with its form and tag, whatever the grammar makes of it."""
    for first, last in phrases.sentences:
        for start in range(first, last):
            openings = (phrases.plain[start], singular_word(phrases.words[start]))
            longest = max(map(lists.longest, filter(None, openings)), default=0)
            for end in range(start + 1, min(start + longest, last) + 1):
                if end - 1 in phrases.hidden:
                    break
                form = phrases.wording.normal_form(start, end)
                tag = lists.tag_for(form, in_capitals("".join(phrases.words[start:end])))
                if tag and phrases.plain[end - 1] != "'s":
                    yield (start, end), form, tag


def _block(phrases: Phrases, lists: PhraseLists) -> None:
    """Mark the blocked phrases, and their fragments, which would otherwise rise in their place."""
    covered: set[Span] = set()
    for candidate in phrases.by_tag.values():
        if lists.is_blocked(candidate.tag, " ".join(phrases.words[slice(*candidate.shown)])):
            candidate.blocked = True
            covered.update(
                (a, b)
                for start, end in candidate.places
                for a in range(start, end)
                for b in range(a + 1, end + 1)
            )
    for candidate in phrases.by_tag.values() if covered else ():
        if candidate.blocked or candidate.listed:
            continue
        if left := [place for place in candidate.places if place not in covered]:
            candidate.places = left
            candidate.whole = [place for place in candidate.whole if place not in covered]
        else:
            candidate.blocked = True
