"""The one obvious call: text in, keyphrases out."""

import hashlib
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.metadata import version as installed_version
from itertools import islice
from pathlib import Path

from attentionrank.corpus_stats import CorpusStats, Frequencies
from attentionrank.errors import InputError, SettingsError, TextTooLong
from attentionrank.explanation import Explanation, explain
from attentionrank.model.runtime import Backend, Runtime
from attentionrank.pipeline import Outcome, Pipeline
from attentionrank.profile import Profile
from attentionrank.results import Keyphrase, Result
from attentionrank.rules import Rules
from attentionrank.text.document import Document, as_document
from attentionrank.text.languages import ENGLISH, load_language
from attentionrank.text.languages.enabled import EnabledLanguages, how_to_cover
from attentionrank.text.prose import MAX_CHARACTERS, Prose, cleaned, split

_REVISION = 1
"""Part of every version. Raise it with any change of code that changes tags."""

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
        self._rules, self._enabled = rules or Rules(), EnabledLanguages(languages, language)
        runtime, encoder = Runtime(backend, device, threads), str(model) if model else None
        self.pipelines: dict[str, Pipeline] = {}
        """By language. Languages that have one profile share a pipeline."""
        for name, codes in self._enabled.by_profile().items():
            own = (Profile.load(name), None) if name else (chosen, encoder)
            self.pipelines |= dict.fromkeys(codes, Pipeline(*own, self._rules, runtime, codes))
        self.texts_at_once = 64 if runtime.resolved_device() != "cpu" else 1

    @property
    def version(self) -> str:
        """Changes with the models, the profile, the rules and the language libraries."""
        languages = {
            code: [pipeline.identity, list(map(installed_version, load_language(code).libraries))]
            for code, pipeline in self.pipelines.items()
        }
        described = [_REVISION, languages, self._enabled.fixed, self._rules.changes()]
        return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:12]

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
        """As `extract_many`, with each text's language and the reason why it has no keyphrases."""
        return (outcome.result for outcome in self.outcomes(texts, top, stats))

    def explain(
        self, text: str | Document, top: int = 10, stats: CorpusStats | None = None
    ) -> Explanation:
        """Why these keyphrases? It shows itself in a notebook."""
        return explain(next(self.outcomes([text], top, stats)))

    def corpus_stats(self, texts: Iterable[str | Document]) -> CorpusStats:
        """Document frequencies. Those of a language are used once they cover 100 documents."""
        stats = CorpusStats()
        for batch in self._batches(texts):
            for code, own in _by_language(list(map(self._prepare, batch))).items():
                for keys in self.pipelines[code].df_keys(own):
                    stats.by_language.setdefault(code, Frequencies()).add(keys)
        return stats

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
        code = self._enabled.language_of(text, document.language)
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


def _keyphrases_or_complaint(result: Result) -> list[Keyphrase]:
    if result.reason == "too_long":
        raise TextTooLong(f"The text has over {MAX_CHARACTERS:,} characters. Split it into parts.")
    if result.status == "skipped" and result.language:
        _warn_once(result.language)
    return result.keyphrases


@cache
def _warn_once(code: str) -> None:
    logger.warning("A text got no keyphrases because of its language: %s.", how_to_cover(code))
