"""From the word head's names to phrases: a name is one candidate from end to end."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import groupby, pairwise

from attentionrank.text.countries import is_country
from attentionrank.text.languages import ENGLISH, load_language
from attentionrank.text.languages.language import word_set
from attentionrank.text.languages.unspaced import is_unspaced
from attentionrank.text.languages.wording import Wording
from attentionrank.text.pos import BESIDE_NAME, NOUNS, NameSpan
from attentionrank.text.prose import Prose
from attentionrank.text.segmentation import Span
from attentionrank.text.token_filter import looks_like_a_word

_MAX_WORDS = 12
_MODEL_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\d{3,5}|\d{3}-\d{1,3}[A-Z]{0,3}|[A-Z]{3,}-\d{4}")
"""A number such as 9001, 737-800 or MDR-7506, which is a term only after a maker's name."""
_INNER_MARKS = ("&", "'s", ".", "-", "・", "·", "=")
_NEVER_AT_EDGE = ("DT", "IN", "TO", "CC", "OF", "POS", "PRP", BESIDE_NAME)
_DATELINE = re.compile(r"(?:[^\Wa-z\d]\S* |[/,] ){1,8}[–—-] (?=[^a-z]\S* (?:\S+ ){3})")
"""The opening of a sentence whose words have spaces between them: "Graz / Linz – Two men were"."""
_DATELINE_SENTENCES = 5
_REDACTED = re.compile(r"XX+|([^\W\d])\1{3,}")
GIVEN_NAMES = frozenset(
    (files("attentionrank") / "data" / "given-names.txt").read_text("utf-8").split()
)
_RANKS = word_set("King Queen Prince Princess Lady Lord Duke Emperor Pope Saint Mother Father")
"""The ranks without which a person who goes by one name is not known."""


def usable_names(found: Sequence[NameSpan], wording: Wording, language: str) -> list[NameSpan]:
    """Tidy the head's names, one sentence at a time, so that no rule reads across its end."""
    if not found:
        return []
    openings = [start for start, _ in wording.sentences]
    usable: list[NameSpan] = []
    for number, names in groupby(found, lambda name: bisect_right(openings, name.start) - 1):
        at, stop = wording.sentences[number]
        sentence = _Sentence(wording.words[at:stop], wording.pos[at:stop], language)
        tidy = sentence.tidy([_moved(name, -at) for name in names])
        usable += (_moved(name, at) for name in tidy)
    usable = _with_titles(usable, wording, set(openings))
    return _with_pairs_joined(usable, wording.words, set(openings))


def names_in_prose(names: Sequence[NameSpan], prose: Prose) -> set[Span]:
    """The mentions that are not a dateline, a speaker's label, or in a lowered line.

    The clean-up lowers those that the layout gives away. The others show only once names are known.
    """
    words, stops = prose.words, dict(prose.sentences)
    labels = [
        name for name in names if name.start in stops and ":" in words[name.end : name.end + 1]
    ]
    turns = Counter(words[label.start] for label in labels)
    aside = {label.start for label in labels if turns[words[label.start]] > 1}
    places = {name.start for name in names if name.kind == "place"}
    for start, stop in prose.sentences[:_DATELINE_SENTENCES]:
        is_report = start in places and not words[stop - 1].isalnum()  # A heading has no stop.
        if is_report and (dateline := _DATELINE.match(" ".join(words[start:stop]))):
            aside.update(range(start, start + dateline[0].count(" ")))
    return {
        name[:2] for name in names if name.start not in aside and name.start not in prose.lowered
    }


def _moved(name: NameSpan, by: int) -> NameSpan:
    return NameSpan(name.start + by, name.end + by, name.kind, name.is_sure)


