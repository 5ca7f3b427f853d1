"""A watch's extractor, with the steps of the indexer's tasks: count, extract, score and relabel."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from attentionrank import CorpusStats, Extractor, Result
from attentionrank.analysis import Analysis
from attentionrank.batching import garbage_collector_paused
from attentionrank.errors import AttentionRankError
from attentionrank.kept_analysis import KeptAnalysis
from attentionrank.pipeline import Outcome
from attentionrank.taxonomy import Taxonomy
from attentionrank.text.document import Document
from attentionrank.topics.sketch import sketch_of
from attentionrank_indexer.corpus.sample import Counted
from attentionrank_indexer.corpus.tables import FrequencyTable
from attentionrank_indexer.documents.content import Content
from attentionrank_indexer.documents.stamp import DocumentResult
from attentionrank_indexer.watches.hit import Hit
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.logs import describe
from attentionrank_worker.tagging.documents import as_document
from attentionrank_worker.tagging.list_edit import ListEdit
from attentionrank_worker.tagging.results import ResultMaker, TaughtTopics, earned_in
from attentionrank_worker.tagging.tag_settings import TagSettings

_EXTRACTOR_BYTES = 4_000_000
_PHRASE_BYTES = 120
_TOPIC_BYTES = 6000
_VALUE_BYTES = 1000
_PLAIN_SENTENCE = "The heat pump warms the house in winter."

logger = logging.getLogger(__name__)


class WatchExtractor:
    def __init__(
        self,
        extractor: Extractor,
        settings: TagSettings,
        settings_at: Callable[[str], TagSettings | None] = lambda version: None,
    ) -> None:
        """Wrap an extractor. `settings_at` gives an earlier version's settings, if stored."""
        self._settings_at = settings_at
        self._edits: dict[str, ListEdit | None] = {}
        self.extractor, self.settings, self.top = extractor, settings, settings.top
        self.needs_vectors = settings.has_topics or any(
            Taxonomy(facet.topics).by_meaning for facet in settings.facet_list
        )
        """Whether to store vectors: also before the fit, so no text has to be read again."""
        self.loaded: object = None
        """The identity of the snapshot and the topics in `stats`."""
        self.use(CorpusStats())

    def use(self, stats: CorpusStats, taught: TaughtTopics = lambda *_: None) -> None:
        self.stats, topics = stats, stats.topics
        given = self.settings.owners_list or ()
        self.taxonomy = topics.taxonomy(self.extractor.rules) if topics else Taxonomy(given)
        self._results = ResultMaker(self.settings, self.taxonomy, taught)

    def chunks(self, hits: list[Hit]) -> Iterator[list[Hit]]:
        return self.extractor.batch_size.split(hits, lambda hit: _characters(hit.content))

    def batches(self, documents: Iterable[Content]) -> Iterator[list[Content]]:
        return self.extractor.batch_size.split(documents, _characters)

    def is_affected(self, hit: Hit, since: str) -> bool:
        if since not in self._edits:
            before = self._settings_at(since)
            self._edits[since] = ListEdit(before.rules, self.settings.rules) if before else None
        edit, language = self._edits[since], hit.stamp.language if hit.stamp else None
        if edit is None or language not in self.extractor.pipelines:
            return True  # In the second case the model does not read the text, so it costs little.
        try:
            return edit.affects(hit.content, language)
        except Exception:  # `extract` meets the same fault, and reports it.
            return True

    def is_example(self, content: Content) -> bool:
        return self._results.is_example(content)

    def relabel(self, hit: Hit) -> DocumentResult:
        return self._results.relabelled(hit)

    def score(self, hits: list[Hit]) -> list[DocumentResult]:
        read = {
            number: (as_document(hit.content), stamp.language, stamp.vector)
            for number, hit in enumerate(hits)
            if (stamp := hit.stamp) and stamp.language and stamp.was_read
        }
        try:
            scored = self.extractor.assign_from_vectors(read.values(), self.stats)
        except ValueError:  # A vector is damaged, or another encoder made it.
            return self.extract([hit.content for hit in hits])
        earned = dict(zip(read, map(earned_in, scored), strict=True))
        return [self._results.scored(hit, earned.get(n, {})) for n, hit in enumerate(hits)]

    def result(self, outcome: Outcome, content: Content) -> DocumentResult:
        return self._results.of(outcome, content)

    @garbage_collector_paused()
    def extract(self, documents: list[Content]) -> list[DocumentResult]:
        try:
            texts = list(map(as_document, documents))
            kept = [text.analysis and KeptAnalysis.from_json(text.analysis) for text in documents]
            outcomes = list(
                self.extractor.outcomes(
                    texts, self.top, self.stats, with_vectors=self.needs_vectors, kept=kept
                )
            )
        except AttentionRankError:
            raise
        except Exception as error:  # One odd document must not cost the others their tags.
            if len(documents) == 1:
                self._check_process(
                    lambda text: list(self.extractor.results([text], 1, self.stats))
                )
                logger.error("A document failed: %s", describe(error))
                return [DocumentResult("failed", reason=type(error).__name__)]
        else:
            return list(map(self.result, outcomes, documents))
        # Outside the handler, since its traceback holds the memory of the batch that failed.
        return [self.extract([document])[0] for document in documents]

    @garbage_collector_paused()
    def count(self, documents: list[Content], for_topics: bool, for_tags: bool) -> list[Counted]:
        try:
            analysed = list(self.extractor.analyse(list(map(as_document, documents)), for_topics))
        except AttentionRankError:
            raise
        except Exception as error:  # An odd document is stamped as failed when its turn comes.
            if len(documents) == 1:
                self._check_process(lambda text: list(self.extractor.analyse([text], for_topics)))
                logger.error("A document is left out of the df sample: %s", describe(error))
                return [Counted()]
        else:
            return [_counted(analysis, for_tags) for _, analysis in analysed]
        return [self.count([document], for_topics, for_tags)[0] for document in documents]

    def _check_process(self, run: Callable[[Document], object]) -> None:
        """Raise unless this process can read a plain sentence. Only then is a document to blame."""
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
        """The extractor's rough size, without the models, which all watches share."""
        phrases = sum(len(f.counts) for f in self.stats.by_language.values())
        models = [*filter(None, [self.stats.topics]), *self.stats.facets.values()]
        topics = sum(len(scorer.topics) for m in models for scorer in m.by_language.values())
        listed = sum(len(facet.topics) for facet in self.settings.facet_list)
        return (
            _EXTRACTOR_BYTES
            + phrases * _PHRASE_BYTES
            + topics * _TOPIC_BYTES
            + listed * _VALUE_BYTES
        )


def _characters(content: Content) -> int:
    return sum(len(text) for text, _ in content.texts)


def _counted(analysis: Analysis | Result, for_tags: bool) -> Counted:
    if isinstance(analysis, Result):
        return Counted()
    return Counted(
        {analysis.prose.language: FrequencyTable(1, Counter(analysis.df_keys))},
        sketch_of(analysis.summary) if analysis.summary else None,
        KeptAnalysis.of(analysis).as_json() if for_tags else None,
    )
