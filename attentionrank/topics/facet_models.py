"""Fit and open the topic model of one facet. No other facet has a part in it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attentionrank.model.embedder import Embedder
from attentionrank.topics.facets import Facet
from attentionrank.topics.fitting import Sampled, TopicRequest, fit_topics
from attentionrank.topics.model import TopicModel


def facet_requests(
    facets: Sequence[Facet], least_score: float | None = None
) -> dict[str, TopicRequest]:
    """What to fit for each facet, by its name."""
    return {f.name: TopicRequest(f.topics, limits=f.limits(least_score)) for f in facets}


def fit_facet(
    name: str, request: TopicRequest, sample: Sequence[Sampled], embedder: Callable[[str], Embedder]
) -> TopicModel:
    """Fit a facet's model, with only what people have said of this facet."""
    seen = [Sampled(summary, annotations.of_facet(name)) for summary, annotations in sample]
    return fit_topics(request, seen, embedder)


def open_facet(
    facet: Facet,
    stored: Mapping[str, Any] | None,
    embedder: Callable[[str], Embedder],
    least_score: float | None = None,
) -> TopicModel:
    """The model of a facet as it is listed now. Without a stored fit, it goes by the labels alone."""
    model = TopicModel.from_json(stored, embedder) if stored else TopicModel(facet.topics)
    model.owners_list, model.limits = facet.topics, facet.limits(least_score)
    return model
