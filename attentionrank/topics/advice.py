"""What the owner should know about the topics that a sample gave."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from attentionrank.frequencies import MIN_DOCUMENTS
from attentionrank.reasons import too_few_documents
from attentionrank.taxonomy import Taxonomy
from attentionrank.topics.findings import Finding, advice
from attentionrank.topics.model import TopicModel
from attentionrank.topics.weights import is_fitted_for

_FEW_EXAMPLES = 5
_LABELS_NAMED = 20


def fit_advice(
    model: TopicModel,
    named: Taxonomy,
    labels: Counter[str],
    sizes: Mapping[str, int],
    is_from_labels: bool,
) -> Iterator[Finding]:
    """Advise on a fit. `labels` counts the owner's in the sample, `sizes` its texts by language."""
    if not model.topics:
        yield advice(_why_none(max(sizes.values(), default=0), is_from_labels))
        return
    if not all(is_fitted_for(scorer.encoder) for scorer in model.by_language.values()):
        yield advice(
            "The topic weights were not fitted for this encoder, so a plainer method assigns "
            "topics. Examples make up for that: see `attentionrank teach`."
        )
    if not model.may_grow:
        yield advice(
            "The topics are a flat list, which gains no new subjects. "
            "For a tree, run: attentionrank topics INDEX --reset"
        )
    if unlisted := [label for label, _ in labels.most_common() if not named.find(label)]:
        cause = f"Only the {len(model.topics):,} commonest labels are learnt"
        cause = cause if is_from_labels else "Some of your labels are not in the list"
        yield advice(f"{cause}. Left out: {_some_of(unlisted)}.")
    few = [label for label, count in labels.items() if count < _FEW_EXAMPLES and named.find(label)]
    if few and is_from_labels:
        yield advice(
            f"These labels have too few examples, so label at least {_FEW_EXAMPLES} documents "
            f"with each: {_some_of(few)}."
        )


def _why_none(most_in_a_language: int, is_from_labels: bool) -> str:
    if is_from_labels:
        return "No document of the sample has a label. Check the field that --topics-from names."
    if most_in_a_language < MIN_DOCUMENTS:
        return too_few_documents(most_in_a_language)
    return "No topics were found: the documents share no subject. Give yours with --topics FILE."


def _some_of(labels: Sequence[str]) -> str:
    more = f" and {len(labels) - _LABELS_NAMED:,} more" if len(labels) > _LABELS_NAMED else ""
    return ", ".join(labels[:_LABELS_NAMED]) + more
