"""Join a watch to an extractor and its snapshot, once for each process."""

from collections import OrderedDict
from functools import partial

from attentionrank import CorpusStats, Extractor
from attentionrank.frequencies import Frequencies
from attentionrank.topics.facet_models import open_facet
from attentionrank.topics.model import TopicModel
from attentionrank_indexer.corpus.blobs import load_blob
from attentionrank_indexer.corpus.examples import ExampleTopics
from attentionrank_indexer.corpus.tables import load_tables
from attentionrank_indexer.documents.facet_fields import listed_facet
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch
from attentionrank_worker.errors import WrongVersion
from attentionrank_worker.tagging.fitter import Fitter
from attentionrank_worker.tagging.recipes import earlier_settings, stored_settings, version_of
from attentionrank_worker.tagging.tag_settings import TagSettings
from attentionrank_worker.tagging.watch_extractor import WatchExtractor

_KEPT_BYTES = 256_000_000
_MOST_UNFITTED_TOPICS = 300


def load_frequencies(state: State, watch: Watch) -> dict[str, Frequencies]:
    """The watch's document frequencies, by language.

    They are empty while the sample is counted again: other settings or releases count other keys.
    """
    tables = load_tables(state, watch) if watch.has_counts else {}
    return {code: Frequencies(table.documents, table.frequencies) for code, table in tables.items()}


def load_topics(
    state: State, watch: Watch, settings: TagSettings, extractor: Extractor
) -> TopicModel | None:
    """The watch's topic model, if it has one.

    A short list of the owner's serves until it is fitted. A long one takes too long to embed.
    """
    given = settings.owners_list
    if watch.topics and watch.topics.model:
        model = TopicModel.from_json(load_blob(state, watch.topics.model), extractor.embedder)
    elif watch.topics_field and given and len(given) <= _MOST_UNFITTED_TOPICS:
        model = TopicModel(given)
    else:
        return None
    model.owners_list, model.limits = given, settings.limits
    return model


def load_facets(
    state: State, watch: Watch, settings: TagSettings, extractor: Extractor
) -> dict[str, TopicModel]:
    """The model of each facet that the watch writes, by NAME. A long list awaits its fit."""
    models = {}
    for facet in settings.facet_list:
        field = listed_facet(facet.name).name
        fit = watch.fits.get(field)
        stored = load_blob(state, fit.model) if fit and fit.model else None
        model = open_facet(facet, stored, extractor.embedder, settings.min_topic_score)
        if field in watch.facet_list and (stored or len(model.by_meaning) <= _MOST_UNFITTED_TOPICS):
            models[facet.name] = model
    return models


class WatchExtractors:
    def __init__(self, state: State, device: str, threads: int) -> None:
        self._state, self._runtime = state, {"device": device, "threads": threads}
        self._kept: OrderedDict[str, WatchExtractor] = OrderedDict()

    def get(self, watch: Watch) -> WatchExtractor:
        state, tagger = self._state, self._opened(watch)
        models = {field: fit.model for field, fit in watch.fits.items()}
        wanted = watch.snapshot_in_use, watch.fit_versions, watch.facet_fields, models
        if tagger.loaded != wanted:
            topics = load_topics(state, watch, tagger.settings, tagger.extractor)
            facets = load_facets(state, watch, tagger.settings, tagger.extractor)
            stats = CorpusStats(load_frequencies(state, watch), topics, facets)
            tagger.use(stats, ExampleTopics.load(state, watch).of)
            tagger.loaded = wanted
        while len(self._kept) > 1 and self._kept_bytes > _KEPT_BYTES:
            self._kept.popitem(last=False)
        return tagger

    def fitter(self, watch: Watch) -> Fitter:
        """The watch's fitter. It drops the topics in use, so no long list is in memory twice."""
        tagger = self._opened(watch)
        tagger.use(CorpusStats())
        tagger.loaded = None
        return Fitter(tagger.extractor, tagger.settings)

    @property
    def _kept_bytes(self) -> int:
        return sum(kept.size_in_bytes for kept in self._kept.values())

    def _opened(self, watch: Watch) -> WatchExtractor:
        tagger = self._kept.pop(watch.recipe_key, None) or self._open(watch)
        # Nothing goes by the watch's earlier settings any more.
        for key in [key for key in self._kept if key.startswith(f"{watch.watch_id}:")]:
            del self._kept[key]
        self._kept[watch.recipe_key] = tagger
        return tagger

    def _open(self, watch: Watch) -> WatchExtractor:
        settings = stored_settings(self._state, watch)
        extractor = settings.extractor(**self._runtime)
        if version_of(watch, settings, extractor) != watch.version:
            raise WrongVersion(
                f"Its model or release differs from that of version {watch.version}. Install the "
                f"same, or move the watch to this one: attentionrank watch {watch.name}"
            )
        return WatchExtractor(extractor, settings, partial(earlier_settings, self._state, watch))
