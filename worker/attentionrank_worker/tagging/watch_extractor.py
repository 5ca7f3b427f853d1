"""Join a watch to an extractor and its df snapshot, once for each process."""

import logging
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import Any

from attentionrank import CorpusStats, Document, Extractor, Passage
from attentionrank.analysis import Tally
from attentionrank.corpus_stats import Frequencies
from attentionrank.errors import AttentionRankError
from attentionrank.topics.index import TopicIndex
from attentionrank.topics.summary import Summary
from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.corpus.blobs import load_blob
from attentionrank_indexer.corpus.sample import Counted
from attentionrank_indexer.corpus.tables import Table, Tables, load_tables
from attentionrank_indexer.corpus.topics import Fit
from attentionrank_indexer.documents.content import Content, strings_at
from attentionrank_indexer.documents.stamp import Verdict
from attentionrank_indexer.watches.hit import Hit
from attentionrank_indexer.watches.snapshot import EVERY_LANGUAGE
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.errors import WorkerError, WrongVersion
from attentionrank_worker.logs import describe
from attentionrank_worker.presentation.topic_advice import topic_advice
from attentionrank_worker.tagging.recipes import stored_settings, version_of
from attentionrank_worker.tagging.small_edit import SmallEdit
from attentionrank_worker.tagging.tag_settings import TagSettings
from attentionrank_worker.tagging.verdicts import Verdicts

_KEPT_BYTES = 256_000_000
_EXTRACTOR_BYTES = 4_000_000
_PHRASE_BYTES = 120
_TOPIC_BYTES = 6000
_MOST_SUMMARIES = 10_000
_MOST_UNFITTED_TOPICS = 300
_PLAIN_SENTENCE = "The heat pump warms the house in winter."

logger = logging.getLogger(__name__)


def as_document(content: Content) -> Document:
    return Document((Passage(text, weight) for text, weight in content.texts), content.language)


def as_stats(tables: Tables) -> CorpusStats:
    return CorpusStats(
        {language: Frequencies(t.documents, t.frequencies) for language, t in tables.items()}
    )


def load_topics(state: State, watch: Watch) -> TopicIndex | None:
    key = watch.topics.model if watch.topics else None
    return TopicIndex.from_json(load_blob(state, key)) if key else None


class WatchExtractor:
    def __init__(
        self,
        extractor: Extractor,
        settings: TagSettings,
        settings_at: Callable[[str], TagSettings] | None = None,
    ) -> None:
        """`settings_at` gives those of an earlier version of the watch."""
        self._settings_at = settings_at
        self.extractor, self.settings, self.top = extractor, settings, settings.top
        self.chunk = extractor.texts_at_once
        self.loaded: object = None
        """Names the snapshot and the topics in `stats`."""
        self.use(CorpusStats())

    def use(self, stats: CorpusStats) -> None:
        self.stats = stats
        self.verdicts = Verdicts(self.top, stats.topics.topics if stats.topics else ())
        self._edits: dict[tuple[str, str], SmallEdit] = {}

    def is_affected(self, hit: Hit, since: str) -> bool:
        language, field = str((hit.stamp or {}).get("language")), hit.watch.topics_field
        if not (self._settings_at and language in self.extractor.pipelines):
            return True  # The model does not read such a text, so it costs little.
        if (since, language) not in self._edits:
            before, topics = self._settings_at(since), self.stats.topics
            self._edits[since, language] = SmallEdit(before, self.settings, topics, language)
        stored_topics = list(strings_at(hit.source, field)) if field else []
        try:
            return self._edits[since, language].affects(as_document(hit.content), stored_topics)
        except Exception:  # `extract` meets the same fault, and reports it.
            return True

    def extract(self, documents: list[Content]) -> list[Verdict]:
        try:
            results = self.extractor.results(map(as_document, documents), self.top, self.stats)
            return list(map(self.verdicts.of, results, documents))
        except AttentionRankError:
            raise
        except Exception as error:  # One odd document must not cost the others their tags.
            if len(documents) > 1:
                return [verdict for document in documents for verdict in self.extract([document])]
            self._check_fit(lambda probe: list(self.extractor.results([probe], 1, self.stats)))
            logger.error("A document failed: %s", describe(error))
            return [Verdict("failed", reason=type(error).__name__)]

    def count(self, document: Content, for_topics: bool) -> Counted:
        tally = Tally()
        try:
            for _, analysis in self.extractor.analyse([as_document(document)], for_topics):
                tally.add(analysis, document.labels)
        except AttentionRankError:
            raise
        except Exception as error:  # It is stamped as failed when its turn comes.
            self._check_fit(lambda probe: list(self.extractor.analyse([probe], for_topics)))
            logger.error("A document is left out of the df sample: %s", describe(error))
            return Counted()
        return Counted(
            {code: Table(f.documents, f.counts) for code, f in tally.stats.by_language.items()},
            [summary.as_json() for summary in tally.summaries],
        )

    def fit(self, summaries: Iterable[Any], earlier: Json | None) -> Fit:
        sample = list(map(Summary.from_json, islice(summaries, _MOST_SUMMARIES)))
        request = self.settings.topic_request(TopicIndex.from_json(earlier) if earlier else None)
        assert request, "Only a watch with topics gets this task."
        index = self.extractor.fit_topics(request, sample)
        sizes = Counter(summary.language for summary in sample)
        stats = CorpusStats({code: Frequencies(size) for code, size in sizes.items()}, index)
        serves_all = index.origin != "found" and index.topics
        return Fit(
            list(map(asdict, index.topics)),
            index.as_json(),
            [EVERY_LANGUAGE] if serves_all else sorted(index.by_language),
            topic_advice(stats, self.settings.topics_from),
        )

    def _check_fit(self, run: Callable[[Document], object]) -> None:
        """An error is a document's fault only if this process can still read a plain sentence."""
        named = [code.strip() for code in self.settings.languages.split(",") if code != "auto"]
        try:
            for language in named or ["en"]:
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
        fitted = self.stats.topics.by_language.values() if self.stats.topics else ()
        topics = sum(len(own.topics) for own in fitted)
        return _EXTRACTOR_BYTES + phrases * _PHRASE_BYTES + topics * _TOPIC_BYTES


class WatchExtractors:
    def __init__(self, state: State, device: str, threads: int) -> None:
        self._state, self._runtime = state, {"device": device, "threads": threads}
        self._kept: OrderedDict[str, WatchExtractor] = OrderedDict()

    def get(self, watch: Watch) -> WatchExtractor:
        watch_extractor = self._kept.pop(watch.recipe_key, None) or self._open(watch)
        self._kept[watch.recipe_key] = watch_extractor
        wanted = watch.snapshot_in_use, watch.topics_version, watch.topics and watch.topics.model
        if watch_extractor.loaded != wanted:
            stats = as_stats(load_tables(self._state, watch))
            stats.topics = load_topics(self._state, watch) or _unfitted(
                watch, watch_extractor.settings
            )
            watch_extractor.use(stats)
            watch_extractor.loaded = wanted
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
        return WatchExtractor(extractor, settings, partial(stored_settings, self._state, watch))


def _unfitted(watch: Watch, settings: TagSettings) -> TopicIndex | None:
    """A short list of the owner's serves until it is fitted. A long one takes too long to embed."""
    given = settings.topics if watch.topics_origin == "given" else ()
    if isinstance(given, list) and len(given) <= _MOST_UNFITTED_TOPICS:
        return TopicIndex("given", given)
    return None
