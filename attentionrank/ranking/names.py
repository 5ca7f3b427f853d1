"""Choose the names of a text, and give each the one value and kind that it has across its corpus."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from attentionrank.candidates.candidate import Candidate
from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.frequencies import Frequencies
from attentionrank.ranking.name_signals import FIELD_KINDS, KindProbabilities
from attentionrank.ranking.name_table import (
    NameTable,
    SampleSignals,
    acronym_key,
    kind_keys,
    name_keys,
    short_form_keys,
)
from attentionrank.results import Name, NameKind
from attentionrank.text.countries import country
from attentionrank.text.languages import ENGLISH
from attentionrank.text.languages.english.lexicon import is_known
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span, longest

_LONGEST_ACRONYM = 4
_LEAST_LOG_ODDS = 1.4
"""A probability of 0.8: a false name stands out in a facet more than a missing one."""
_LEAST_LOG_ODDS_ALONE = 2.2
"""A probability of 0.9, for a name that the sample does not share, where most names of its kind are
false. Such names would fill the small field."""


@dataclass(frozen=True)
class ChosenName:
    candidate: Candidate
    tag: str
    """The tag of the corpus's usual form."""
    kind: NameKind
    signals: SampleSignals | None = None
    """What there is to weigh. None without a corpus, and for a name of another kind."""

    def is_likely(self, weights: Mapping[str, float]) -> bool:
        if self.signals is None:
            return True
        terms = zip(self.signals._fields, self.signals, strict=True)
        is_doubted = not self.signals.documents and self.signals.kind_odds < 0
        least = _LEAST_LOG_ODDS_ALONE if is_doubted else _LEAST_LOG_ODDS
        return sum(weights[signal] * value for signal, value in terms) >= least


def name_df_keys(
    by_tag: Mapping[str, Candidate], probabilities: Mapping[str, KindProbabilities], prose: Prose
) -> list[str]:
    """What a text's names add to the frequencies."""
    keys: list[str] = []
    kinds = {tag: by_tag[tag].kind or "other" for tag in probabilities}
    by_kind = defaultdict[NameKind, list[float]](list)
    for tag, kind in kinds.items():
        keys += name_keys(tag, _spelling(by_tag[tag], prose), probabilities[tag])
        keys += (acronym_key(acronym, tag) for acronym in sorted(_acronyms(by_tag[tag], prose)))
        if kind != "other":
            by_kind[kind].append(probabilities[tag][kind])
    keys += (key for kind, values in by_kind.items() for key in kind_keys(kind, fmean(values)))
    return list(dict.fromkeys([*keys, *short_form_keys(kinds)]))


def as_in_corpus(
    candidate: Candidate,
    by_tag: Mapping[str, KindProbabilities],
    prose: Prose,
    frequencies: Frequencies | None,
) -> ChosenName | None:
    """A candidate as a name, or None if it is none. Without a corpus the word head decides."""
    if not (candidate.kind or prose.words[candidate.places[0][0]].isupper()):
        return None
    tag = next((tag for tag in (candidate.tag, *candidate.renamed_from) if tag in by_tag), None)
    if frequencies is None:
        return ChosenName(candidate, tag, candidate.kind) if tag and candidate.kind else None
    table = frequencies.derived(NameTable)
    if tag is None:
        # An acronym that the corpus defines as a name is one, also where the word head missed it.
        long = None if candidate.kind else table.long_form(candidate.tag)
        if not (long and (kind := table.kind(long))):
            return None
        tag, own, is_acronym = long, None, False
    else:
        own, is_acronym = by_tag[tag], _spelling(candidate, prose).isupper()
        kind = table.kind(tag) or max(FIELD_KINDS, key=own.__getitem__)
    if (usual := table.usual_form(tag, kind, is_acronym, own[kind] if own else 1)) is None:
        return None
    kind = table.kind(usual) or kind
    # A short form is as likely as the name that it stands for.
    probability = own[kind] if own and usual == tag else table.probability(usual, kind)
    signals = table.signals(usual, kind, probability, prose.language)
    return ChosenName(candidate, usual, kind, signals)


