"""From prose to keyphrases with one model: read, select, weigh, choose."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import compress, repeat
from math import ceil

import numpy as np

from attentionrank.analysis import Analysis, Detail
from attentionrank.candidates.candidate import Candidate, DropReason
from attentionrank.candidates.filters import boilerplate_words, document_frequencies, select
from attentionrank.candidates.grammar import Grammar
from attentionrank.candidates.listed import apply_lists
from attentionrank.candidates.phrase_lists import PhraseLists
from attentionrank.candidates.phrases import Phrases
from attentionrank.candidates.variants import shared_tag
from attentionrank.errors import ModelError
from attentionrank.frequencies import Frequencies, prominence_keys, sentence_key
from attentionrank.kept_analysis import KeptAnalysis, first_places
from attentionrank.model.embedder import Embedder, open_embedder
from attentionrank.model.encoder import Depth
from attentionrank.model.reader import Reader, Reading
from attentionrank.model.runtime import Runtime
from attentionrank.model.source import ModelSource, locate
from attentionrank.model.word_head import load_word_head
from attentionrank.profile import Profile
from attentionrank.ranking.acceptance_signals import prominent_tags
from attentionrank.ranking.candidate_table import TextCandidates
from attentionrank.ranking.name_signals import (
    ANY_ENCODER,
    KindProbabilities,
    kind_probabilities,
    load_name_weights,
    marked_names,
    measure_names,
    name_weights_digest,
)
from attentionrank.ranking.names import (
    ChosenName,
    as_in_corpus,
    as_names,
    likely_names,
    name_df_keys,
)
from attentionrank.ranking.scoring import Competitors, Measured, PhraseScorer, Scored
from attentionrank.ranking.selection import PREFERENCE, Choice, choose
from attentionrank.results import Keyphrase, Name, Result
from attentionrank.rules import Rules
from attentionrank.text.document import Document
from attentionrank.text.languages import ENGLISH, load_language
from attentionrank.text.languages.language import Language
from attentionrank.text.pos import NameSpan
from attentionrank.text.prose import Prose, cleanup_digest
from attentionrank.topics.assignment import Assignment
from attentionrank.topics.summary import Summary, leading_phrases, summarise, words_of

Selection = tuple[list[Candidate], dict[str, DropReason]]
"""The candidates to weigh, and why other phrases cannot be keyphrases."""


@dataclass(frozen=True)
class Ranked:
    """Every stage's result for one text in one corpus."""

    pipeline: "Pipeline"
    analysis: Analysis
    frequencies: Frequencies | None
    kept: list[Candidate]
    dropped: dict[str, DropReason]
    """The candidates that did not compete. `choice` has those that lost."""
    scored: Scored
    choice: Choice
    names: list[ChosenName]

    @property
    def detail(self) -> Detail:
        assert self.analysis.detail, "The text was analysed without detail."
        return self.analysis.detail

    def keyphrases(self, text: str) -> list[Keyphrase]:
        return [self._keyphrase(n, score, text) for n, score in self.choice.chosen]

    def spelled_names(self, text: str) -> list[Name]:
        prose = self.analysis.prose
        lists = self.pipeline.lists[prose.language]
        names = as_names(self.names, prose, text, lists, self.frequencies)
        return [name for name in names if name.type not in self.pipeline.rules.drop_names]

    def boosted_scores(self) -> list[float]:
        """Of all that compete, as `choose` got them."""
        scores = self.scored.scores.tolist()
        return self.pipeline._apply_boosts(self.analysis.prose, self.kept, scores)

    def candidate_texts(self, text: str) -> list[str]:
        return [text[slice(*self.analysis.prose.span(*candidate.shown))] for candidate in self.kept]

    def _keyphrase(self, number: int, score: float, text: str) -> Keyphrase:
        candidate, span = self.kept[number], self.analysis.prose.span
        start, end = span(*candidate.shown)
        spans = tuple(span(*place) for place in candidate.places)
        return Keyphrase(text[start:end], self.choice.tags[number], score, spans)


@dataclass(frozen=True)
class Outcome:
    document: Document
    result: Result
    ranked: Ranked | None = None
    """None if no model had to read the text."""
    topics: list[Assignment] = field(default_factory=list)
    """The result's topics, with the evidence for each."""
    vector: str | None = None
    """What `Extractor.assign_from_vectors` takes. None unless the text was read for topics."""
    facets: dict[str, list[Assignment]] = field(default_factory=dict)
    """The values of each facet by its name, with the evidence for each."""


