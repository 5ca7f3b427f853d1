"""Fit changed lists here as the workers would, and store nothing."""

from attentionrank import CorpusStats
from attentionrank_indexer.corpus.blobs import load_blob
from attentionrank_indexer.corpus.examples import (
    ExampleTopics,
    locate,
    stored_examples,
    unapplied_examples,
)
from attentionrank_indexer.corpus.fitting import read_sample
from attentionrank_indexer.corpus.lookup import Lookup
from attentionrank_indexer.documents.facet_fields import facet_field
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.operations.index_sample import stored_or_random_sample
from attentionrank_worker.operations.watching import Draft, heirs_by_list
from attentionrank_worker.tagging.fitter import Fitter
from attentionrank_worker.tagging.loading import load_facets, load_topics
from attentionrank_worker.tagging.topic_list import list_name
from attentionrank_worker.tagging.watch_extractor import WatchExtractor

WITHOUT_SAMPLE = 300
"""How many documents are tried where the encoder must read them, since no sample is stored."""


def trial_tagger(state: State, watch: Watch, draft: Draft) -> WatchExtractor:
    """A tagger with the models that the workers will have. Only lists that need it are fitted."""
    wanted, settings, extractor = draft.watch, draft.settings, draft.extractor
    models = load_facets(state, wanted, settings, extractor)
    topics, lookup = load_topics(state, wanted, settings, extractor), Lookup(state, watch)
    examples, heirs = stored_examples(state, watch), heirs_by_list(state, watch, draft)
    for example in examples:
        example.add_heirs(heirs.get(example.field, {}))
    retaught = {change.example.field for change in unapplied_examples(state, watch)}
    for field in wanted.fit_versions.keys() - (wanted.fits.keys() - retaught):
        located = locate([example for example in examples if example.field == field], lookup)
        documents = (
            read_sample(state, lookup, watch.sampled_snapshot, located)
            if watch.sampled_snapshot
            else stored_or_random_sample(state, watch, WITHOUT_SAMPLE)
        )
        last = watch.last_fit(field)
        stored = load_blob(state, last.model) if last and last.model else None
        model = Fitter(extractor, settings).try_out(documents, stored, field in wanted.fits, field)
        if facet_field(field).inner:
            models[list_name(field)] = model
        else:
            topics = model
    tagger = WatchExtractor(extractor, settings)
    tagger.use(CorpusStats({}, topics, models), ExampleTopics(examples, lambda: lookup).of)
    return tagger
