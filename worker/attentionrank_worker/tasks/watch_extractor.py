"""Join a watch to an extractor and its df snapshot, once for each process."""

import logging
from collections import OrderedDict

from attentionrank import CorpusStats, Document, Extractor, Passage, Result
from attentionrank.corpus_stats import Frequencies
from attentionrank.errors import AttentionRankError
from attentionrank_indexer.df.tables import Table, Tables, load_tables
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.stamp import Verdict
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.errors import WrongVersion
from attentionrank_worker.logs import describe
from attentionrank_worker.tasks.recipes import stored_settings, version_of

_WATCHES_KEPT = 32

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
    def __init__(self, extractor: Extractor, top: int) -> None:
        self.extractor, self.top = extractor, top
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
            logger.error("A document failed: %s", describe(error))
            return [Verdict("failed", reason=type(error).__name__)]

    def count(self, document: Content) -> Tables:
        try:
            stats = self.extractor.corpus_stats([as_document(document)])
        except AttentionRankError:
            raise
        except Exception:  # It is stamped as failed when its turn comes.
            return {}
        return {language: Table(f.documents, f.counts) for language, f in stats.by_language.items()}


class WatchExtractors:
    def __init__(self, state: State, device: str, threads: int) -> None:
        self._state, self._runtime = state, {"device": device, "threads": threads}
        self._kept: OrderedDict[str, WatchExtractor] = OrderedDict()

    def get(self, watch: Watch) -> WatchExtractor:
        watch_extractor = self._kept.pop(watch.recipe_key, None) or self._open(watch)
        self._kept[watch.recipe_key] = watch_extractor
        if len(self._kept) > _WATCHES_KEPT:
            self._kept.popitem(last=False)
        if watch_extractor.snapshot != watch.snapshot_in_use:
            watch_extractor.stats, watch_extractor.snapshot = (
                as_stats(load_tables(self._state, watch)),
                watch.snapshot_in_use,
            )
        return watch_extractor

    def _open(self, watch: Watch) -> WatchExtractor:
        settings = stored_settings(self._state, watch)
        extractor = settings.extractor(**self._runtime)
        if version_of(watch, settings, extractor) != watch.version:
            raise WrongVersion(
                f"Its model or release differs from that of version {watch.version}. Install the "
                f"same, or move the watch to this one: attentionrank watch {watch.name}"
            )
        return WatchExtractor(extractor, settings.top)
