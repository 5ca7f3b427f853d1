"""The indexer's documents, as the extractor takes them."""

import logging
import time
from collections.abc import Iterable, Iterator
from math import inf

from attentionrank import Document, Extractor, Passage
from attentionrank.analysis import Analysis
from attentionrank.errors import AttentionRankError
from attentionrank.topics.fitting import Sampled
from attentionrank.topics.sketch import restore
from attentionrank.topics.summary import Summary
from attentionrank_indexer.corpus.fitting import SampledDocument
from attentionrank_indexer.documents.content import Content
from attentionrank_worker.logs import describe
from attentionrank_worker.tagging.results import annotations_of

logger = logging.getLogger(__name__)


def as_document(content: Content) -> Document:
    return Document((Passage(text, weight) for text, weight in content.texts), content.language)


class SampleReader:
    """A reader of sampled documents. Any without a sketch gets the model, while there is time."""

    def __init__(self, extractor: Extractor, model_seconds: float = inf) -> None:
        self._extractor, self._seconds_left = extractor, model_seconds
        self.unread = 0

    def read(
        self, documents: Iterable[SampledDocument]
    ) -> Iterator[tuple[SampledDocument, Sampled]]:
        """Summarise each document, leaving out any with no text in a language of the extractor."""
        for document in documents:
            try:
                summary = self._summary(document)
            except AttentionRankError:
                raise
            except Exception as error:  # It is stamped as failed when its turn comes.
                logger.error("A document is left out of the sample: %s", describe(error))
                continue
            if summary and summary.language in self._extractor.pipelines:
                taught = document.example.topics if document.example else None
                yield document, Sampled(summary, annotations_of(document.hit.content, taught))

    def _summary(self, document: SampledDocument) -> Summary | None:
        text = as_document(document.hit.content)
        if document.sketch is not None:
            return restore(document.sketch, text)
        if self._seconds_left <= 0:
            self.unread += 1
            return None
        started = time.monotonic()
        _, analysis = next(self._extractor.analyse([text], for_topics=True))
        self._seconds_left -= time.monotonic() - started
        return analysis.summary if isinstance(analysis, Analysis) else None
