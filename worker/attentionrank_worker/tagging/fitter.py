"""Fit a watch's topics on its stored sample, for the indexer's task."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from attentionrank import Extractor, Topic
from attentionrank.topics.fitting import Sampled
from attentionrank.topics.listing import as_listed
from attentionrank.topics.model import TopicModel
from attentionrank_indexer.corpus.fitting import Earlier, Fit, SampledDocument
from attentionrank_indexer.watches.snapshot import EVERY_LANGUAGE
from attentionrank_worker.tagging.documents import SampleReader
from attentionrank_worker.tagging.tag_settings import TagSettings

_MODEL_SECONDS = 30
"""For the examples that the sample lacks. The task has a time limit."""
_TRIED = 400


class Fitter:
    def __init__(self, extractor: Extractor, settings: TagSettings) -> None:
        self._extractor, self._settings = extractor, settings

    def fit(
        self, documents: Iterable[SampledDocument], earlier: Earlier | None, labelled: int
    ) -> Fit:
        request, reader = (
            self._settings.topic_request(),
            SampleReader(self._extractor, _MODEL_SECONDS),
        )
        assert request, "Only a watch with topics gets this task."
        sample = [sampled for _, sampled in reader.read(documents)]
        before = list(map(Topic.from_json, earlier.taxonomy)) if earlier else []
        if earlier and (in_use := self._to_go_on_from(earlier, before)):
            is_same = bool(earlier.goes_on and earlier.has_same_sample and in_use.by_language)
            request = replace(request, earlier=in_use, has_same_sample=is_same)
        model = self._extractor.fit_topics(request, sample)
        model.owners_list = self._settings.owners_list
        topics = model.owners_list or model.topics
        labels = {topic.label for topic in topics}
        gone: Sequence[Topic] = [Topic(t.label) for t in before if t.label not in labels]
        if model.is_found:  # Documents hold these under the labels that the lists give them.
            gone = as_listed(gone, self._extractor.rules, model.by_language)
        return Fit(
            [topic.as_json() for topic in topics],
            model.as_json(),
            sorted(model.by_language) if model.is_found or not topics else [EVERY_LANGUAGE],
            [*model.advice, *self._unsampled_advice(sample, labelled)],
            self._coverage(model, sample),
            sorted(topic.label for topic in gone),
            reader.unread,
        )

    def _to_go_on_from(self, earlier: Earlier, topics: Sequence[Topic]) -> TopicModel | None:
        """Of a model that an earlier release or another encoder made, only the list serves."""
        if self._settings.topics == "off" or (
            self._settings.topics == "auto" and not earlier.goes_on
        ):
            return None
        if earlier.model and TopicModel.can_run(earlier.model, self._extractor.encoders):
            return TopicModel.from_json(earlier.model, self._extractor.embedder)
        return TopicModel(topics, is_found=True) if self._settings.topics == "auto" else None

    def _coverage(self, model: TopicModel, sample: Sequence[Sampled]) -> float | None:
        """The last of the sample are its random part."""
        extractor, tried = self._extractor, sample[-_TRIED:]
        given = (model.assign(s.summary, 1, extractor.embedder, extractor.rules) for s in tried)
        return sum(map(bool, given)) / len(tried) if tried and model.topics else None

    def _unsampled_advice(self, sample: Sequence[Sampled], labelled: int) -> list[str]:
        read = sum(bool(sampled.annotations.labels) for sampled in sample)
        if self._settings.topics != "off" or not read or read >= 0.9 * labelled:
            return []
        return [
            f"The labels are learnt from {read:,} of the {labelled:,} documents that have one, so "
            "a rare label may be left out. For more, raise --sample-size."
        ]