class _Sentence:
    def __init__(self, words: list[str], pos: list[str], language: str) -> None:
        self._words, self._pos, self._language = words, pos, language
        self._rules = load_language(language)

    def tidy(self, names: Sequence[NameSpan]) -> Iterator[NameSpan]:
        """Trim stray words from the names' edges, and drop those that hold a key or an address."""
        words, pos = self._words, self._pos
        openings = {name.start for name in names}
        for start, end, kind, is_sure in self._apart_at_commas(self._joined(names)):
            if end in openings and self._rules.is_noun_before_name(pos[start:end]):
                continue
            is_thing = kind in ("organization", "other")
            end += is_thing and self._is_model_number(end)
            while start < end and not self._may_stand_at_edge(start):
                start += 1
            while start < end and not (
                self._may_stand_at_edge(end - 1) or _is_number(words[end - 1])
            ):
                end -= 1
            # "French" is a word with a capital, and no name.
            is_adjective = kind == "other" and NOUNS.isdisjoint(pos[start:end])
            is_clean = all(map(_may_stand_in_name, words[start:end]))
            is_clean &= not self._lacks_its_capital(start, end)
            if is_clean and not is_adjective and 0 < end - start <= _MAX_WORDS:
                end += is_thing and self._ends_a_name(start, end)
                yield NameSpan(start, end, kind, is_sure)

    def _joined(self, names: Sequence[NameSpan]) -> list[NameSpan]:
        """Join names across the stop of "John F. Kennedy", and the "and" in that of a country."""
        words, joined = self._words, list(names[:1])
        for name in names[1:]:
            last = joined[-1]
            word, between = words[last.end - 1], words[last.end : name.start]
            together = " ".join(words[last.start : name.end])
            is_initial = (len(word) == 1 and word.isupper()) or word in ("St", "Mt")
            if is_initial and between == ["."]:
                joined[-1] = name._replace(start=last.start)
            elif len(between) == 1 and is_country(together, self._language):
                joined[-1] = NameSpan(last.start, name.end, "place")
            else:
                joined.append(name)
        return joined

    def _apart_at_commas(self, names: Sequence[NameSpan]) -> Iterator[NameSpan]:
        """Split names at their commas, but for "Surname, Given name"."""
        for name in names:
            commas = [n for n in range(name.start, name.end) if self._words[n] == ","]
            if name.kind == "person" and len(commas) == 1 and self._is_inverted(name, commas[0]):
                commas = []
            for before, end in pairwise([name.start - 1, *commas, name.end]):
                yield name._replace(start=before + 1, end=end)

    def _is_inverted(self, name: NameSpan, comma: int) -> bool:
        """Whether the surname comes first, as in a form, or the comma parts two people."""
        words = self._words
        if comma + 1 == name.end or BESIDE_NAME in self._pos[comma : name.end]:
            return False
        before, after = words[: name.start][-2:], words[name.end : name.end + 2]
        goes_on = after[:1] in ([","], ["and"], ["&"]) and after[-1].istitle()
        if len(words[name.end - 1]) == 1:  # An initial.
            return True
        if goes_on or before[-1:] == [","]:
            return False
        is_given = [words[n].title() in GIVEN_NAMES for n in (name.start, comma + 1)]
        is_one_value = before[-1:] == [":"] and not before[0].endswith(("s", "ing"))
        is_set_apart = not before or not before[-1].isalpha() or not "".join(after[:1]).isalpha()
        return (is_one_value and not all(is_given)) or (is_given == [False, True] and is_set_apart)

    def _lacks_its_capital(self, start: int, end: int) -> bool:
        """Whether a name lacks its capital. Only the English head has learnt from careless text."""
        if self._language == ENGLISH or not all(map(str.islower, self._words[start:end])):
            return False
        return any(word[0].isupper() for word in self._words)

    def _is_model_number(self, place: int) -> bool:
        """Whether a number belongs to a name, as in "ISO 9001". A year or a count does not."""
        number, after, *_ = *self._words[place : place + 2], "", ""
        is_before_plural = self._pos[place + 1 : place + 2] == ["NNS"]
        is_count = is_before_plural or after in ("%", "-", "million", "billion")
        return bool(_MODEL_NUMBER.fullmatch(number)) and not (is_count and number.isdigit())

    def _ends_a_name(self, start: int, end: int) -> bool:
        """Whether an 's follows that owns nothing: "Macy's has closed", "lunch at Wendy's."."""
        if self._words[end : end + 1] != ["'s"] or self._pos[end] != "POS":
            return False
        after = "".join(self._pos[end + 1 : end + 2])
        is_object = (
            start > 0 and self._words[start - 1] != "than" and self._pos[start - 1] in ("IN", "TO")
        )
        is_last = "".join(self._words[end + 1 : end + 2]) in ("", ".", ",", "!", "?")
        is_subject = after in ("MD", "VBZ", "VBD", "VBP")
        return is_subject or (is_object and (is_last or after in ("IN", "TO")))

    def _may_stand_at_edge(self, place: int) -> bool:
        word, pos = self._words[place], self._pos[place]
        if not looks_like_a_word(word):
            return False
        if is_unspaced(word[0]):
            return True
        if pos in _NEVER_AT_EDGE:  # "El Salvador" keeps its article, and "The Times" does not.
            return self._language != ENGLISH and word[0].isupper() and place > 0
        return pos != "X" or (word[0].isupper() and word.lower() not in ("mr", "mrs", "ms"))


