"""The one obvious call: text in, keyphrases out."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version as installed_version
from itertools import chain, repeat
from pathlib import Path
from typing import Literal

from attentionrank.analysis import Analysis, Tally
from attentionrank.batching import ON_A_CPU, ON_A_GPU, ONE_TEXT, BatchSize, garbage_collector_paused
from attentionrank.corpus_stats import Assigned, CorpusStats
from attentionrank.errors import InputError, SettingsError, TextTooLong
from attentionrank.explanation import Explanation, explain
from attentionrank.kept_analysis import KeptAnalysis
from attentionrank.model.embedder import Embedder
from attentionrank.model.runtime import Backend, Runtime
from attentionrank.pipeline import Outcome, Pipeline, Ranked
from attentionrank.profile import Profile
from attentionrank.reasons import describe
from attentionrank.results import Keyphrase, Result, TopicScore
from attentionrank.rules import Rules
from attentionrank.taxonomy import Taxonomy, Topic
from attentionrank.text.document import Document, as_document
from attentionrank.text.languages import ENGLISH, load_language
from attentionrank.text.languages.enabled import EnabledLanguages
from attentionrank.text.prose import MAX_CHARACTERS, Prose, cleaned, full_weight_text, split
from attentionrank.topics import stems
from attentionrank.topics.annotations import Annotations, Labels, as_annotations
from attentionrank.topics.assignment import Assignment
from attentionrank.topics.facet_models import facet_requests, fit_facet
from attentionrank.topics.facets import FacetList, facets_of
from attentionrank.topics.fitting import Sampled, TopicChoice, TopicRequest, fit_topics
from attentionrank.topics.kept_vector import vector_as_text, vector_from_text
from attentionrank.topics.model import TopicModel
from attentionrank.topics.summary import ReadText, Summary, words_of
from attentionrank.topics.weights import data_digest

_REVISION = 4
"""Part of every version. Raise it with any change of code that changes tags."""
_WITHOUT_ENCODER = BatchSize(64, 50_000)

Analysed = tuple[Document, Analysis | Result]
KeptText = tuple[str | Document, str, str | None]
"""A text, its language and its vector. Lists that go by words need no vector."""

logger = logging.getLogger(__name__)


class Extractor:
    """Sends each text to the pipeline of its language.

    It loads its models once and keeps nothing of a text, so threads may share it. Only the members
    that the reference lists are public.
    """

    def __init__(
        self,
        profile: str | Path | Profile = "fast",
        *,
        model: str | Path | None = None,
        rules: Rules | None = None,
        languages: str | Sequence[str] = ENGLISH,
        language: str | None = None,
        backend: Backend = "auto",
        device: str = "auto",
        threads: int = 1,
    ) -> None:
        """`profile` and `model` serve English. `language` turns detection off."""
        chosen = profile if isinstance(profile, Profile) else Profile.load(profile)
        self.rules, self._enabled = rules or Rules(), EnabledLanguages(languages, language)
        runtime, encoder = Runtime(backend, device, threads), str(model) if model else None
        self.pipelines: dict[str, Pipeline] = {}
        """By language. Languages that have one profile share a pipeline."""
        for name, codes in self._enabled.by_profile().items():
            used = (Profile.load(name), None) if name else (chosen, encoder)
            self.pipelines |= dict.fromkeys(codes, Pipeline(*used, self.rules, runtime, codes))
        self.batch_size = ON_A_CPU if runtime.resolved_device() == "cpu" else ON_A_GPU
        self._vector_versions: dict[str, str] = {}

    @property
    def version(self) -> str:
        """Changes with the models, the profile, the rules, the weights and the language libraries."""
        languages = {
            code: [pipeline.identity, list(map(installed_version, load_language(code).libraries))]
            for code, pipeline in self.pipelines.items()
        }
        topics = [data_digest(), *map(installed_version, stems.LIBRARIES)]
        detection = [self._enabled.fixed, self._enabled.main]
        described = [_REVISION, languages, detection, self.rules.changes(), topics]
        return _fingerprint(described)

    def vector_version(self, language: str) -> str:
        """A fingerprint of all that shapes `Outcome.vector` for a text in this language.

        The rules, the ranking's weights and the other languages have no part in it.
        """
        if language not in self.pipelines:
            raise InputError(f"This extractor does not read the language {language!r}. Turn it on.")
        if language not in self._vector_versions:
            libraries = (*load_language(language).libraries, *stems.LIBRARIES)
            reading = self.pipelines[language].reading_identity
            self._vector_versions[language] = _fingerprint(
                [_REVISION, language, reading, list(map(installed_version, libraries))]
            )
        return self._vector_versions[language]

    @property
    def pipeline(self) -> Pipeline:
        """That of the caller's profile, or else that of the other languages."""
        return next(iter(self.pipelines.values()))

    def extract(
        self, text: str | Document, top: int = 10, stats: CorpusStats | None = None
    ) -> list[Keyphrase]:
        """The best keyphrases, best first."""
        return next(self.extract_many([text], top, stats))

    def extract_many(
        self, texts: Iterable[str | Document], top: int = 10, stats: CorpusStats | None = None
    ) -> Iterator[list[Keyphrase]]:
        """Lazy, in order, one list for each text."""
        return map(_keyphrases_or_complaint, self.results(texts, top, stats))

    def results(
        self, texts: Iterable[str | Document], top: int = 10, stats: CorpusStats | None = None
    ) -> Iterator[Result]:
        """As `extract_many`, with each text's names, topics and language, or why it has no tags."""
        _check_top(top)

        @garbage_collector_paused()  # Until the stages are freed, so that it need not walk them.
        def of_batch(batch: list[Document]) -> list[Result]:
            return [outcome.result for outcome in self.outcomes(batch, top, stats)]

        return chain.from_iterable(map(of_batch, self._batches(texts, read_ahead=False)))

    def explain(
        self, text: str | Document, top: int = 10, stats: CorpusStats | None = None
    ) -> Explanation:
        """Why these keyphrases? It shows itself in a notebook."""
        return explain(next(self.outcomes([text], top, stats, detail=True)))

    def corpus_stats(
        self,
        texts: Iterable[str | Document],
        topics: Literal["auto"] | Sequence[Topic | str] | None = None,
        *,
        topic_count: int | None = None,
        labels: Iterable[Labels] | None = None,
        facets: FacetList = (),
    ) -> CorpusStats:
        """Document frequencies. Those of a language are used once they cover 100 documents.

        `results` with these also gives topics, if `topics` is "auto" or a list, or if `labels` has
        the labels of each text, none for a text without. With both, the labelled texts are examples.
        `facets` gives further lists, each with values of its own. To teach them, a text's labels
        are a dictionary, with "topics" and the names of facets as its keys.
        """
        requests = facet_requests(facets_of(facets))
        annotations = [as_annotations(of_text, requests) for of_text in labels or ()]
        is_learnt = labels is not None and (not requests or any(a.labels for a in annotations))
        choice: TopicChoice | None = "labels" if topics is None and is_learnt else topics
        request = None if choice is None else TopicRequest(choice, topic_count)
        return self.read_sample(texts, request, annotations, facets=requests).stats

    def read_sample(
        self,
        texts: Iterable[str | Document],
        request: TopicRequest | None,
        annotations: Iterable[Annotations] = (),
        keep: Callable[[Document, Analysis | Result], None] | None = None,
        detail: bool = False,
        facets: Mapping[str, TopicRequest] | None = None,
    ) -> Tally:
        """Count a sample, and fit its topics and facets. `keep` is given each text's analysis."""
        tally, facets = Tally(), facets or {}
        for_topics = bool(request) or any(Taxonomy(r.given).by_meaning for r in facets.values())
        analysed = self.analyse(texts, for_topics, detail, read_ahead=True)
        for (document, analysis), said in zip(
            analysed, chain(annotations, repeat(Annotations())), strict=False
        ):
            tally.add(analysis, said)
            if keep:
                keep(document, analysis)
        if request:
            tally.stats.topics = self.fit_topics(request, tally.sample)
        for name, of_facet in facets.items():
            tally.stats.facets[name] = fit_facet(name, of_facet, tally.sample, self.embedder)
        return tally

    def fit_topics(self, request: TopicRequest, sample: Sequence[Sampled]) -> TopicModel:
        return fit_topics(request, sample, self.embedder)

    def embedder(self, language: str) -> Embedder:
        return self.pipelines[language].embedder

    @property
    def encoders(self) -> dict[str, str]:
        """Their fingerprints, by language."""
        return {code: pipeline.fingerprint for code, pipeline in self.pipelines.items()}

    def outcomes(
        self,
        texts: Iterable[str | Document],
        top: int,
        stats: CorpusStats | None = None,
        detail: bool = False,
        read_ahead: bool = False,
        with_vectors: bool = False,
        kept: Iterable[KeptAnalysis | None] = (),
    ) -> Iterator[Outcome]:
        """Results with the stages behind them.

        Each text gets its vector if `stats` has topics, or if `with_vectors` asks for it.
        `kept` has what the model said of each text earlier, so that it need not run again.
        """
        _check_top(top)
        known = stats or CorpusStats()
        for_topics = with_vectors or known.needs_vectors
        earlier = chain(kept, repeat(None))
        return chain.from_iterable(
            self.finish_all(self._analyse(batch, for_topics, detail, False, earlier), top, known)
            for batch in self._batches(texts, read_ahead)
        )

    def analyse(
        self,
        texts: Iterable[str | Document],
        for_topics: bool = False,
        detail: bool = False,
        read_ahead: bool = False,
    ) -> Iterator[Analysed]:
        """All the work that needs the model. A text that no model need read gets its result."""
        return chain.from_iterable(
            self._analyse(batch, for_topics, detail, for_sample=True)
            for batch in self._batches(texts, read_ahead)
        )

    def finish(
        self, document: Document, analysis: Analysis | Result, top: int, stats: CorpusStats
    ) -> Outcome:
        """All the work that needs the corpus."""
        return self.finish_all([(document, analysis)], top, stats)[0]

    @garbage_collector_paused()
    def finish_all(self, batch: Sequence[Analysed], top: int, stats: CorpusStats) -> list[Outcome]:
        analyses = [analysis for _, analysis in batch if isinstance(analysis, Analysis)]
        texts = [ReadText(analysis.prose, analysis.summary) for analysis in analyses]
        assigned = iter(stats.assign(texts, self.embedder, self.rules))
        ranked = {}
        for code in {analysis.prose.language for analysis in analyses}:
            in_language = [analysis for analysis in analyses if analysis.prose.language == code]
            ranked[code] = iter(self.pipelines[code].rank(in_language, stats.usable(code), top))
        return [
            Outcome(document, replace(analysis, facets={name: [] for name in stats.facets}))
            if isinstance(analysis, Result)
            else self._outcome(document, next(ranked[analysis.prose.language]), next(assigned))
            for document, analysis in batch
        ]

    def assign_from_vectors(self, items: Iterable[KeptText], stats: CorpusStats) -> list[Assigned]:
        """Each text's topics and facets, exactly as `outcomes` gives them, without the encoder.

        An item has a text, its language, and the `Outcome.vector` that it got. A vector that is
        damaged, or of another `vector_version`, raises a `ValueError`.
        """
        texts = (self._read_again(*item) for item in items)
        batches = _WITHOUT_ENCODER.split(texts, lambda text: len(text.prose.words))
        return [of_text for b in batches for of_text in stats.assign(b, self.embedder, self.rules)]

    def _read_again(self, text: str | Document, language: str, vector: str | None) -> ReadText:
        prose = split(cleaned(as_document(text)), language)
        if vector is None:
            return ReadText(prose, None)
        direction = vector_from_text(vector, self.vector_version(language))
        return ReadText(prose, Summary(language, direction, words_of(prose)))

    def _outcome(self, document: Document, ranked: Ranked, assigned: Assigned) -> Outcome:
        analysis = ranked.analysis
        code, text = analysis.prose.language, document.text
        keyphrases = ranked.keyphrases(text)
        result = Result(
            "tagged" if keyphrases else "empty",
            keyphrases,
            "no_phrases" if not keyphrases else "sampled" if analysis.prose.sampled else None,
            code,
            _as_scores(assigned.topics),
            ranked.spelled_names(text),
            {name: _as_scores(values) for name, values in assigned.facets.items()},
        )
        summary = analysis.summary
        vector = vector_as_text(summary.direction, self.vector_version(code)) if summary else None
        return Outcome(document, result, ranked, assigned.topics, vector, assigned.facets)

    def _batches(
        self, texts: Iterable[str | Document], read_ahead: bool
    ) -> Iterator[list[Document]]:
        """A stream may wait for its next text, so a CPU reads ahead only if the caller allows it."""
        if isinstance(texts, str):
            raise InputError("This takes a list of texts. For one text, use extract.")
        may_wait = not (read_ahead or isinstance(texts, Sequence))
        size = ONE_TEXT if may_wait and self.batch_size == ON_A_CPU else self.batch_size
        return size.split(map(as_document, texts), lambda document: document.length)

    def _prepare(self, document: Document) -> Prose | Result:
        """Its prose, or the result of a text that no model needs to read."""
        try:
            passages = cleaned(document)
        except TextTooLong:
            return Result("skipped", [], "too_long")
        text = full_weight_text(passages)
        if not any(map(str.isalpha, text)):
            return Result("empty", [], "no_text")
        code = self._enabled.language_of(text, document.language)
        if code not in self.pipelines:
            return Result("skipped", [], f"language_{code}", code)
        prose = split(passages, code)
        return prose if prose.words else Result("empty", [], "no_text")

    @garbage_collector_paused()
    def _analyse(
        self,
        documents: list[Document],
        for_topics: bool,
        detail: bool,
        for_sample: bool,
        kept: Iterable[KeptAnalysis | None] = repeat(None),
    ) -> list[Analysed]:
        prepared = list(map(self._restore, map(self._prepare, documents), kept, repeat(for_topics)))
        analyses = {
            code: iter(self.pipelines[code].analyse(texts, for_topics, detail, for_sample))
            for code, texts in _by_language(prepared).items()
        }
        return [
            (document, next(analyses[text.language]) if isinstance(text, Prose) else text)
            for document, text in zip(documents, prepared, strict=True)
        ]

    def _restore(
        self, text: Prose | Result, kept: KeptAnalysis | None, for_topics: bool
    ) -> Prose | Result | Analysis:
        if kept is None or isinstance(text, Result):
            return text
        return self.pipelines[text.language].restore(text, kept, for_topics) or text


def _check_top(top: int) -> None:
    if top < 1:
        raise SettingsError("top must be at least 1.")


def _fingerprint(described: object) -> str:
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:12]


def _as_scores(assigned: Sequence[Assignment]) -> list[TopicScore]:
    return [TopicScore(a.label, a.score, a.topic.id, a.topic.parents) for a in assigned]


def _by_language(prepared: list[Prose | Result | Analysis]) -> dict[str, list[Prose]]:
    groups: dict[str, list[Prose]] = {}
    for prose in prepared:
        if isinstance(prose, Prose):
            groups.setdefault(prose.language, []).append(prose)
    return groups


def _keyphrases_or_complaint(result: Result) -> list[Keyphrase]:
    if result.reason == "too_long":
        raise TextTooLong(f"The text has over {MAX_CHARACTERS:,} characters. Split it into parts.")
    if result.status == "skipped" and result.language:
        _warn_once(result.language)
    return result.keyphrases


@cache
def _warn_once(code: str) -> None:
    logger.warning("A text got no keyphrases. %s", " ".join(describe(f"language_{code}") or ()))
