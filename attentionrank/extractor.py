"""The one obvious call: text in, keyphrases out."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path

from attentionrank.errors import InputError, SettingsError, TextTooLong
from attentionrank.model.runtime import Backend, Runtime
from attentionrank.pipeline import Pipeline, Ranked
from attentionrank.ranking.frequency import MIN_DOCUMENTS, CorpusStats, Frequencies
from attentionrank.ranking.profile import Profile
from attentionrank.ranking.rules import Rules
from attentionrank.results import Keyphrase, Result
from attentionrank.text.document import Document, as_document
from attentionrank.text.prose import MAX_CHARACTERS, Prose, split

_REVISION = 1
"""Part of every version. Raise it with any change of code that changes tags."""


@dataclass(frozen=True)
class Outcome:
    document: Document
    result: Result
    ranked: Ranked | None = None


class Extractor:
    """Loads its model once. It keeps nothing of a text, so threads may share it."""

    min_corpus = MIN_DOCUMENTS

    def __init__(
        self,
        profile: str | Path | Profile = "fast",
        *,
        model: str | Path | None = None,
        rules: Rules | None = None,
        backend: Backend = "auto",
        device: str = "auto",
        threads: int = 1,
    ) -> None:
        chosen = profile if isinstance(profile, Profile) else Profile.load(profile)
        runtime = Runtime(backend, device, threads)
        self.pipeline = Pipeline(chosen, str(model) if model else None, rules or Rules(), runtime)
        self.texts_at_once = 64 if runtime.resolved_device() != "cpu" else 1

    @property
    def version(self) -> str:
        """Changes with the model, the profile and the rules; not with where they run."""
        rules = self.pipeline.rules
        own = {field.name: getattr(rules, field.name) for field in fields(rules)}
        own |= {
            "block": sorted(rules.block),
            "vocabulary": sorted(rules.vocabulary),
            "synonyms": dict(rules.synonyms),
        }
        described = json.dumps([_REVISION, self.pipeline.identity, own], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()[:12]

    def extract(
        self, text: str | Document, top: int = 10, stats: CorpusStats | None = None
    ) -> list[Keyphrase]:
        """The best keyphrases, best first."""
        return next(self.extract_many([text], top, stats))

    def extract_many(
        self, texts: Iterable[str | Document], top: int = 10, stats: CorpusStats | None = None
    ) -> Iterator[list[Keyphrase]]:
        """Lazy, in order, one list for each text."""
        return map(_keyphrases_or_error, self.results(texts, top, stats))

    def results(
        self, texts: Iterable[str | Document], top: int = 10, stats: CorpusStats | None = None
    ) -> Iterator[Result]:
        """As `extract_many`, with the reason why a text has no keyphrases."""
        return (outcome.result for outcome in self.outcomes(texts, top, stats))

    def outcomes(
        self, texts: Iterable[str | Document], top: int, stats: CorpusStats | None = None
    ) -> Iterator[Outcome]:
        """Not public: results with the stages behind them, for evaluation and explanation."""
        if top < 1:
            raise SettingsError("top must be at least 1.")
        return (
            outcome
            for batch in self._batches(texts)
            for outcome in self._outcomes(batch, top, stats or CorpusStats())
        )

    def corpus_stats(self, texts: Iterable[str | Document]) -> CorpusStats:
        """Document frequencies. They are used once they cover 100 documents."""
        stats = CorpusStats()
        for batch in self._batches(texts):
            readable = [prose for prose in map(_prose_or_result, batch) if isinstance(prose, Prose)]
            for keys in self.pipeline.df_keys(readable):
                stats.by_language.setdefault("en", Frequencies()).add(keys)
        return stats

    def _batches(self, texts: Iterable[str | Document]) -> Iterator[list[Document]]:
        if isinstance(texts, str):
            raise InputError("This takes a list of texts. For one text, use extract.")
        documents = map(as_document, texts)
        return iter(lambda: list(islice(documents, self.texts_at_once)), [])

    def _outcomes(
        self, documents: list[Document], top: int, stats: CorpusStats
    ) -> Iterator[Outcome]:
        prepared = list(map(_prose_or_result, documents))
        readings = iter(
            self.pipeline.read([prose for prose in prepared if isinstance(prose, Prose)])
        )
        for document, prose in zip(documents, prepared, strict=True):
            if isinstance(prose, Result):
                yield Outcome(document, prose)
                continue
            ranked = self.pipeline.rank(next(readings), stats.usable("en"), top)
            if keyphrases := ranked.keyphrases(document.text):
                yield Outcome(
                    document,
                    Result("tagged", keyphrases, "sampled" if prose.sampled else None, "en"),
                    ranked,
                )
            else:
                yield Outcome(document, Result("empty", [], "no_phrases", "en"), ranked)


def _prose_or_result(document: Document) -> Prose | Result:
    try:
        prose = split(document)
    except TextTooLong:
        return Result("skipped", [], "too_long")
    return prose if prose.words else Result("empty", [], "no_text")


def _keyphrases_or_error(result: Result) -> list[Keyphrase]:
    if result.reason == "too_long":
        raise TextTooLong(f"The text has over {MAX_CHARACTERS:,} characters. Split it into parts.")
    return result.keyphrases
