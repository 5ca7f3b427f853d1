"""Join a watch to an extractor and its df snapshot, once for each process."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Sequence

from attentionrank import CorpusStats, Document, Extractor, Passage, Result
from attentionrank.corpus_stats import Frequencies
from attentionrank.errors import AttentionRankError
from attentionrank_indexer.df.tables import Table, Tables, load_tables
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.stamp import Verdict
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.errors import WorkerError, WrongVersion
from attentionrank_worker.logs import describe
from attentionrank_worker.tasks.recipes import stored_settings, version_of

_KEPT_BYTES = 256_000_000
_EXTRACTOR_BYTES = 4_000_000
_PHRASE_BYTES = 120
_PLAIN_SENTENCE = "The heat pump warms the house in winter."

logger = logging.getLogger(__name__)


def as_document(content: Content) -> Document:
    return Document((Passage(text, weight) for text, weight in content.texts), content.language)


def as_verdict(result: Result, top: int) -> Verdict:
    return Verdict(
        result.status, [k.tag for k in result.keyphrases[:top]], result.reason, result.language
    )


def as_stats(tables: Tables) -> CorpusStats:
    return CorpusStats(
        {language: Frequencies(t.documents, t.frequencies) for language, t in tables.items()}
    )


class WatchExtractor:
    def __init__(self, extractor: Extractor, top: int, languages: Sequence[str] = ("en",)) -> None:
        self.extractor, self.top, self._languages = extractor, top, languages
        self.chunk = extractor.texts_at_once
        self.snapshot: int | None = None
        self.stats = CorpusStats()

    def extract(self, documents: list[Content]) -> list[Verdict]:
        try:
            results = self.extractor.results(map(as_document, documents), self.top, self.stats)
            return [as_verdict(result, self.top) for result in results]
        except AttentionRankError:
            raise
        except Exception as error:  # One odd document must not cost the others their tags.
            if len(documents) > 1:
                return [verdict for document in documents for verdict in self.extract([document])]
            self._check_fit(lambda probe: list(self.extractor.results([probe], 1, self.stats)))
            logger.error("A document failed: %s", describe(error))
            return [Verdict("failed", reason=type(error).__name__)]

    def count(self, document: Content) -> Tables:
        try:
            stats = self.extractor.corpus_stats([as_document(document)])
        except AttentionRankError:
            raise
        except Exception as error:  # It is stamped as failed when its turn comes.
            self._check_fit(lambda probe: self.extractor.corpus_stats([probe]))
            logger.error("A document is left out of the df sample: %s", describe(error))
            return {}
        return {language: Table(f.documents, f.counts) for language, f in stats.by_language.items()}

    def _check_fit(self, run: Callable[[Document], object]) -> None:
        """An error is a document's fault only if this process can still read a plain sentence."""
        try:
            for language in self._languages:
                run(Document([_PLAIN_SENTENCE], language))
        except Exception as error:
            raise WorkerError(
                f"It fails on a plain sentence ({describe(error)}). "
                "Check its memory and its installation."
            ) from None

    @property
    def size_in_bytes(self) -> int:
        """Roughly, and without the models, which all watches share."""
        phrases = sum(len(f.counts) for f in self.stats.by_language.values())
        return _EXTRACTOR_BYTES + phrases * _PHRASE_BYTES


class WatchExtractors:
    def __init__(self, state: State, device: str, threads: int) -> None:
        self._state, self._runtime = state, {"device": device, "threads": threads}
        self._kept: OrderedDict[str, WatchExtractor] = OrderedDict()

    def get(self, watch: Watch) -> WatchExtractor:
        watch_extractor = self._kept.pop(watch.recipe_key, None) or self._open(watch)
        self._kept[watch.recipe_key] = watch_extractor
        if watch_extractor.snapshot != watch.snapshot_in_use:
            watch_extractor.stats, watch_extractor.snapshot = (
                as_stats(load_tables(self._state, watch)),
                watch.snapshot_in_use,
            )
        while len(self._kept) > 1 and self._kept_bytes > _KEPT_BYTES:
            self._kept.popitem(last=False)
        return watch_extractor

    @property
    def _kept_bytes(self) -> int:
        return sum(kept.size_in_bytes for kept in self._kept.values())

    def _open(self, watch: Watch) -> WatchExtractor:
        settings = stored_settings(self._state, watch)
        extractor = settings.extractor(**self._runtime)
        if version_of(watch, settings, extractor) != watch.version:
            raise WrongVersion(
                f"Its model or release differs from that of version {watch.version}. Install the "
                f"same, or move the watch to this one: attentionrank watch {watch.name}"
            )
        named = [code.strip() for code in settings.languages.split(",") if code != "auto"]
        return WatchExtractor(extractor, settings.top, named or ["en"])
