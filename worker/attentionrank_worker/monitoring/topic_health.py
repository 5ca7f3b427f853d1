"""The figures and the advice that `status` gives on a watch's topics."""

from collections.abc import Mapping

from attentionrank.reasons import too_few_documents
from attentionrank.taxonomy import Taxonomy
from attentionrank_indexer.operations.facet_counts import MOST_VALUES, facet_counts
from attentionrank_indexer.operations.status import Coverage
from attentionrank_indexer.watches.store import State
from attentionrank_indexer.watches.watch import MIN_DOCUMENTS, Watch
from attentionrank_worker.presentation.units import counted
from attentionrank_worker.tagging.recipes import stored_settings

_NOTICEABLE_GROWTH = 0.12
_LEAST_WITHOUT = 20
_PINS_NAMED = 10


def share_without_topic(covered: Coverage) -> float | None:
    """The share of documents without a topic, among those that could have got one."""
    read = covered.with_topics + covered.without_topics
    return covered.without_topics / read if read else None


def topics_have_slipped(watch: Watch, covered: Coverage) -> bool:
    usual, share = watch.topics and watch.topics.coverage, share_without_topic(covered)
    if not (usual and share) or covered.without_topics < _LEAST_WITHOUT:
        return False
    return share > 1 - usual + _NOTICEABLE_GROWTH


def topic_advice(state: State, watch: Watch, covered: Coverage, is_retagging: bool) -> list[str]:
    fitted = watch.topics
    advice = list(fitted.advice) if fitted else []
    if watch.topics_origin == "found" and not (watch.topic_languages or watch.own_list):
        is_all_read = covered.stamped == covered.documents
        most = max(covered.languages.values(), default=0) if is_all_read else covered.documents
        advice = [too_few_documents(most)] if most < MIN_DOCUMENTS else advice
    if fitted and fitted.coverage and topics_have_slipped(watch, covered):
        advice.append(
            f"The share of documents without a topic has grown from {1 - fitted.coverage:.0%} to "
            f"{share_without_topic(covered):.0%}. See what they are about with `attentionrank topics "
            f"{watch.name} --quality`, and fit the topics again with --refit."
        )
    if fitted and watch.topics_field and watch.pin_field and not is_retagging:
        from attentionrank_worker.tagging.topic_list import listed_topics  # It is slow to import.

        taxonomy = Taxonomy(listed_topics(state, watch, stored_settings(state, watch)))
        counts = facet_counts(state, watch, watch.topics_field, MOST_VALUES)
        advice += stray_pins(watch, taxonomy, counts)
    return advice


def facet_advice(watch: Watch, field: str) -> list[str]:
    fit = watch.fits.get(field)
    return [f"{watch.facet_list[field].label}: {advice}" for advice in (fit.advice if fit else ())]


def stray_pins(watch: Watch, taxonomy: Taxonomy, counts: Mapping[str, int]) -> list[str]:
    """Name the pins that are not in the list. `counts` has the field's values, commonest first."""
    strays = [value for value in counts if not taxonomy.find(value)] if watch.pin_field else []
    lines = []
    for value in strays[:_PINS_NAMED]:
        nearest = taxonomy.nearest_label(value)
        lines.append(
            f"“{value}” is pinned on {counted(counts[value], 'document')}, "
            "and is no topic of the list." + (f" The nearest is “{nearest}”." if nearest else "")
        )
    more = len(strays) - _PINS_NAMED
    return lines + [f"{more:,} more pins are no topics of the list."] * (more > 0)