@lru_cache(4)
def _open_reader(
    source: ModelSource,
    fingerprint: str,
    depth: Depth,
    word_head: str | None,
    runtime: Runtime,
    window: int,
) -> Reader:
    """Extractors that differ only in their rules or weights share one loaded model."""
    return Reader(source, depth, load_word_head(word_head) if word_head else None, runtime, window)


class Pipeline:
    def __init__(
        self,
        profile: Profile,
        model: str | None,
        rules: Rules,
        runtime: Runtime,
        languages: Sequence[str],
    ) -> None:
        source, word_head = locate(model or profile.model), load_word_head(profile.tagger)
        self.profile = profile = profile.for_model(source.name, source.fingerprint)
        self.rules, self.fingerprint = rules, source.fingerprint
        self._grammars = {code: self._grammar(load_language(code)) for code in languages}
        self.lists = {code: PhraseLists(rules, load_language(code)) for code in languages}
        layers, heads = source.shape
        self._source, self._threads = source, runtime.threads
        self._depth = depth = _depth(profile, layers, heads)
        own_head = source.fingerprint == word_head.fingerprint and word_head.can_run_at(depth)
        self.reader = _open_reader(
            source,
            source.fingerprint,
            depth,
            profile.tagger if own_head else None,
            runtime,
            profile.window,
        )
        self._pos_reader = self.reader if own_head else _borrow_word_head(profile.tagger, runtime)
        self.scorer = PhraseScorer(profile, heads, self.reader)
        self.scorer.check_fit(
            depth.attention_layers * heads,
            source.config.get("hidden_size") or source.config.get("dim", 0),
        )
        digests = [word_head.digest, cleanup_digest()]
        self.identity = [replace(profile, model="").changes(), source.fingerprint, *digests]
        self.identity += [self.scorer.network.digest] if self.scorer.network else []
        has_heads_vectors = own_head and depth.layers == max(word_head.layers)
        self._name_weights = load_name_weights(profile.tagger if has_heads_vectors else ANY_ENCODER)
        self.identity.append(name_weights_digest())
        self.reading_identity = [source.fingerprint, vars(depth), profile.window, *digests]
        """All that shapes what the reader says of each word."""

    @cached_property
    def embedder(self) -> Embedder:
        """Only topics need the model's upper layers, so they are loaded on first use."""
        return _open_embedder(
            self._source, self.fingerprint, self.reader, self._depth.layers, self._threads
        )

    def read(self, texts: Sequence[Prose]) -> list[Reading]:
        readings = self.reader.read(texts)
        if self._pos_reader is self.reader:
            return readings
        pairs = zip(readings, self._pos_reader.read(texts), strict=True)
        return [
            replace(reading, pos=other.pos, names=other.names, scores=other.scores)
            for reading, other in pairs
        ]

    def phrases(self, prose: Prose, pos: list[str], names: list[NameSpan]) -> Phrases:
        as_published = self.profile.as_published
        phrases = Phrases(prose, pos, [] if as_published else names)
        phrases.collect(self._grammars[prose.language], join_acronyms=not as_published)
        if self.rules.drop_names:
            phrases.hide(names, self.rules.drop_names)
        return phrases

    def analyse(
        self, texts: Sequence[Prose], for_topics: bool, detail: bool, for_sample: bool
    ) -> list[Analysis]:
        """Analyse texts a step at a time, so that each step's code stays in the CPU's cache.

        Only a text that may join a sample needs its df keys and its leading phrases.
        """
        details = [Detail(r, self.phrases(r.prose, r.pos, r.names)) for r in self.read(texts)]
        names = list(map(self._measure_names, details))
        df_keys = list(map(self._df_keys, details, names)) if for_sample else repeat(())
        selections = [self._select(its_detail.phrases) for its_detail in details]
        pairs = zip(details, selections, strict=True)
        measured = self.scorer.measure(
            [TextCandidates(d.reading, d.phrases, s[0]) for d, s in pairs]
        )
        analyses = list(map(self._analysis, details, selections, measured, names, df_keys))
        summaries = (
            list(map(self._summarise, details, analyses, repeat(for_sample)))
            if for_topics
            else repeat(None)
        )
        return [
            replace(analysis, summary=summary, detail=its_detail if detail else None)
            for analysis, summary, its_detail in zip(analyses, summaries, details, strict=False)
        ]

    def restore(self, prose: Prose, kept: KeptAnalysis, for_topics: bool) -> Analysis | None:
        """Analyse a text again without the model. Returns None if what was kept does not fit it."""
        if (kept.language, len(kept.pos)) != (prose.language, len(prose.words)):
            return None
        phrases = self.phrases(prose, kept.pos, kept.name_spans)
        tags = [name.tag for name, _ in marked_names(phrases)]
        selection = self._select(phrases)
        if first_places(selection[0]) != kept.places:
            return None
        names, keys = dict(zip(tags, kept.name_kinds, strict=True)), self._sentence_keys(phrases)
        analysis = Analysis(
            prose, kept.pos, kept.name_spans, *selection, kept.measured, names, keys
        )
        if not for_topics:
            return analysis
        if kept.direction is None:
            return None
        return replace(analysis, summary=Summary(prose.language, kept.direction, words_of(prose)))

    def _measure_names(self, detail: Detail) -> dict[str, KindProbabilities]:
        return kind_probabilities(measure_names(detail.reading, detail.phrases), self._name_weights)

    def _select(self, phrases: Phrases) -> Selection:
        language = phrases.prose.language
        apply_lists(phrases, self.lists[language])
        return select(phrases, self.profile, self.rules, self._grammars[language])

    def _sentence_keys(self, phrases: Phrases) -> list[str]:
        sentences = [] if self.profile.as_published else phrases.sentences
        return [sentence_key(phrases.plain[start:end]) for start, end in sentences]

    def _df_keys(self, detail: Detail, names: dict[str, KindProbabilities]) -> Sequence[str]:
        phrases = detail.phrases
        if self.profile.as_published:
            return [tag for tag, phrase in phrases.by_tag.items() if phrase.whole]
        return [
            *phrases.by_tag,
            *dict.fromkeys(self._sentence_keys(phrases)),
            *name_df_keys(phrases.by_tag, names, phrases.prose),
            *prominence_keys(prominent_tags(phrases)),
        ]

    def _analysis(
        self,
        detail: Detail,
        selection: Selection,
        measured: Measured,
        names: dict[str, KindProbabilities],
        df_keys: Sequence[str],
    ) -> Analysis:
        reading, phrases = detail.reading, detail.phrases
        of_words, keys = (reading.prose, reading.pos, reading.names), self._sentence_keys(phrases)
        return Analysis(*of_words, *selection, measured, names, keys, df_keys)

    def _summarise(self, detail: Detail, analysis: Analysis, for_sample: bool) -> Summary:
        summary = summarise(detail.reading, self.embedder)
        if not for_sample:
            return summary
        order = np.argsort(-self.scorer.odds_alone(analysis.measured), kind="stable")
        ranking = [analysis.candidates[number] for number in order.tolist()]
        mentions = leading_phrases(detail.phrases, ranking)
        return replace(summary, mentions=mentions, sentence_keys=analysis.sentence_keys)

    def rank(
        self, analyses: Sequence[Analysis], frequencies: Frequencies | None, top: int
    ) -> list[Ranked]:
        """Rank texts of one corpus. As in `analyse`, each step runs over all of them."""
        known = frequencies or Frequencies()
        boilerplate = [
            boilerplate_words(a.prose.sentences, a.sentence_keys, known) for a in analyses
        ]
        pairs = list(map(self._competitors, analyses, repeat(frequencies), boilerplate))
        scored = self.scorer.score([competitors for competitors, _ in pairs], frequencies)
        names = list(map(self._best_names, analyses, repeat(frequencies), boilerplate))
        ranked = []
        for n, (analysis, (competitors, dropped)) in enumerate(zip(analyses, pairs, strict=True)):
            kept = competitors.candidates
            tag_of = partial(self.shared_tag, frequencies, analysis.prose)
            scores = self._apply_boosts(analysis.prose, kept, scored[n].scores.tolist())
            choice = choose(kept, scores, top, self.rules, frequencies, self.profile, tag_of)
            stages = kept, dropped, scored[n], choice, names[n][:top]
            ranked.append(Ranked(self, analysis, frequencies, *stages))
        return ranked

    def _competitors(
        self, analysis: Analysis, frequencies: Frequencies | None, boilerplate: set[int]
    ) -> tuple[Competitors, dict[str, DropReason]]:
        """The candidates that this corpus lets compete, and why it drops others."""
        candidates, dropped = analysis.candidates, dict(analysis.dropped)
        df = document_frequencies(candidates, frequencies) if frequencies else [1] * len(candidates)
        least, most = (
            (frequencies.widely_used, self._df_limit(frequencies)) if frequencies else (2, 1)
        )
        competes = [False] * len(candidates)
        for number, candidate in enumerate(candidates):
            if candidate.needs_df and df[number] < least:
                dropped.pop(candidate.tag, None)
            elif candidate.tag in dropped:
                continue
            elif df[number] > most and not candidate.listed:
                dropped[candidate.tag] = "df"
            elif boilerplate and all(start in boilerplate for start, _ in candidate.places):
                dropped[candidate.tag] = "boilerplate"
            else:
                competes[number] = True
        kept, its_df = list(compress(candidates, competes)), list(compress(df, competes))
        return Competitors(kept, its_df, analysis.measured, competes), dropped

    def shared_tag(
        self, frequencies: Frequencies | None, prose: Prose, candidate: Candidate
    ) -> str | None:
        """The tag in the corpus's spelling, under the owner's rules. None if they block that."""
        lists, tag = self.lists[prose.language], candidate.tag
        if not frequencies or prose.language != ENGLISH or self.profile.as_published:
            return tag
        shared = shared_tag(candidate, prose.words[candidate.shown[1] - 1], frequencies)
        if tag in lists.written or shared == tag:
            return tag
        if not self.rules.min_words <= len(shared.split()) <= self.rules.max_words:
            return tag
        shared = lists.tag_for(shared, is_upper=False) or shared
        return None if lists.is_blocked(shared, shared) else shared

    def _df_limit(self, frequencies: Frequencies) -> float:
        if self.profile.as_published:
            return self.profile.df_threshold(frequencies.documents)
        return max(1, self.rules.max_df * frequencies.documents)

    def _best_names(
        self, analysis: Analysis, frequencies: Frequencies | None, boilerplate: set[int]
    ) -> list[ChosenName]:
        """A name that many documents share is a good facet, so df plays no part in the order."""
        named = {
            number: name
            for number, candidate in enumerate(analysis.candidates)
            if (name := as_in_corpus(candidate, analysis.names, analysis.prose, frequencies))
            and not all(start in boilerplate for start, _ in candidate.places)
        }
        odds = self.scorer.odds_alone(analysis.measured).tolist() if named else []
        in_order = [named[number] for number in sorted(named, key=lambda number: -odds[number])]
        return list(likely_names(in_order, self._name_weights.sample))

    def _grammar(self, language: Language) -> Grammar:
        chunk_rules = language.grammar or self.rules.grammar or self.profile.grammar
        return Grammar(chunk_rules, self.rules.max_words, head_first=bool(language.links))

    def _apply_boosts(
        self, prose: Prose, candidates: list[Candidate], scores: list[float]
    ) -> list[float]:
        if not (scores and (prose.is_weighted or self.rules.vocabulary)):
            return scores
        weights = [max(prose.weight(start) for start, _ in c.places) for c in candidates]
        if self.profile.gives_probabilities:  # A weight multiplies the odds.
            return [p * w / (p * w + 1 - p) for p, w in zip(scores, weights, strict=True)]
        raised = [
            score * weight * (PREFERENCE if candidate.listed else 1)
            for candidate, score, weight in zip(candidates, scores, weights, strict=True)
        ]
        best = max(raised) or 1
        return [score / best for score in raised]


@lru_cache(4)
def _open_embedder(
    source: ModelSource, fingerprint: str, reader: Reader, layers: float, threads: int
) -> Embedder:
    return open_embedder(source, reader, layers, threads)


def _depth(profile: Profile, layers: int, heads: int) -> Depth:
    """Attention is computed for the layers that have weights, or else one past the last layer run."""
    run = min(profile.layers or layers, layers)
    weighed = len((profile.weights or {}).get("attention", ())) // heads
    return Depth(run, min(max(weighed or int(run) + 1, ceil(run)), int(run) + 1, layers))


def _borrow_word_head(name: str, runtime: Runtime) -> Reader:
    word_head = load_word_head(name)
    source, layers = locate(word_head.model), max(word_head.layers)
    if source.fingerprint != word_head.fingerprint:
        raise ModelError(
            f"The weights of {word_head.model} are not those that our head was trained on. Fetch it again."
        )
    return _open_reader(source, source.fingerprint, Depth(layers, ceil(layers)), name, runtime, 128)
