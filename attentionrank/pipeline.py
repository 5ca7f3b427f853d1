"""From prose to keyphrases with one model: read, select, weigh, choose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from math import ceil

import numpy as np

from attentionrank.errors import ModelError
from attentionrank.model.encoder import Depth
from attentionrank.model.reader import Reader, Reading
from attentionrank.model.runtime import Runtime
from attentionrank.model.source import ModelSource, locate
from attentionrank.model.tagger import load_tagger
from attentionrank.ranking.candidates import Candidate, Phrases
from attentionrank.ranking.english_phrases import EnglishPhrases
from attentionrank.ranking.frequency import Frequencies
from attentionrank.ranking.grammar import Grammar
from attentionrank.ranking.lists import Lists
from attentionrank.ranking.other_phrases import OtherPhrases, other_spellings
from attentionrank.ranking.profile import Profile
from attentionrank.ranking.rules import Rules
from attentionrank.ranking.screening import Screened, df_keys, screen
from attentionrank.ranking.selection import Choice, choose
from attentionrank.ranking.weighing import Scale, Weighed
from attentionrank.results import Keyphrase, Result
from attentionrank.text.document import Document
from attentionrank.text.languages import ENGLISH, load_language
from attentionrank.text.normal_form import spellings
from attentionrank.text.prose import Prose

_PREFERENCE = 10.0


@dataclass(frozen=True)
class Ranked:
    """Every stage's result for one text."""

    pipeline: "Pipeline"
    reading: Reading
    phrases: Phrases
    frequencies: Frequencies | None
    screened: Screened
    weighed: Weighed
    choice: Choice

    def keyphrases(self, text: str) -> list[Keyphrase]:
        return [
            self._keyphrase(self.screened.kept[number], score, text)
            for number, score in self.choice.chosen
        ]

    def candidate_texts(self, text: str) -> list[str]:
        return [
            text[slice(*self.reading.prose.span(*candidate.shown))]
            for candidate in self.screened.kept
        ]

    def _keyphrase(self, candidate: Candidate, score: float, text: str) -> Keyphrase:
        span = self.reading.prose.span
        start, end = span(*candidate.shown)
        return Keyphrase(
            text[start:end], candidate.tag, score, tuple(span(*place) for place in candidate.places)
        )


@dataclass(frozen=True)
class Outcome:
    document: Document
    result: Result
    ranked: Ranked | None = None
    """None if no model had to read the text."""


@lru_cache(4)
def _open_reader(
    source: ModelSource,
    fingerprint: str,
    depth: Depth,
    tagger: str | None,
    runtime: Runtime,
    window: int,
) -> Reader:
    """Extractors that differ only in their rules or weights share one loaded model."""
    return Reader(source, depth, load_tagger(tagger) if tagger else None, runtime, window)


class Pipeline:
    def __init__(
        self,
        profile: Profile,
        model: str | None,
        rules: Rules,
        runtime: Runtime,
        languages: Sequence[str],
    ) -> None:
        source, tagger = locate(model or profile.model), load_tagger(profile.tagger)
        self.profile = profile = profile.for_model(source.name, source.fingerprint)
        self.rules, self.fingerprint = rules, source.fingerprint
        self._grammars = {code: self._grammar(code) for code in languages}
        self._lists = {
            code: Lists(rules, spellings if code == ENGLISH else partial(other_spellings, code))
            for code in languages
        }
        layers, heads = source.shape
        depth = Depth(
            min(profile.layers or layers, layers), min(int(profile.layers or layers) + 1, layers)
        )
        own_tagger = source.fingerprint == tagger.fingerprint and tagger.can_run_at(depth)
        self.reader = _open_reader(
            source,
            source.fingerprint,
            depth,
            profile.tagger if own_tagger else None,
            runtime,
            profile.window,
        )
        self._tag_reader = self.reader if own_tagger else _borrow_tagger(profile.tagger, runtime)
        self.scale = Scale(profile, heads, self.reader.embed)
        self.identity = [replace(profile, model="").as_json(), source.fingerprint, tagger.digest]

    def read(self, texts: Sequence[Prose]) -> list[Reading]:
        readings = self.reader.read(texts)
        if self._tag_reader is self.reader:
            return readings
        tagged = self._tag_reader.read(texts)
        return [
            replace(reading, tags=other.tags)
            for reading, other in zip(readings, tagged, strict=True)
        ]

    def df_keys(self, texts: Sequence[Prose]) -> list[set[str]]:
        return [
            df_keys(self.phrases(reading), self.profile) for reading in self._tag_reader.read(texts)
        ]

    def phrases(self, reading: Reading) -> Phrases:
        language = reading.prose.language
        phrases = (EnglishPhrases if language == ENGLISH else OtherPhrases)(
            reading.prose, reading.tags, self._lists[language]
        )
        phrases.collect(self._grammars[language], join_acronyms=not self.profile.as_published)
        return phrases

    def rank(self, reading: Reading, frequencies: Frequencies | None, top: int) -> Ranked:
        phrases = self.phrases(reading)
        screened = screen(phrases, frequencies, self.profile, self.rules)
        if not screened.kept:
            return Ranked(
                self,
                reading,
                phrases,
                frequencies,
                screened,
                Weighed(np.empty(0, np.float32), {}),
                Choice([], {}),
            )
        weighed = self.scale.weigh(reading, phrases, screened.kept, frequencies)
        scores = self._as_the_owner_prefers(reading.prose, screened.kept, weighed.scores.tolist())
        choice = choose(
            screened.kept,
            scores,
            top,
            self.rules,
            frequencies,
            keep_twins=self.profile.as_published,
        )
        return Ranked(self, reading, phrases, frequencies, screened, weighed, choice)

    def _grammar(self, code: str) -> Grammar:
        if code == ENGLISH:
            return Grammar(self.rules.grammar or self.profile.grammar, self.rules.max_words)
        language = load_language(code)
        return Grammar(language.grammar, self.rules.max_words, head_first=bool(language.links))

    def _as_the_owner_prefers(
        self, prose: Prose, candidates: list[Candidate], scores: list[float]
    ) -> list[float]:
        if not (prose.is_weighted or self.rules.vocabulary):
            return scores
        raised = [
            score
            * max(prose.weight(start) for start, _ in c.places)
            * (_PREFERENCE if c.listed else 1)
            for c, score in zip(candidates, scores, strict=True)
        ]
        best = max(raised) or 1
        return [score / best for score in raised]


def _borrow_tagger(name: str, runtime: Runtime) -> Reader:
    tagger = load_tagger(name)
    source, layers = locate(tagger.model), max(tagger.layers)
    if source.fingerprint != tagger.fingerprint:
        raise ModelError(
            f"The weights of {tagger.model} are not those that our tagger was trained on. Fetch it again."
        )
    return _open_reader(source, source.fingerprint, Depth(layers, ceil(layers)), name, runtime, 128)
