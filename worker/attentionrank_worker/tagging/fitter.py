"""Fit one of a watch's lists on its stored sample, for the indexer's task."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from attentionrank import Extractor, Topic
from attentionrank.batching import garbage_collector_paused
from attentionrank.migrations import current_topic_model
from attentionrank.topics.fitting import Sampled, TopicRequest
from attentionrank.topics.model import TopicModel
from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.corpus.fitting import Earlier, Fit, SampledDocument
from attentionrank_indexer.documents.facet_fields import facet_field
from attentionrank_indexer.watches.snapshot import EVERY_LANGUAGE
from attentionrank_worker.tagging.documents import SampleReader
from attentionrank_worker.tagging.tag_settings import TagSettings

_MODEL_SECONDS = 30
"""The time for the model to read examples that the sample lacks. The task has a time limit."""
_TRIED = 400
_LEAST_AGREEMENT = 0.7
"""The F1 that two fits on samples of one collection exceed, when their topics are compared."""


class Fitter:
    def __init__(self, extractor: Extractor, settings: TagSettings) -> None:
        self._extractor, self._settings = extractor, settings

    @garbage_collector_paused()  # It would walk the whole sample, while the backfill waits.
    def fit(
        self,
        documents: Iterable[SampledDocument],
        earlier: Earlier | None,
        labelled: int,
        field: str,
    ) -> Fit | None:
        request, reader = self._request(field), SampleReader(self._extractor, _MODEL_SECONDS)
        sample = _sample(reader, documents, field)
        in_use = self._to_go_on_from(earlier, request) if earlier else None
        if earlier and in_use:
            keeps = {topic.id for topic in in_use.topics} if earlier.is_small else earlier.taught
            only_teaches = earlier.only_teaches and bool(in_use.by_language)
            request = replace(request, earlier=in_use, has_same_sample=only_teaches, keeps=keeps)
        model = self._extractor.fit_topics(request, sample)
        model.owners_list = request.given or None
        given = self._tried(model, sample)
        if earlier and earlier.may_stay and in_use and in_use.by_language:
            if earlier.is_small:
                if _roots(model) <= _roots(in_use):
                    return None
            elif _has_same_subjects(in_use, model, self._tried(in_use, sample), given):
                return None
        topics = model.owners_list or model.topics
        return Fit(
            [topic.as_json() for topic in topics],
            model.as_json(),
            sorted(model.by_language) if model.is_found or not topics else [EVERY_LANGUAGE],
            [*model.advice, *self._unsampled_advice(sample, labelled)],
            sum(map(bool, given)) / len(given) if given and model.topics else None,
            reader.unread,
            model.may_grow,
            model.found_tree,
        )

    def try_out(
        self,
        documents: Iterable[SampledDocument],
        stored: Json | None,
        only_teaches: bool,
        field: str,
    ) -> TopicModel:
        """The model that `fit` would make of the `stored` one, on the sample that is in use."""
        request, reader = self._request(field), SampleReader(self._extractor, _MODEL_SECONDS)
        if in_use := self._opened(stored, request):
            request = replace(request, earlier=in_use, has_same_sample=only_teaches)
        model = self._extractor.fit_topics(request, _sample(reader, documents, field))
        model.owners_list = request.given or None
        return model

    def _request(self, field: str) -> TopicRequest:
        facet, settings = facet_field(field).inner, self._settings
        request = settings.facet_requests()[facet] if facet else settings.topic_request()
        assert request, "Only a watch with topics gets this task."
        return request

    def _opened(self, stored: Json | None, request: TopicRequest) -> TopicModel | None:
        if not (stored and TopicModel.can_run(stored, self._extractor.encoders)):
            return None
        model = TopicModel.from_json(stored, self._extractor.embedder)
        model.owners_list, model.limits = request.given or None, request.limits
        return model

    def _to_go_on_from(self, earlier: Earlier, request: TopicRequest) -> TopicModel:
        """The earlier model. If that cannot be used, an unfitted one that has only the found tree."""
        # A found tree that the owner has edited is scored as before, so its model must go along.
        stored = earlier.model if earlier.has_same_settings or request.given else None
        if model := self._opened(stored, request):
            return model
        if request.topics != "auto":
            return TopicModel([], replaced_tree=earlier.found_tree)
        topics = list(map(Topic.from_json, earlier.taxonomy))
        may_grow = not earlier.model or current_topic_model(earlier.model)["may_grow"]
        return TopicModel(topics, is_found=True, may_grow=may_grow and earlier.may_grow)

    def _tried(self, model: TopicModel, sample: Sequence[Sampled]) -> list[set[str]]:
        """The ids of the topics that the last of the sample get. Those are its random part."""
        summaries = [sampled.summary for sampled in sample[-_TRIED:]]
        earned = model.assign_all(summaries, self._extractor.embedder, self._extractor.rules)
        return [{assignment.topic.id for assignment in some} for some in earned]

    def _unsampled_advice(self, sample: Sequence[Sampled], labelled: int) -> list[str]:
        read = sum(bool(sampled.annotations.labels) for sampled in sample)
        if self._settings.topics != "off" or not read or read >= 0.9 * labelled:
            return []
        return [
            f"The labels are learnt from {read:,} of the {labelled:,} documents that have one, so "
            "a rare label may be left out. For more, raise --sample-size."
        ]


def _sample(
    reader: SampleReader, documents: Iterable[SampledDocument], field: str
) -> list[Sampled]:
    sample = [sampled for _, sampled in reader.read(documents)]
    if facet_field(field).inner:  # The owner's labels teach the topics alone.
        return [Sampled(summary, replace(said, labels=())) for summary, said in sample]
    return sample


def _roots(model: TopicModel) -> set[str]:
    return {topic.id for topic in model.topics if not topic.parents}


def _has_same_subjects(
    old: TopicModel, new: TopicModel, by_old: list[set[str]], by_new: list[set[str]]
) -> bool:
    """Whether two models have one list, and mostly give the same documents the same topics."""
    if {topic.id for topic in old.topics} != {topic.id for topic in new.topics}:
        return False
    shared = sum(len(first & second) for first, second in zip(by_old, by_new, strict=True))
    return 2 * shared >= _LEAST_AGREEMENT * sum(map(len, [*by_old, *by_new]))
