"""Send each text to the pipeline of its language, or say why it needs none."""

from collections.abc import Iterable, Iterator
from itertools import islice

from attentionrank.errors import InputError, SettingsError, TextTooLong
from attentionrank.model.runtime import Runtime
from attentionrank.pipeline import Outcome, Pipeline
from attentionrank.ranking.frequency import CorpusStats, Frequencies
from attentionrank.ranking.profile import Profile
from attentionrank.ranking.rules import Rules
from attentionrank.results import Result
from attentionrank.text.coverage import Coverage
from attentionrank.text.document import Document, as_document
from attentionrank.text.languages import ENGLISH
from attentionrank.text.prose import Prose, cleaned, split


class Router:
    def __init__(
        self,
        profile: Profile,
        model: str | None,
        rules: Rules,
        coverage: Coverage,
        runtime: Runtime,
    ) -> None:
        self.pipelines: dict[str, Pipeline] = {}
        if ENGLISH in coverage.codes:
            self.pipelines[ENGLISH] = Pipeline(profile, model, rules, runtime, [ENGLISH])
        if others := [code for code in coverage.codes if code != ENGLISH]:
            shared = Pipeline(Profile.load("multilingual"), None, rules, runtime, others)
            self.pipelines |= dict.fromkeys(others, shared)
        self.texts_at_once = 64 if runtime.resolved_device() != "cpu" else 1
        self._coverage = coverage

    @property
    def pipeline(self) -> Pipeline:
        """English's, or else that of the other languages."""
        return next(iter(self.pipelines.values()))

    def outcomes(
        self, texts: Iterable[str | Document], top: int, stats: CorpusStats | None = None
    ) -> Iterator[Outcome]:
        """Results with the stages behind them, for evaluation and explanation."""
        if top < 1:
            raise SettingsError("top must be at least 1.")
        return (
            outcome
            for batch in self._batches(texts)
            for outcome in self._outcomes(batch, top, stats or CorpusStats())
        )

    def corpus_stats(self, texts: Iterable[str | Document]) -> CorpusStats:
        stats = CorpusStats()
        for batch in self._batches(texts):
            for code, own in _by_language(list(map(self._prepare, batch))).items():
                for keys in self.pipelines[code].df_keys(own):
                    stats.by_language.setdefault(code, Frequencies()).add(keys)
        return stats

    def _batches(self, texts: Iterable[str | Document]) -> Iterator[list[Document]]:
        if isinstance(texts, str):
            raise InputError("This takes a list of texts. For one text, use extract.")
        documents = map(as_document, texts)
        return iter(lambda: list(islice(documents, self.texts_at_once)), [])

    def _prepare(self, document: Document) -> Prose | Result:
        """Its prose, or the result of a text that no model needs to read."""
        try:
            passages = cleaned(document)
        except TextTooLong:
            return Result("skipped", [], "too_long")
        text = " ".join(passage.text.text for passage in passages)
        if not any(map(str.isalpha, text)):
            return Result("empty", [], "no_text")
        code = self._coverage.language_of(text, document.language)
        if code not in self.pipelines:
            return Result("skipped", [], f"language_{code}", code)
        prose = split(passages, code)
        return prose if prose.words else Result("empty", [], "no_text")

    def _outcomes(
        self, documents: list[Document], top: int, stats: CorpusStats
    ) -> Iterator[Outcome]:
        prepared = list(map(self._prepare, documents))
        readings = {
            code: iter(self.pipelines[code].read(own))
            for code, own in _by_language(prepared).items()
        }
        for document, prose in zip(documents, prepared, strict=True):
            if isinstance(prose, Result):
                yield Outcome(document, prose)
                continue
            code = prose.language
            ranked = self.pipelines[code].rank(next(readings[code]), stats.usable(code), top)
            if keyphrases := ranked.keyphrases(document.text):
                yield Outcome(
                    document,
                    Result("tagged", keyphrases, "sampled" if prose.sampled else None, code),
                    ranked,
                )
            else:
                yield Outcome(document, Result("empty", [], "no_phrases", code), ranked)


def _by_language(prepared: list[Prose | Result]) -> dict[str, list[Prose]]:
    groups: dict[str, list[Prose]] = {}
    for prose in prepared:
        if isinstance(prose, Prose):
            groups.setdefault(prose.language, []).append(prose)
    return groups