def _may_stand_in_name(word: str) -> bool:
    if looks_like_a_word(word.removesuffix("'")):  # "Gazzetta dell'Emilia"
        return not _REDACTED.fullmatch(word)
    return word in _INNER_MARKS or word == "," or _is_number(word)


def _is_number(word: str) -> bool:
    return (word.isdigit() and len(word) < 6) or bool(_MODEL_NUMBER.fullmatch(word))


def _with_titles(names: list[NameSpan], wording: Wording, openings: set[int]) -> list[NameSpan]:
    """Add the title to a person who has one name only: "Lady Gaga", "Dr. Seuss"."""
    words, habitual = wording.words, _habitual_titles(names, wording)
    in_full_names = {
        word for start, end, *_ in names if end - start > 1 for word in words[start:end]
    }
    titled: list[NameSpan] = []
    for name in names:
        length = name.end - name.start - (not words[name.end - 1].strip("IVX"))  # "Elizabeth II"
        if name.kind == "person" and length == 1 and name.start not in openings:
            before = words[max(name.start - 2, 0) : name.start]
            is_doctor = before == ["Dr", "."] and words[name.start] not in in_full_names
            has_title = words[name.start] in habitual or not _RANKS.isdisjoint(before[-1:])
            start = name.start - (2 if is_doctor else has_title)
            if titled and titled[-1].start == start:  # The title passed for a name of its own.
                titled.pop()
            if not titled or titled[-1].end <= start:
                name = name._replace(start=start)
        titled.append(name)
    return titled


def _habitual_titles(names: list[NameSpan], wording: Wording) -> set[str]:
    """The given names that come up again and again, always after one title: "Uncle Sam"."""
    before = defaultdict(list)
    for start in (name.start for name in names if wording.words[name.start] in GIVEN_NAMES):
        is_title = start and wording.pos[start - 1] in NOUNS and wording.words[start - 1].istitle()
        before[wording.words[start]].append(wording.words[start - 1] if is_title else "")
    return {name for name, (title, *others) in before.items() if title and set(others) == {title}}


def _with_pairs_joined(
    names: list[NameSpan], words: list[str], openings: set[int]
) -> list[NameSpan]:
    """Join two names that come up again and again with "and" between them, and never apart."""
    written = [" ".join(words[start:end]) for start, end, *_ in names]
    pairs = {
        n: (written[n], written[n + 1])
        for n, (first, second) in enumerate(pairwise(names))
        if first.kind == second.kind != "person"
        and words[first.end : second.start] in (["and"], ["&"])
        and openings.isdisjoint((first.end, second.start))
        and second.end - first.start <= _MAX_WORDS
    }
    if not pairs:
        return names
    together, mentions, joined = Counter(pairs.values()), Counter(written), list(names)
    for n, pair in reversed(pairs.items()):
        if 1 < together[pair] == mentions[pair[0]] == mentions[pair[1]]:
            joined[n : n + 2] = [joined[n]._replace(end=joined[n + 1].end)]
    return joined


def short_forms(people: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Pairs such as "roddick" and "andy roddick", where only one person can be meant."""
    full_names = [name.split() for name in people if " " in name]
    # A surname of several words, such as "da vinci", follows a given name.
    with_given_name = [words for words in full_names if words[0].title() in GIVEN_NAMES]
    surnames = {" ".join(words[1:]) for words in with_given_name}
    wholes = [words for words in full_names if " ".join(words) not in surnames]
    for short in (name for name in people if " " not in name or name in surnames):
        by_surname = [words for words in wholes if short in (words[-1], " ".join(words[1:]))]
        matching = by_surname or [words for words in wholes if words[0] == short]
        if len(matching) == 1:
            yield short, " ".join(matching[0])
