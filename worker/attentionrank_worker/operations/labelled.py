"""Labelled documents from an index, for `evaluate` and `tune`."""

from attentionrank.evaluation.datasets import Dataset, Labelled, split_keys
from attentionrank_indexer.cluster.client import Engine
from attentionrank_indexer.corpus.sample import draw_labelled
from attentionrank_indexer.documents.content import Content, strings_at
from attentionrank_worker.errors import WorkerError
from attentionrank_worker.tagging.documents import as_document


def labelled_documents(
    engine: Engine, index: str, fields: dict[str, float], key_fields: list[str], size: int
) -> Dataset:
    dataset = Dataset()
    for source in draw_labelled(engine, index, key_fields, list(fields), size):
        values = [value for name in key_fields for value in strings_at(source, name)]
        keys = split_keys(values[0] if len(values) == 1 else values)
        content = Content.of(source, fields)
        if keys and content.texts:
            dataset.examples.append(Labelled(as_document(content), keys))
    if not dataset.examples:
        raise WorkerError(
            f"No document of {index} has text in {','.join(fields)} and keys of your own in "
            f"{','.join(key_fields)}. Check the names."
        )
    return dataset
