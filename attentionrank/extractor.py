"""The one obvious call: text in, keyphrases out."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib.metadata import version as installed_version
from itertools import chain, repeat
from pathlib import Path
from typing import Literal

from attentionrank.analysis import Analysis, Tally
from attentionrank.batching import ON_A_CPU, ON_A_GPU, ONE_TEXT, BatchSize
from attentionrank.corpus_stats import CorpusStats
from attentionrank.errors import InputError, SettingsError, TextTooLong
from attentionrank.explanation import Explanation, explain
from attentionrank.model.embedder import Embedder
from attentionrank.model.runtime import Backend, Runtime
from attentionrank.pipeline import Outcome, Pipeline
from attentionrank.profile import Profile
from attentionrank.reasons import describe
from attentionrank.results import Keyphrase, Result, TopicScore
from attentionrank.rules import Rules
from attentionrank.taxonomy import Topic
from attentionrank.text.document import Document, as_document
from attentionrank.text.languages import ENGLISH, load_language
from attentionrank.text.languages.enabled import EnabledLanguages
from attentionrank.text.prose import MAX_CHARACTERS, Prose, cleaned, full_weight_text, split
from attentionrank.topics import stems
from attentionrank.topics.annotations import Annotations
from attentionrank.topics.assignment import Assignment, with_ancestors
from attentionrank.topics.fitting import Sampled, TopicChoice, TopicRequest, fit_topics
from attentionrank.topics.kept_vector import vector_as_text, vector_from_text
from attentionrank.topics.model import TopicModel
from attentionrank.topics.summary import Summary, words_of
from attentionrank.topics.weights import data_digest

_REVISION = 4
"""Part of every version. Raise it with any change of code that changes tags."""
_WITHOUT_ENCODER = BatchSize(64, 50_000)

Analysed = tuple[Document, Analysis | Result]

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
        return (outcome.result for outcome in self.outcomes(texts, top, stats))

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
        labels: Iterable[Sequence[str]] | None = None,
    ) -> CorpusStats:
        """Document frequencies. Those of a language are used once they cover 100 documents.

        `results` with these also gives topics, if `topics` is "auto" or a list, or if `labels` has
        the labels of each text, none for a text without. With both, the labelled texts are examples.
        """
        choice: TopicChoice | None = "labels" if topics is None and labels is not None else topics
        request = None if choice is None else TopicRequest(choice, topic_count)
        return self.read_sample(texts, request, map(_as_annotations, labels or ())).stats

    def read_sample(
        self,
        texts: Iterable[str | Document],
        request: TopicRequest | None,
        annotations: Iterable[Annotations] = (),
        keep: Callable[[Document, Analysis | Result], None] | None = None,
        detail: bool = False,
    ) -> Tally:
        """Count a sample, and fit its topics. `keep` is given each text's analysis."""
        tally, analysed = Tally(), self.analyse(texts, request is not None, detail, read_ahead=True)
        for (document, analysis), said in zip(
            analysed, chain(annotations, repeat(Annotations())), strict=False
        ):
            tally.add(analysis, said)
            if keep:
                keep(document, analysis)
        if request:
            tally.stats.topics = self.fit_topics(request, tally.sample)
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
    ) -> Iterator[Outcome]:
        """Results with the stages behind them.

        Each text gets its vector if `stats` has topics, or if `with_vectors` asks for it.
        """
        if top < 1:
            raise SettingsError("top must be at least 1.")
        known = stats or CorpusStats()
        for_topics = with_vectors or bool(known.topics and known.topics.topics)
        return chain.from_iterable(
            self.finish_all(self._analyse(batch, for_topics, detail), top, known)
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
            self._analyse(batch, for_topics, detail) for batch in self._batches(texts, read_ahead)
        )

    def finish(
        self, document: Document, analysis: Analysis | Result, top: int, stats: CorpusStats
    ) -> Outcome:
        """All the work that needs the corpus."""
        return self.finish_all([(document, analysis)], top, stats)[0]

    def finish_all(self, batch: Sequence[Analysed], top: int, stats: CorpusStats) -> list[Outcome]:
        summaries = {
            number: analysis.summary
            for number, (_, analysis) in enumerate(batch)
            if isinstance(analysis, Analysis) and analysis.summary
        }
        topics = dict(zip(summaries, self._assign(list(summaries.values()), stats), strict=True))
        return [
            Outcome(document, analysis)
            if isinstance(analysis, Result)
            else self._outcome(document, analysis, top, stats, topics.get(number, []))
            for number, (document, analysis) in enumerate(batch)
        ]

    def topics_from_vectors(
        self, items: Iterable[tuple[str | Document, str, str]], stats: CorpusStats
    ) -> list[list[Assignment]]:
        """Each text's topics, exactly as `outcomes` gives them, without running the encoder on it.

        An item has a text, its language, and the `Outcome.vector` that it got. A vector that is
        damaged, or of another `vector_version`, raises a `ValueError`.
        """
        summaries = (self._summary_from_vector(*item) for item in items)
        batches = _WITHOUT_ENCODER.split(summaries, lambda summary: len(summary.words.stems))
        return [topics for batch in batches for topics in self._assign(batch, stats)]

    def _summary_from_vector(self, text: str | Document, language: str, vector: str) -> Summary:
        direction = vector_from_text(vector, self.vector_version(language))
        return Summary(language, direction, words_of(split(cleaned(as_document(text)), language)))

    def _assign(self, summaries: Sequence[Summary], stats: CorpusStats) -> list[list[Assignment]]:
        if not (model := stats.topics):
            return [[] for _ in summaries]
        earned = model.assign_all(summaries, self.embedder, self.rules)
        return [with_ancestors(some, model.taxonomy(self.rules)) for some in earned]

    def _outcome(
        self,
        document: Document,
        analysis: Analysis,
        top: int,
        stats: CorpusStats,
        topics: list[Assignment],
    ) -> Outcome:
        code, text = analysis.prose.language, document.text
        ranked = self.pipelines[code].rank(analysis, stats.usable(code), top)
        keyphrases = ranked.keyphrases(text)
        result = Result(
            "tagged" if keyphrases else "empty",
            keyphrases,
            "no_phrases" if not keyphrases else "sampled" if analysis.prose.sampled else None,
            code,
            [TopicScore(t.label, t.score, t.topic.id, t.topic.parents) for t in topics],
            ranked.spelled_names(text),
        )
        summary = analysis.summary
        vector = vector_as_text(summary.direction, self.vector_version(code)) if summary else None
        return Outcome(document, result, ranked, topics, vector)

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

    def _analyse(self, documents: list[Document], for_topics: bool, detail: bool) -> list[Analysed]:
        prepared = list(map(self._prepare, documents))
        analyses = {
            code: iter(self.pipelines[code].analyse(texts, for_topics, detail))
            for code, texts in _by_language(prepared).items()
        }
        return [
            (document, prose if isinstance(prose, Result) else next(analyses[prose.language]))
            for document, prose in zip(documents, prepared, strict=True)
        ]


def _fingerprint(described: object) -> str:
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:12]


def _as_annotations(labels: Sequence[str]) -> Annotations:
    return Annotations(labels=[labels] if isinstance(labels, str) else labels)


def _by_language(prepared: list[Prose | Result]) -> dict[str, list[Prose]]:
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
