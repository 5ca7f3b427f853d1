"""Which of a text's phrases are worth weighing, and why the others are not."""

from dataclasses import dataclass
from typing import Literal

from attentionrank.candidates.phrases import Candidate, Phrases
from attentionrank.corpus_stats import Frequencies, sentence_key
from attentionrank.profile import Profile
from attentionrank.rules import Rules
from attentionrank.text.languages.english.normal_form import singular_word

DropReason = Literal[
    "df", "boilerplate", "block list", "vocabulary", "length", "vague", "duplicate", "low score"
]
_PAPER_MAX_WORDS = 5
_MANY_PHRASES = 1200
_OPENING = 400


@dataclass(frozen=True)
class Filtered:
    kept: list[Candidate]
    dropped: dict[str, DropReason]


def df_keys(phrases: Phrases, profile: Profile) -> set[str]:
    """What one document adds to the document frequencies."""
    if profile.as_published:
        return {tag for tag, candidate in phrases.by_tag.items() if candidate.whole}
    return {
        *phrases.by_tag,
        *(sentence_key(phrases.plain[start:end]) for start, end in phrases.sentences),
    }


def apply_filters(
    phrases: Phrases, frequencies: Frequencies | None, profile: Profile, rules: Rules
) -> Filtered:
    counts = frequencies.counts if frequencies else {}
    most = _df_limit(frequencies, profile)
    boilerplate = (
        _boilerplate(phrases, frequencies) if frequencies and not profile.as_published else set()
    )
    restricted = bool(rules.vocabulary) and rules.vocabulary_mode == "restrict"
    filtered = Filtered([], {})
    for tag, candidate in phrases.by_tag.items():
        listed = candidate.listed
        if not (listed or _is_candidate(candidate, phrases, frequencies, profile)):
            continue
        if tag in phrases.lists.blocked:
            filtered.dropped[tag] = "block list"
        elif restricted and not listed:
            filtered.dropped[tag] = "vocabulary"
        elif not listed and not rules.min_words <= candidate.words <= rules.max_words:
            filtered.dropped[tag] = "length"
        elif not (listed or profile.as_published) and phrases.wording.is_vague(tag):
            filtered.dropped[tag] = "vague"
        elif not listed and counts.get(tag, 0) > most:
            filtered.dropped[tag] = "df"
        elif boilerplate and all(start in boilerplate for start, _ in candidate.places):
            filtered.dropped[tag] = "boilerplate"
        else:
            filtered.kept.append(candidate)
    return filtered


def _is_candidate(
    candidate: Candidate, phrases: Phrases, frequencies: Frequencies | None, profile: Profile
) -> bool:
    (start, end), tag = candidate.places[0], candidate.tag
    if len(tag) < 2:
        return False
    if profile.as_published:
        return bool(candidate.whole) and end - start <= _PAPER_MAX_WORDS
    if len(candidate.places) == 1 and start >= _OPENING and len(phrases.by_tag) > _MANY_PHRASES:
        return False  # In a long text a subject comes up twice, or early.
    if candidate.whole or (
        len(candidate.places) > 1 and _stands_in_several_phrases(candidate, phrases)
    ):
        return True
    return (
        frequencies is not None
        and candidate.words > 1
        and frequencies.counts.get(tag, 0) >= frequencies.widely_used
    )


def _stands_in_several_phrases(candidate: Candidate, phrases: Phrases) -> bool:
    """ "Solar" is no phrase of its own where it is always followed by "inverter"."""
    for neighbours in (
        [start - 1 for start, _ in candidate.places],
        [end for _, end in candidate.places],
    ):
        inside = [
            n
            for n in neighbours
            if 0 <= n < len(phrases.pos) and phrases.pos[n][:2] in ("NN", "JJ")
        ]
        if (
            len(inside) == len(neighbours)
            and len({singular_word(phrases.words[n]) for n in inside}) == 1
        ):
            return False
    return True


def _df_limit(frequencies: Frequencies | None, profile: Profile) -> float:
    if frequencies is None:
        return 0
    return (
        profile.df_threshold(frequencies.documents) if profile.as_published else frequencies.ceiling
    )


def _boilerplate(phrases: Phrases, frequencies: Frequencies) -> set[int]:
    """The words of the sentences that a large share of the documents carry."""
    return {
        word
        for start, end in phrases.sentences
        if frequencies.counts.get(sentence_key(phrases.plain[start:end]), 0) > frequencies.ceiling
        for word in range(start, end)
    }
