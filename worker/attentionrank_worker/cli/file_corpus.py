"""The files that a command was given, as their own corpus for df and topics."""

from collections.abc import Iterator
from itertools import compress
from operator import not_

from attentionrank import Extractor
from attentionrank.corpus import SAMPLE_SIZE, Corpus
from attentionrank.frequencies import MIN_DOCUMENTS
from attentionrank.pipeline import Outcome
from attentionrank.topics.annotations import Annotations
from attentionrank_worker.cli.inputs import SpooledRecords
from attentionrank_worker.cli.output import complain
from attentionrank_worker.tagging.tag_settings import TagSettings


def is_a_corpus(records: SpooledRecords, settings: TagSettings) -> bool:
    """Whether there is anything to count or to fit before the records are tagged."""
    has_lists = settings.has_topics or bool(settings.facet_list)
    return has_lists or records.readable_count >= MIN_DOCUMENTS


def read_corpus(extractor: Extractor, records: SpooledRecords, settings: TagSettings) -> Corpus:
    texts, labels = (compress(records.readable(), records.in_sample(SAMPLE_SIZE)) for _ in range(2))
    documents, field = (record.document for record in texts), settings.topics_from
    said = (Annotations(labels=record.fields[field]) for record in labels) if field else ()
    corpus = Corpus(
        extractor, documents, settings.topic_request(), said, facets=settings.facet_requests()
    )
    models = filter(None, [corpus.stats.topics, *corpus.stats.facets.values()])
    for advice in dict.fromkeys(advice for model in models for advice in model.advice):
        complain(advice)
    return corpus


def outcomes(
    extractor: Extractor, records: SpooledRecords, settings: TagSettings
) -> Iterator[Outcome]:
    """Tag the readable records, and yield the outcome of each."""
    documents = (record.document for record in records.readable())
    if not is_a_corpus(records, settings):
        yield from extractor.outcomes(documents, settings.top)
        return
    others = compress(documents, map(not_, records.in_sample(SAMPLE_SIZE)))
    with read_corpus(extractor, records, settings) as corpus:
        yield from corpus.outcomes_among(others, records.in_sample(SAMPLE_SIZE), settings.top)