def likely_names(names: Sequence[ChosenName], weights: Mapping[str, float]) -> Iterator[ChosenName]:
    """The names that are likely enough. What the head takes for a product or a work stays one."""
    for name in names:
        if name.is_likely(weights):
            yield name
        elif name.candidate.kind == "other":
            yield ChosenName(name.candidate, name.candidate.tag, "other")


def as_names(
    chosen: Sequence[ChosenName],
    prose: Prose,
    text: str,
    lists: PhraseLists,
    frequencies: Frequencies | None,
) -> list[Name]:
    """Spell out the names, one for each value. The owner's lists hold for a full form too."""
    names = dict[tuple[str, str], Name]()
    for one in chosen:
        tag = one.candidate.tag
        if tag != one.tag and tag not in lists.written:
            tag = lists.tag_for(one.tag, is_upper=False) or one.tag
            if lists.is_blocked(tag, tag):
                continue
        spelling = frequencies.derived(NameTable).spelling(tag) if frequencies else None
        for name in _names(one, prose, text, lists.written.get(tag), spelling):
            first = names.get((name.label, name.type), name)
            spans = tuple(sorted({*first.spans, *name.spans}))
            names[name.label, name.type] = replace(first, spans=spans)
    return list(names.values())


def _names(
    chosen: ChosenName, prose: Prose, text: str, listed: str | None, shared: str | None
) -> list[Name]:
    """Spell out one candidate. `listed` is the owner's spelling, and `shared` the corpus's."""
    candidate = chosen.candidate
    mentions = _mentions(candidate, prose)
    spans = tuple(prose.span(*place) for place in mentions)
    written = text[slice(*prose.span(*longest(mentions)))]
    if listed is not None:
        label = listed if not listed.islower() else shared
        is_renamed = candidate.renamed_from or candidate.tag != chosen.tag
        label = label or (listed.title() if is_renamed else _spelling(candidate, prose))
        return [Name(written, label, chosen.kind, spans)]
    label = shared or _spelling(candidate, prose)
    name = _settled(Name(written, label, chosen.kind, spans), prose.language)
    return _joined_places(name, text, prose.language) or [name]


def _settled(name: Name, language: str) -> Name:
    """Make a country a place with one spelling, and an acronym such as "TED" no person."""
    is_acronym = name.label.isupper() and " " not in name.label
    kind: NameKind = "other" if name.type == "person" and is_acronym else name.type
    may_be_country = kind in ("place", "organization") or is_acronym or " " in name.label
    if may_be_country and (label := country(name.label, language, kind == "place")):
        return replace(name, label=label, type="place")
    return replace(name, type=kind)


def _joined_places(name: Name, text: str, language: str) -> list[Name]:
    """The places that a dash joins, as in a route. A hyphen joins only countries."""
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
    """The places of a name. Where a text has both, "Apple" is the name and "apple" is not."""
    with_capital = [place for place in candidate.places if not prose.written(*place).islower()]
    return with_capital or candidate.places


def _acronyms(candidate: Candidate, prose: Prose) -> set[str]:
    if not candidate.defined or candidate.kind == "person":
        return set()
    words = (prose.words[start] for start, end in candidate.places if end - start == 1)
    return {word.lower().replace(".", "") for word in words if word.isupper()} - {candidate.tag}


def _spelling(candidate: Candidate, prose: Prose) -> str:
    """A name as written, unless a shouted or careless text hides how people write it."""
    written = prose.written(*longest(_mentions(candidate, prose)))
    if candidate.kind == "person" and written.count(",") == 1:
        written = " ".join(part.strip() for part in reversed(written.split(",")))
    if prose.language != ENGLISH:
        written = _in_base_form(written, candidate.tag)
    is_shouted = written.isupper() and len(candidate.tag) > _LONGEST_ACRONYM
    if written.islower() or (is_shouted and candidate.kind in ("person", "place")):
        return " ".join(map(str.capitalize, written.split()))
    if is_shouted and " " in written:
        return " ".join(w if _is_acronym(w) else w.capitalize() for w in written.split())
    return written


def _is_acronym(word: str) -> bool:
    """Whether a word of a shouted name keeps its capitals, as "TV" does in "TV NETWORK"."""
    is_ordinary = is_known(word.lower()) or word in ("THE", "AND", "FOR")
    return len(word) < 3 or (len(word) == 3 and not is_ordinary)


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
