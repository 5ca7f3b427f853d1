"""What the owner should know about the topics that a sample gave."""

from attentionrank.corpus_stats import MIN_DOCUMENTS, CorpusStats

_LABELS_NAMED = 20


def topic_advice(stats: CorpusStats, label_field: str | None) -> list[str]:
    from attentionrank.topics.examples import FEW_EXAMPLES

    index = stats.topics
    if index is None:
        return []
    if index.origin == "found" and not index.topics:
        most = max((own.documents for own in stats.by_language.values()), default=0)
        if most >= MIN_DOCUMENTS:
            return [
                "No topics were found: the documents share no subject. Give yours with --topics FILE."
            ]
        return [too_few_documents(most)]
    if not index.topics:
        return [f"No document of the sample has a label in {label_field}. Check --topics-from."]
    if few := index.too_few_examples:
        more = f" and {len(few) - _LABELS_NAMED} more" if len(few) > _LABELS_NAMED else ""
        return [
            f"These labels have too few examples, so label at least {FEW_EXAMPLES} documents with each: "
            f"{', '.join(few[:_LABELS_NAMED])}{more}."
        ]
    return []


def too_few_documents(most: int) -> str:
    """`most` counts the documents in the commonest language."""
    return (
        f"Topics wait for {MIN_DOCUMENTS} documents in one language, and there are {most}. "
        "Your own list works at any size: --topics FILE."
    )
