"""Fit and open the topic model of one facet. No other facet has a part in it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attentionrank.model.embedder import Embedder
from attentionrank.topics.assignment import Limits
from attentionrank.topics.facets import Facet
from attentionrank.topics.fitting import Sampled, TopicRequest, fit_topics
from attentionrank.topics.model import TopicModel

_MOST_BY_MEANING = 5
_CAUTION = 0.15
"""The margin on a facet's threshold.

A facet's list is short and may suit only a part of the index, so its labels claim too many texts.
"""


def facet_requests(
    facets: Sequence[Facet], least_score: float | None = None
) -> dict[str, TopicRequest]:
    """What to fit for each facet, by its name."""
    return {f.name: TopicRequest(f.topics, limits=_limits(f, least_score)) for f in facets}


def fit_facet(
    name: str, request: TopicRequest, sample: Sequence[Sampled], embedder: Callable[[str], Embedder]
) -> TopicModel:
    return fit_topics(request, sample_of_facet(name, sample), embedder)


def sample_of_facet(name: str, sample: Sequence[Sampled]) -> list[Sampled]:
    """The sample with only what people have said of this facet."""
    return [Sampled(summary, annotations.of_facet(name)) for summary, annotations in sample]


def open_facet(
    facet: Facet,
    stored: Mapping[str, Any] | None,
    embedder: Callable[[str], Embedder],
    least_score: float | None = None,
) -> TopicModel:
    """The model of a facet as it is listed now. Without a stored fit, it goes by the labels alone."""
    model = TopicModel.from_json(stored, embedder) if stored else TopicModel(facet.topics)
    model.owners_list, model.limits = facet.topics, _limits(facet, least_score)
    return model


def _limits(facet: Facet, least_score: float | None) -> Limits:
    return Limits(facet.max, least_score, most_by_meaning=_MOST_BY_MEANING, caution=_CAUTION)
