"""Give each name of a text the one value and kind that it has across its corpus."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from attentionrank.candidates.candidate import Candidate
from attentionrank.frequencies import Frequencies
from attentionrank.ranking.name_table import NameTable, keys_of
from attentionrank.results import Name, NameKind
from attentionrank.text.countries import country
from attentionrank.text.languages import ENGLISH
from attentionrank.text.languages.english.lexicon import is_known
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span

_LONGEST_ACRONYM = 4


def spelling_keys(candidates: Sequence[Candidate], prose: Prose) -> list[str]:
    """What a text's names add to the frequencies."""
    return [
        key
        for name in candidates
        if name.kind
        for key in keys_of(name.tag, _spelling(name, prose), name.kind, _acronyms(name, prose))
    ]


def kind_of(candidate: Candidate, prose: Prose, table: NameTable) -> NameKind | None:
    """An acronym that the corpus defines as a name is one, also where the word head missed it."""
    if candidate.kind or not prose.words[candidate.shown[0]].isupper():
        return candidate.kind
    long = table.long_form(candidate.tag)
    return table.kind(long) if long != candidate.tag else None


def as_names(
    candidates: Sequence[Candidate],
    prose: Prose,
    text: str,
    listed: Mapping[str, str],
    frequencies: Frequencies | None,
) -> list[Name]:
    """`listed` has the owner's spellings by tag. Candidates that come to one value are one name."""
    table, names = NameTable(frequencies), dict[tuple[str, str], Name]()
    for candidate in candidates:
        for name in _names(candidate, prose, text, listed.get(candidate.tag), table):
            first = names.get((name.label, name.type), name)
            spans = tuple(sorted({*first.spans, *name.spans}))
            names[name.label, name.type] = replace(first, spans=spans)
    return list(names.values())


def _names(
    candidate: Candidate, prose: Prose, text: str, listed: str | None, table: NameTable
) -> Iterator[Name]:
    assert candidate.kind
    mentions = _mentions(candidate, prose)
    spans = tuple(prose.span(*place) for place in mentions)
    written, tag = text[slice(*prose.span(*_fullest(mentions)))], table.long_form(candidate.tag)
    if listed is not None:
        label = listed if not listed.islower() else table.spelling(candidate.tag)
        label = label or (listed.title() if candidate.renamed_from else _spelling(candidate, prose))
        yield Name(written, label, table.kind(tag) or candidate.kind, spans)
        return
    spelling = _spelling(candidate, prose)
    tag = tag if spelling.isupper() else candidate.tag
    label = table.spelling(tag) or spelling
    name = _settled(Name(written, label, table.kind(tag) or candidate.kind, spans), prose.language)
    if places := _joined_places(name, text, prose.language):
        yield from places
    elif not table.is_plain_word(tag) or (label.isupper() and len(label) > 1):
        yield name


def _settled(name: Name, language: str) -> Name:
    """A country is a place, and has one spelling. An acronym such as "TED" is no person."""
    is_acronym = name.label.isupper() and " " not in name.label
    kind: NameKind = "other" if name.type == "person" and is_acronym else name.type
    may_be_country = kind in ("place", "organization") or is_acronym or " " in name.label
    if may_be_country and (label := country(name.label, language, kind == "place")):
        return replace(name, label=label, type="place")
    return replace(name, type=kind)


def _joined_places(name: Name, text: str, language: str) -> list[Name]:
    """A dash joins two places, as in a route. A hyphen does so only between countries."""
    parts = [part.strip() for part in re.split("[–-]", name.text)]
    if len(parts) < 2 or country(name.label, language):
        return []
    if name.type == "place" and "–" in name.text:
        parts = [part.strip() for part in name.text.split("–")]
    elif not all(country(part, language) for part in parts):
        return []
    places = []
    for part in filter(None, parts):
        starts = (text.find(part, start, end) for start, end in name.spans)
        spans = tuple((start, start + len(part)) for start in starts if start >= 0)
        places.append(_settled(Name(part, " ".join(part.split()), "place", spans), language))
    # Markup inside the name would become part of a value.
    return places if all(re.fullmatch(r"\w[\w .'-]*", place.label) for place in places) else []


def _mentions(candidate: Candidate, prose: Prose) -> list[Span]:
    """Where a text has both, "Apple" is the name and "apple" is not."""
    with_capital = [place for place in candidate.places if not prose.written(*place).islower()]
    return with_capital or candidate.places


def _fullest(mentions: list[Span]) -> Span:
    return max(mentions, key=lambda place: place[1] - place[0])


def _acronyms(candidate: Candidate, prose: Prose) -> set[str]:
    if not candidate.defined or candidate.kind == "person":
        return set()
    words = (prose.words[start] for start, end in candidate.places if end - start == 1)
    return {word.lower().replace(".", "") for word in words if word.isupper()} - {candidate.tag}


def _spelling(candidate: Candidate, prose: Prose) -> str:
    """As written, unless a shouted or careless text hides how people write it."""
    written = prose.written(*_fullest(_mentions(candidate, prose)))
    if candidate.kind == "person" and written.count(",") == 1:
        written = " ".join(part.strip() for part in reversed(written.split(",")))
    if prose.language != ENGLISH:
        written = _in_base_form(written, candidate.tag)
    is_shouted = written.isupper() and len(candidate.tag) > _LONGEST_ACRONYM
    if written.islower() or (is_shouted and candidate.kind in ("person", "place")):
        return " ".join(map(str.capitalize, written.split()))
    if is_shouted and " " in written:
        return " ".join(
            word if _is_acronym(word) else word.capitalize() for word in written.split()
        )
    return written


def _is_acronym(word: str) -> bool:
    """In a shouted name: the "US" and "TV" of "US TV NETWORK"."""
    return len(word) < 3 or (
        len(word) == 3 and not is_known(word.lower()) and word not in ("THE", "AND", "FOR")
    )


def _in_base_form(written: str, tag: str) -> str:
    """The tag's endings with the text's capitals: "Москва" for "Москве"."""
    words, bases = re.split("([ -])", written), re.split("([ -])", tag)
    if len(words) != len(bases):
        return written
    return "".join(
        word
        if word.lower().strip(".") == base or word.isupper() or word[:1].lower() != base[:1]
        else "".join(b.upper() if word[n : n + 1].isupper() else b for n, b in enumerate(base))
        for word, base in zip(words, bases, strict=True)
    )
