"""Fit the topics of a snapshot from its sample's summaries, and read them back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from attentionrank_indexer.cluster.client import Json
from attentionrank_indexer.corpus.blobs import load_blob, store_blob
from attentionrank_indexer.corpus.sample import Counting, Sampling
from attentionrank_indexer.watches.snapshot import FittedTopics
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import Watch

FITTING = "topics"
"""In the place of a part's key: the last task of a sampling fits the topics."""
_TAXONOMIES_KEPT = 16
_taxonomies: dict[str, list[Json]] = {}


@dataclass(frozen=True)
class Fit:
    taxonomy: list[Json]
    model: Json
    languages: list[str]
    advice: list[str]


class TopicFitter(Protocol):
    def fit(self, summaries: Iterable[Any], earlier: Json | None) -> Fit: ...


def run_fitting(state: State, task: Counting, fitter_for: Callable[[Watch], TopicFitter]) -> None:
    watch = state.get(Watch, task.watch)
    sampling = state.get(Sampling, watch.watch_id) if watch else None
    if not (watch and sampling and watch.topics_version) or watch.df_version != task.version:
        return
    number, keys = sampling.snapshot.number, sampling.snapshot.summaries or []
    summaries = (summary for key in keys for summary in load_blob(state, key))
    fit = fitter_for(watch).fit(summaries, _earlier_model(state, watch))
    if state.get(Sampling, watch.watch_id) is None:
        return  # The watch has ended meanwhile, and nobody would delete the blobs.
    fitted = FittedTopics(
        version=watch.topics_version,
        count=len(fit.taxonomy),
        grown_at=_grown_at(watch, len(fit.taxonomy), number),
        languages=fit.languages,
        advice=fit.advice,
        taxonomy=store_blob(state, watch, fit.taxonomy),
        model=store_blob(state, watch, fit.model),
    )

    def attach(now: Sampling) -> None:
        if now.snapshot.number == number:
            now.snapshot.topics = fitted

    state.update(Sampling, watch.watch_id, attach)


def _earlier_model(state: State, watch: Watch) -> Json | None:
    """Also of a snapshot that other settings counted: the labels in use outlast an upgrade."""
    earlier = watch.snapshot.topics if watch.snapshot else None
    if earlier and earlier.model and earlier.version == watch.topics_version:
        return dict(load_blob(state, earlier.model))
    return None


def _grown_at(watch: Watch, count: int, snapshot: int) -> int:
    in_use = watch.topics
    if not (in_use and in_use.count):
        return 0
    return snapshot if count > in_use.count else in_use.grown_at


def load_taxonomy(state: State, watch: Watch) -> list[Json]:
    """Each topic's label, synonyms, description and parents. Read once for each process."""
    fitted = watch.snapshot.topics if watch.snapshot and watch.topics_version else None
    if not (fitted and fitted.taxonomy):
        return []
    taxonomy = _taxonomies.get(fitted.taxonomy)
    if taxonomy is None:
        if len(_taxonomies) >= _TAXONOMIES_KEPT:
            _taxonomies.clear()
        taxonomy = _taxonomies[fitted.taxonomy] = load_blob(state, fitted.taxonomy)
    return taxonomy
