"""The one obvious call: text in, keyphrases out."""

import hashlib
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cache
from pathlib import Path

from attentionrank.errors import TextTooLong
from attentionrank.explanation import Explanation, explain
from attentionrank.model.runtime import Backend, Runtime
from attentionrank.ranking.frequency import CorpusStats
from attentionrank.ranking.profile import Profile
from attentionrank.ranking.rules import Rules
from attentionrank.results import Keyphrase, Result
from attentionrank.routing import Router
from attentionrank.text.coverage import Coverage, how_to_cover
from attentionrank.text.document import Document
from attentionrank.text.languages import ENGLISH
from attentionrank.text.prose import MAX_CHARACTERS

_REVISION = 1
"""Part of every version. Raise it with any change of code that changes tags."""

logger = logging.getLogger(__name__)


class Extractor:
    """Loads its models once. It keeps nothing of a text, so threads may share it."""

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
        self._rules, self._coverage = rules or Rules(), Coverage(languages, language)
        runtime, encoder = Runtime(backend, device, threads), str(model) if model else None
        self._router = Router(chosen, encoder, self._rules, self._coverage, runtime)

    @property
    def version(self) -> str:
        """Changes with the models, the profile and the rules; not with where they run."""
        rules = {field.name: getattr(self._rules, field.name) for field in fields(self._rules)}
        rules |= {name: sorted(rules[name]) for name in ("block", "vocabulary")} | {
            "synonyms": dict(rules["synonyms"])
        }
        models = {code: pipeline.identity for code, pipeline in self._router.pipelines.items()}
        described = json.dumps([_REVISION, models, self._coverage.fixed, rules], sort_keys=True)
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
        return map(_keyphrases_or_complaint, self.results(texts, top, stats))

    def results(
        self, texts: Iterable[str | Document], top: int = 10, stats: CorpusStats | None = None
    ) -> Iterator[Result]:
        """As `extract_many`, with each text's language and the reason why it has no keyphrases."""
        return (outcome.result for outcome in self._router.outcomes(texts, top, stats))

    def explain(
        self, text: str | Document, top: int = 10, stats: CorpusStats | None = None
    ) -> Explanation:
        """Why these keyphrases? It shows itself in a notebook."""
        return explain(next(self._router.outcomes([text], top, stats)))

    def corpus_stats(self, texts: Iterable[str | Document]) -> CorpusStats:
        """Document frequencies. Those of a language are used once they cover 100 documents."""
        return self._router.corpus_stats(texts)


def router_of(extractor: Extractor) -> Router:
    """The stages behind the public calls, for this project's own use."""
    return extractor._router


def _keyphrases_or_complaint(result: Result) -> list[Keyphrase]:
    if result.reason == "too_long":
        raise TextTooLong(f"The text has over {MAX_CHARACTERS:,} characters. Split it into parts.")
    if result.status == "skipped" and result.language:
        _warn_once(result.language)
    return result.keyphrases


@cache
def _warn_once(code: str) -> None:
    logger.warning("A text got no keyphrases because of its language: %s.", how_to_cover(code))
