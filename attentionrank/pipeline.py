"""From prose to keyphrases with one model: read, select, weigh, choose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil

import numpy as np

from attentionrank.candidates.filters import Filtered, apply_filters, df_keys
from attentionrank.candidates.grammar import Grammar
from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.candidates.phrases import Candidate, Phrases
from attentionrank.corpus_stats import Frequencies
from attentionrank.errors import ModelError
from attentionrank.model.encoder import Depth
from attentionrank.model.pos_head import load_pos_head
from attentionrank.model.reader import Reader, Reading
from attentionrank.model.runtime import Runtime
from attentionrank.model.source import ModelSource, locate
from attentionrank.profile import Profile
from attentionrank.ranking.scoring import Scored, Scorer
from attentionrank.ranking.selection import Choice, choose
from attentionrank.results import Keyphrase, Result
from attentionrank.rules import Rules
from attentionrank.text.document import Document
from attentionrank.text.languages import load_language
from attentionrank.text.languages.language import Language
from attentionrank.text.prose import Prose

_PREFERENCE = 10.0


@dataclass(frozen=True)
class Ranked:
    """Every stage's result for one text."""

    pipeline: "Pipeline"
    reading: Reading
    phrases: Phrases
    frequencies: Frequencies | None
    filtered: Filtered
    scored: Scored
    choice: Choice

    def keyphrases(self, text: str) -> list[Keyphrase]:
        return [
            self._keyphrase(self.filtered.kept[number], score, text)
            for number, score in self.choice.chosen
        ]

    def candidate_texts(self, text: str) -> list[str]:
        return [
            text[slice(*self.reading.prose.span(*candidate.shown))]
            for candidate in self.filtered.kept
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
    pos_head: str | None,
    runtime: Runtime,
    window: int,
) -> Reader:
    """Extractors that differ only in their rules or weights share one loaded model."""
    return Reader(source, depth, load_pos_head(pos_head) if pos_head else None, runtime, window)


class Pipeline:
    def __init__(
        self,
        profile: Profile,
        model: str | None,
        rules: Rules,
        runtime: Runtime,
        languages: Sequence[str],
    ) -> None:
        source, pos_head = locate(model or profile.model), load_pos_head(profile.tagger)
        self.profile = profile = profile.for_model(source.name, source.fingerprint)
        self.rules, self.fingerprint = rules, source.fingerprint
        self._grammars = {code: self._grammar(load_language(code)) for code in languages}
        self._lists = {code: PhraseLists(rules, load_language(code)) for code in languages}
        layers, heads = source.shape
        depth = Depth(
            min(profile.layers or layers, layers), min(int(profile.layers or layers) + 1, layers)
        )
        own_head = source.fingerprint == pos_head.fingerprint and pos_head.can_run_at(depth)
        self.reader = _open_reader(
            source,
            source.fingerprint,
            depth,
            profile.tagger if own_head else None,
            runtime,
            profile.window,
        )
        self._pos_reader = self.reader if own_head else _borrow_pos_head(profile.tagger, runtime)
        self.scorer = Scorer(profile, heads, self.reader.embed)
        self.identity = [replace(profile, model="").changes(), source.fingerprint, pos_head.digest]

    def read(self, texts: Sequence[Prose]) -> list[Reading]:
        readings = self.reader.read(texts)
        if self._pos_reader is self.reader:
            return readings
        tagged = self._pos_reader.read(texts)
        return [
            replace(reading, pos=other.pos) for reading, other in zip(readings, tagged, strict=True)
        ]

    def df_keys(self, texts: Sequence[Prose]) -> list[set[str]]:
        return [
            df_keys(self.phrases(reading), self.profile) for reading in self._pos_reader.read(texts)
        ]

    def phrases(self, reading: Reading) -> Phrases:
        language = reading.prose.language
        phrases = Phrases(reading.prose, reading.pos, self._lists[language])
        phrases.collect(self._grammars[language], join_acronyms=not self.profile.as_published)
        return phrases

    def rank(self, reading: Reading, frequencies: Frequencies | None, top: int) -> Ranked:
        phrases = self.phrases(reading)
        filtered = apply_filters(phrases, frequencies, self.profile, self.rules)
        if not filtered.kept:
            return Ranked(
                self,
                reading,
                phrases,
                frequencies,
                filtered,
                Scored(np.empty(0, np.float32), {}),
                Choice([], {}),
            )
        scored = self.scorer.score(reading, phrases, filtered.kept, frequencies)
        scores = self._apply_boosts(reading.prose, filtered.kept, scored.scores.tolist())
        choice = choose(
            filtered.kept,
            scores,
            top,
            self.rules,
            frequencies,
            keep_twins=self.profile.as_published,
        )
        return Ranked(self, reading, phrases, frequencies, filtered, scored, choice)

    def _grammar(self, language: Language) -> Grammar:
        chunk_rules = language.grammar or self.rules.grammar or self.profile.grammar
        return Grammar(chunk_rules, self.rules.max_words, head_first=bool(language.links))

    def _apply_boosts(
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


def _borrow_pos_head(name: str, runtime: Runtime) -> Reader:
    pos_head = load_pos_head(name)
    source, layers = locate(pos_head.model), max(pos_head.layers)
    if source.fingerprint != pos_head.fingerprint:
        raise ModelError(
            f"The weights of {pos_head.model} are not those that our head was trained on. Fetch it again."
        )
    return _open_reader(source, source.fingerprint, Depth(layers, ceil(layers)), name, runtime, 128)
