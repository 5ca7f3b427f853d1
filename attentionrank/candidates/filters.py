"""Which of a text's phrases are worth weighing, and why the others are not."""

from collections.abc import Sequence

from attentionrank.candidates.candidate import Candidate, DropReason
from attentionrank.candidates.grammar import Grammar
from attentionrank.candidates.phrases import Phrases
from attentionrank.frequencies import Frequencies
from attentionrank.profile import Profile
from attentionrank.rules import Rules
from attentionrank.text.languages.english.normal_form import singular_word
from attentionrank.text.segmentation import Span

_PAPER_MAX_WORDS = 5
_MANY_PHRASES = 1200
_OPENING = 400
_BOILERPLATE_SHARE = 0.4
_NO_NAME_OR_TOPIC = ("vague", "block list", "boilerplate")


def select(
    phrases: Phrases, profile: Profile, rules: Rules, grammar: Grammar
) -> tuple[list[Candidate], dict[str, DropReason]]:
    """The candidates to weigh, and the tags that cannot be keyphrases in any corpus.

    A phrase that only the owner's vocabulary, length or grammar rules out is in both, since it may
    still serve as a name or a topic.
    """
    restricted = bool(rules.vocabulary) and rules.vocabulary_mode == "restrict"
    marked = phrases.prose.boilerplate
    is_long_text = len(phrases.by_tag) > _MANY_PHRASES
    candidates, dropped = [], dict[str, DropReason]()
    for tag, candidate in phrases.by_tag.items():
        reason: DropReason | None = "block list" if candidate.blocked else None
        if not candidate.listed:
            if not _is_candidate(candidate, profile, is_long_text):
                continue
            candidate.needs_df = not profile.as_published and _needs_df(candidate, phrases)
            if reason is None and not profile.as_published and phrases.wording.is_vague(tag):
                reason = "vague"
            elif reason is None and marked and all(n in marked for n, _ in candidate.places):
                reason = "boilerplate"
            elif reason is None and restricted:
                reason = "vocabulary"
            elif reason is None and not rules.min_words <= candidate.words <= rules.max_words:
                reason = "length"
            elif reason is None and rules.grammar and candidate.kind:
                # Names are found without a grammar, but the owner's has the last word.
                reason = None if grammar.takes_name(candidate.words) else "grammar"
        if reason and not (candidate.needs_df and reason in _NO_NAME_OR_TOPIC):
            dropped[tag] = reason
        if reason not in _NO_NAME_OR_TOPIC:
            candidates.append(candidate)
    return candidates, dropped


def _is_candidate(candidate: Candidate, profile: Profile, is_long_text: bool) -> bool:
    start, end = candidate.places[0]
    if len(candidate.tag) < 2:
        return False
    if profile.as_published:
        return bool(candidate.whole) and end - start <= _PAPER_MAX_WORDS
    # In a long text a subject comes up twice, or early.
    return not (is_long_text and len(candidate.places) == 1 and start >= _OPENING)


def _needs_df(candidate: Candidate, phrases: Phrases) -> bool:
    """Whether only other documents can show that it is a subject, as with a lone "baking"."""
    if candidate.whole:
        return candidate.words == 1 and all(phrases.pos[n] == "VBG" for n, _ in candidate.whole)
    return len(candidate.places) == 1 or not _stands_in_several_phrases(candidate, phrases)


def _stands_in_several_phrases(candidate: Candidate, phrases: Phrases) -> bool:
    """Whether a part has several contexts. "Solar" has not, if "inverter" always follows."""
    around = [phrases.wording.neighbours(*place) for place in candidate.places]
    for side in zip(*around, strict=True):
        is_inside = all(pos[:2] in ("NN", "JJ") for _, pos in side)
        if is_inside and len({singular_word(word) for word, _ in side}) == 1:
            return False
    return True


def document_frequencies(candidates: Sequence[Candidate], frequencies: Frequencies) -> list[int]:
    count = frequencies.counts.get
    return [count(counted_tag(c, frequencies) if c.renamed_from else c.tag, 1) for c in candidates]


def counted_tag(candidate: Candidate, frequencies: Frequencies) -> str:
    """The commonest of the tags that a candidate had before the owner's lists renamed it."""
    if not candidate.renamed_from:
        return candidate.tag
    forms = (candidate.tag, *candidate.renamed_from)
    return max(forms, key=lambda form: frequencies.counts.get(form, 0))


def boilerplate_words(
    sentences: Sequence[Span], keys: Sequence[str], frequencies: Frequencies
) -> set[int]:
    """The words of the sentences that a large share of the documents carry."""
    most = _BOILERPLATE_SHARE * frequencies.documents
    return {
        word
        for (start, end), key in zip(sentences, keys, strict=False)
        if frequencies.counts.get(key, 0) > most
        for word in range(start, end)
    }
